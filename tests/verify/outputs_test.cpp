// Measures, repeated commands, plots and shards, from the command line.
#include "tests/verify/command_line.hpp"

namespace foster {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST_F(CommandLine, MeasuresAreKeyedByTheirText) {
  const nlohmann::json measures = answer("evaluate mm1 --measure 'x >= 150' --measure x").at("measures");
  EXPECT_NEAR(value_of(measures.at("x >= 150")).value() / std::pow(0.9, 150), 1, 1e-4);
  EXPECT_TRUE(is_near(value_of(measures.at("x")), 9));
  EXPECT_FALSE(value_of(answer("evaluate mm1 --set arrival=2 --measure x").at("measures").at("x")));
  expect_refusal("evaluate mm1 --measure 'y > 1'", "--measure:1:1: unknown name 'y'");
}

TEST_F(CommandLine, ASweepGivesALineForEachRunATableAndAPlot) {
  const Output output = run("solve mm1 --set arrival=0.1 --sweep 'arrival=[0.5, 0.75, 2]' --json --out sweep");
  EXPECT_EQ(output.code, 0) << output.err;
  std::istringstream lines(output.out);
  std::vector<std::optional<double>> costs;
  for (std::string line; std::getline(lines, line);) costs.push_back(value_of(nlohmann::json::parse(line).at("cost")));
  ASSERT_EQ(costs.size(), 3);
  EXPECT_TRUE(is_near(costs[0], 1));
  EXPECT_TRUE(is_near(costs[1], 3));
  EXPECT_THAT(file("sweep/runs.csv"), testing::AllOf(StartsWith("arrival,status,cost,lower,upper\n0.5,certified,"),
                                                     HasSubstr("\n2,unstable,,,\n")));
  EXPECT_THAT(file("sweep/runs.svg"), HasSubstr(">arrival<"));
  EXPECT_EQ(run("check sweep/run-2").code, 0);
  expect_refusal("solve mm1 --sweep 'arival=[1]'", "did you mean 'arrival'");
  expect_refusal("solve mm1 --sweep arrival=1", "one parameter and a list");
}

TEST_F(CommandLine, RunsThatHaveNotSettledGetNoMean) {
  const Output output = run("simulate mm1 --set arrival=1 --steps 1e4 --seeds 4");
  EXPECT_THAT(output.out, testing::HasSubstr("unsettled"));
  EXPECT_THAT(output.out, testing::Not(testing::HasSubstr("mean cost")));
}

TEST_F(CommandLine, SeededRunsDoNotDependOnTheThreads) {
  for (const std::string command :
       {"simulate two-queue --policy maxweight", "learn abandonment --method auto",
        "learn abandonment --method stop --epochs 1", "learn abandonment --method npg --critic td --iterations 3"}) {
    std::vector<std::string> tables;
    for (const int threads : {1, 3}) {
      EXPECT_EQ(
          run(fmt::format("{} --steps 12000 --seed 5 --seeds 2 --threads {} --out by-{}", command, threads, threads))
              .code,
          0);
      tables.push_back(file(fmt::format("by-{}/runs.csv", threads)));
    }
    EXPECT_EQ(tables[0], tables[1]) << command;
    EXPECT_THAT(tables[0],
                HasSubstr("\n6," + answer(command + " --steps 12000 --seed 6").at("cost").at("value").dump() + ","));
  }
}

TEST_F(CommandLine, OutDrawsThePolicyTheValuesAndTheLawOfASlice) {
  answer("solve criss-cross --set arrival=0.3 --slice 'x[1]=1' --out best");
  EXPECT_THAT(file("best/policy.svg"), testing::AllOf(HasSubstr("x[1] = 1"), HasSubstr(">x[2]<"), HasSubstr(">x[3]<"),
                                                      HasSubstr("feed = 0"), HasSubstr("feed = 1")));
  EXPECT_THAT(file("best/values.svg"), HasSubstr("<image"));
  EXPECT_THAT(file("best/law.svg"), HasSubstr("probability"));
  answer("solve service-rate --out one");
  EXPECT_THAT(file("one/policy.svg"), HasSubstr("</svg>"));
  answer("learn abandonment --method auto --steps 2e4 --out learned");
  EXPECT_THAT(file("learned/learning.svg"), HasSubstr("the last policy"));
  expect_refusal("solve mm1 --slice x=1 --out best", "leave a state variable free");
}

class Sharded : public CommandLine {
 protected:
  Sharded() {
    write_file(folder / "queue.toml", run("models mm1").out);
    write_file(folder / "study.toml",
               "[[run]]\nclaims = ['npg.drift', 'stop.bounded', 'npg.regret']\nmodels = ['queue.toml']\nsteps = 1e4\n");
  }
};

TEST_F(Sharded, ShardsMergeIntoTheUnshardedReportAndMissingJobsAreNamed) {
  ASSERT_EQ(run("verify study.toml --out whole").code, 0);
  ASSERT_EQ(run("verify study.toml --out parts --shard 1/2").code, 0);
  const Output early = run("verify study.toml --out parts --merge");
  EXPECT_EQ(early.code, 3);
  EXPECT_THAT(early.err, HasSubstr("1 of 3 jobs are missing:\n  stop.bounded on queue"));
  EXPECT_FALSE(std::filesystem::exists(folder / "parts/results.json"));
  ASSERT_EQ(run("verify study.toml --out parts --shard 2/2").code, 0);
  EXPECT_EQ(run("verify study.toml --out parts --merge").code, 0);
  for (const std::string name : {"/results.json", "/report.md", "/report.html"})
    EXPECT_EQ(file("parts" + name), file("whole" + name));

  ASSERT_EQ(run("verify study.toml --out half --shard 0/2").code, 0);
  EXPECT_THAT(run("verify study.toml --out half").err,
              HasSubstr("missing, and were judged now:\n  npg.drift on queue"));
  EXPECT_EQ(file("half/results.json"), file("whole/results.json"));
  expect_refusal("verify study.toml --shard 3/2", "at most 2");
}

TEST_F(CommandLine, VerifyKeepsACertificateThatChecksForEachProofAndRefutation) {
  write_file(folder / "study.toml",
             "[[run]]\nclaims = ['stop.minimum-zero', 'stop.bounded']\nmodels = 'one-queue'\nset = { arrival = 0.4 }\n"
             "steps = 1e4\n[[run]]\nclaims = 'npg.drift'\nmodels = 'one-queue'\n");
  for (int run_number = 0; run_number < 2; ++run_number) {  // the second takes them from the store
    std::filesystem::remove_all(folder / "report/proofs");
    const nlohmann::json claims = answer("verify study.toml --out report").at("claims");
    const auto checked = [&](int k) {
      return answer("check report/" + claims.at(k).at("proofs").at(0).at("file").get<std::string>());
    };
    EXPECT_NEAR(checked(0).at("growth").at("lower").get<double>(), 0.4 - 0.3, 1e-3);
    EXPECT_EQ(claims.at(1).at("proofs").size(), 0);
    EXPECT_NEAR(checked(2).at("epsilon").get<double>(), 2 * (0.3 - 0.2), 1e-3);
  }
}

TEST_F(Sharded, AChangedModelOrSettingReusesNothing) {
  ASSERT_EQ(run("verify study.toml").code, 0);
  EXPECT_THAT(run("verify study.toml --set claim.seed=2 --merge").err, HasSubstr("1 of 3 jobs are missing"));
  write_file(folder / "queue.toml", file("queue.toml") + "[[event]]\nrate = 0.01\ndo = 'x += 1'\n");
  EXPECT_THAT(run("verify study.toml --merge").err, HasSubstr("3 of 3 jobs are missing"));
}

TEST_F(Sharded, TwoProcessesShareAFolder) {
  ASSERT_EQ(run("verify study.toml --out alone").code, 0);
  const Output both =
      shell(R"("$foster" verify study.toml --out both & "$foster" verify study.toml --out both && wait $!)");
  EXPECT_EQ(both.code, 0) << both.err;
  EXPECT_EQ(file("both/report.html"), file("alone/report.html"));
  EXPECT_EQ(run("verify study.toml --out both").code, 0);
}

TEST_F(Sharded, AStudyKilledAtAnyPointResumesToTheSameReport) {
  write_file(folder / "study.toml",
             file("study.toml") + "[[run]]\nclaims = 'stop.stabilises'\nmodels = 'cellular'\nsteps = 2e4\nseeds = 2\n");
  ASSERT_EQ(run("verify study.toml --out whole").code, 0);
  shell(
      R"(for wait in 0.01 0.03 0.1 0.15 0.2 0.25 0.3; do timeout -s KILL $wait "$foster" verify study.toml --out cut; done)");
  ASSERT_EQ(run("verify study.toml --out cut").code, 0);
  EXPECT_EQ(file("cut/report.html"), file("whole/report.html"));
}

TEST_F(Sharded, JobScriptsKeepEveryNameAsText) {
  // This sbatch runs each script at once, as the first task of its array.
  write_file(folder / "bin/sbatch",
             "#!/bin/sh\ncat >script; SLURM_ARRAY_TASK_ID=1 sh script >&2 && echo '7;cluster'\n");
  const Output output = shell(
      R"(chmod +x bin/sbatch; PATH="$PWD/bin:$PATH" "$foster" verify study.toml --slurm 1 --out "it's \$(touch ran) %j")");
  EXPECT_THAT(output.out, HasSubstr("job 7, of 1 shards")) << output.err;
  EXPECT_THAT(file("it's $(touch ran) %j/results.json"), HasSubstr("npg.drift"));
  EXPECT_FALSE(std::filesystem::exists(folder / "ran"));
}

}  // namespace
}  // namespace foster
