// Odd files, limits, interruptions and full disks, from the command line.
#include <boost/algorithm/string/replace.hpp>

#include "lib/base/control_group.hpp"
#include "lib/policy/table.hpp"
#include "tests/verify/command_line.hpp"
#include "verify/report/results.hpp"
#include "verify/study/study.hpp"

namespace foster {
namespace {

using testing::HasSubstr;

std::string as_windows_saves_it(const std::string& text) {
  return "\xEF\xBB\xBF" + boost::replace_all_copy(text, "\n", "\r\n");
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int k = 0; k < times; ++k) all += text;
  return all;
}

TEST_F(CommandLine, ModelsStudiesAndPoliciesMayBeSavedByWindowsUnderAnyName) {
  const nlohmann::json clean = answer("solve abandonment --out best");
  write_file(folder / "mes modèles/file d'attente.toml", as_windows_saves_it("# éé\n" + run("models abandonment").out));
  write_file(folder / "mes modèles/règle.json",
             as_windows_saves_it(nlohmann::json::parse(file("best/policy.json")).dump(2)));
  write_file(folder / "mes modèles/étude.toml",
             as_windows_saves_it("version = 1.0\ndescription = 'Étude'\n[[run]]\nclaims = 'npg.drift'\n"
                                 "models = \"file d'attente.toml\"\nseconds = 6e1\nexpect = 'proved'\n"));
  const Output output = shell(
      R"(LC_ALL=de_DE.UTF-8 "$foster" evaluate "mes modèles/file d'attente.toml" --policy "mes modèles/règle.json" --json)");
  EXPECT_TRUE(is_near(value_of(nlohmann::json::parse(output.out).at("cost")), value_of(clean.at("cost")).value()));
  EXPECT_EQ(answer("verify 'mes modèles/étude.toml'").at("description").get<std::string>(), "Étude");
}

TEST_F(CommandLine, InputPastALimitIsRefusedAtOnce) {
  const std::string head = "time = 'discrete'\nstate.x = { min = 0, max = 1 }\n";
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {head + "cost = 1\n[[event]]\nfor = 'i in 1..1000000000'", "1000000"},
           {head + "cost = '" + repeated("(", 100'000) + "'", "deep"},
           {head + "cost = '" + repeated("-", 100'000) + "x'", "deep"},
           {head + "cost = " + repeated("[", 100'000), "nested"},
           {head + "cost = 1\n" + repeated("a.", 100'000) + "a = 1", "parts at most"},
           {head + "cost = 1\n[" + repeated("','.", 100'000) + "a]", "parts at most"},
           {head + "cost = 1\ndecision.d = { size = 40, min = 0, max = 1 }", "actions"},
           {head + "cost = 1\nobserve.o = { size = 1000000000, probabilities = [1] }", "250"},
           {head + "cost = 1\n#" + repeated(" ", 1 << 20), "bytes at most"},
           {"version = 2\nfuture = 1\n" + head, "version 1"}}) {
    write_file(folder / "large.toml", text);
    expect_refusal("solve large.toml --max-memory 50M", cause);
  }
  expect_refusal("solve /dev/zero", "bytes at most");
  write_file(folder / "deep.json", repeated("[", 100'000) + repeated("]", 100'000));
  expect_refusal("evaluate mm1 --policy deep.json", "nest");
  expect_refusal("check deep.json", "nest");
}

TEST_F(CommandLine, AnInterruptionGivesWhatIsKnownAndExitsWithThree) {
  // The folder appears once the signal is being listened for.
  for (const std::string command :
       {"solve criss-cross --tol 1e-9", "simulate mm1 --steps 1e12", "learn mm1 --method auto --steps 1e12",
        "learn two-queue --method stop --steps 1e12", "verify --full"}) {
    const Output output =
        shell(R"(rm -rf cut; "$foster" )" + command +
              " --out cut & while [ ! -d cut ] && kill -0 $!; do sleep 0.01; done; sleep 0.2; kill $!; wait $!");
    EXPECT_EQ(output.code, 3) << command << output.err;
    EXPECT_THAT(output.out, HasSubstr("interrupted")) << command;
  }
}

TEST_F(CommandLine, ALimitOnMemoryEndsWithTheBestBoundsSoFar) {
  const nlohmann::json result = answer("solve n-model --tol 1e-9 --max-memory 30M --out best", {}, 3);
  EXPECT_THAT(result.at("note").get<std::string>(), HasSubstr("memory"));
  EXPECT_LE(result.at("cost").at("lower").is_null() ? 0 : result.at("cost").at("lower").get<double>(), 46.165);
}

TEST(Budget, ExpiresWhenTheProcessOutgrowsIt) {
  Budget budget{.max_bytes = 1e6};
  budget.watch_memory();
  EXPECT_FALSE(budget.expired());
  const std::vector<char> unannounced(100'000'000, 1);
  usleep(30'000);
  EXPECT_TRUE(budget.expired()) << unannounced.back();
  EXPECT_THAT(budget.why_expired(), HasSubstr("memory"));
}

TEST_F(CommandLine, TheLeastLimitOfAnyEnclosingControlGroupCounts) {
  write_file(folder / "two", "0::/jobs/mine\n");
  write_file(folder / "groups/jobs/mine/memory.max", "max\n");
  EXPECT_EQ(control_group_memory(folder / "two", folder / "groups"), infinity);
  write_file(folder / "groups/jobs/memory.max", "2000000000\n");
  EXPECT_EQ(control_group_memory(folder / "two", folder / "groups"), 2e9);
  write_file(folder / "one", "5:cpu:/other\n4:memory:/job\n");
  write_file(folder / "groups/memory/job/memory.limit_in_bytes", "500000000\n");
  EXPECT_EQ(control_group_memory(folder / "one", folder / "groups"), 5e8);
}

TEST_F(CommandLine, OnlyItsOwnUnchangedFilesAreReplaced) {
  write_file(folder / "mine/states.csv", "my own");
  expect_refusal("solve mm1 --out mine", "mine/states.csv was not written by foster");
  EXPECT_EQ(file("mine/states.csv"), "my own");
  EXPECT_FALSE(std::filesystem::exists(folder / "mine/certificate"));
  write_file(folder / "mine/report.md", "my notes");
  expect_refusal("verify --out mine", "mine/report.md");

  answer("solve mm1 --out best");
  answer("solve mm1 --set arrival=0.5 --out best");
  write_file(folder / "best/policy.json", file("best/policy.json") + " ");
  expect_refusal("solve mm1 --out best", "has changed since foster wrote it");
}

TEST_F(CommandLine, AFullDiskIsReportedAndLeavesTheOldFilesWhole) {
  answer("solve mm1 --out best");
  const std::string before = file("best/certificate");
  const Output cut = shell(R"(ulimit -f 4; "$foster" solve two-queue --set link=[1,1] --out best)");
  EXPECT_EQ(cut.code, 2);
  EXPECT_THAT(cut.err, HasSubstr("cannot write best/certificate"));
  EXPECT_EQ(file("best/certificate"), before);
  EXPECT_EQ(shell("ls best | grep part").out, "");
  answer("solve mm1 --out best");
  expect_refusal("solve mm1 >/dev/full", "No space left");
  expect_refusal("solve criss-cross --out /proc", "cannot write in the folder /proc");
}

TEST_F(CommandLine, AnExportedModelKeepsItsNameInAComment) {
  write_file(folder / "a\nendmodule.toml", run("models mm1").out);
  for (const std::string format : {"drn", "prism", "mtx"})
    EXPECT_THAT(run("export a*.toml --box 3 --format " + format).out, HasSubstr(" a?endmodule, exported by"));
}

/// A sample of each stored format, which every later release must open.
class StoredFormats : public CommandLine {
 protected:
  const std::string samples = FOSTER_TEST_DATA "/formats/";
};

TEST_F(StoredFormats, ModelsAndPoliciesOfVersionOneKeepTheirCosts) {
  for (const auto& [kind, cost] :
       {std::pair("table", 1.887302), {"softmax", 2.196592}, {"network", 2.415908}, {"lookahead", 1.887302}}) {
    const nlohmann::json result =
        answer(fmt::format("evaluate '{0}model-1.toml' --policy '{0}policy-1-{1}.json'", samples, kind));
    EXPECT_TRUE(is_near(value_of(result.at("cost")), cost)) << kind;
  }
}

TEST_F(StoredFormats, APolicyOfVersionTwoKeepsItsCost) {
  const nlohmann::json result =
      answer(fmt::format("evaluate '{0}../cases/on-off-server.toml' --policy '{0}policy-2-clipped.json'", samples));
  EXPECT_TRUE(is_near(value_of(result.at("cost")), 6.21867925));
}

TEST_F(StoredFormats, StudiesAndResultsOfVersionOneOpen) {
  const Study study = load_study(samples + "study-1.toml");
  EXPECT_EQ(study.jobs.at(0).expected, Verdict::proved);
  EXPECT_EQ(study.highlights.size(), 1);
  const Report report = parse_results(read_file(samples + "results-1.json"));
  EXPECT_EQ(report.findings.at(0).verdict, Verdict::proved);
  EXPECT_EQ(report.findings.at(1).plots.at(0).series.at(0).x.size(), 10);
}

TEST_F(StoredFormats, ANewerOrCutPolicySaysSo) {
  const std::string text = read_file(samples + "policy-1-table.json");
  write_file(folder / "newer.json", boost::replace_all_copy(text, "\"version\":1", "\"version\":3"));
  write_file(folder / "cut.json", text.substr(0, text.size() / 2));
  expect_refusal("evaluate '" + samples + "model-1.toml' --policy newer.json", "version 3");
  expect_refusal("evaluate '" + samples + "model-1.toml' --policy cut.json", "cut or damaged");
  expect_refusal("evaluate two-queue --policy '" + samples + "policy-1-table.json'", "it was saved for");
}

TEST_F(StoredFormats, AWrongTypeOrAFractionIsNamedByItsField) {
  auto policy = nlohmann::json::parse(read_file(samples + "policy-1-table.json"));
  policy["policy"]["inward"] = "yes";
  write_file(folder / "typed.json", policy.dump());
  expect_refusal("evaluate '" + samples + "model-1.toml' --policy typed.json", "/policy/inward");
  auto certificate = nlohmann::json::parse(read_file(samples + "certificate-1.json"));
  certificate["at"] = {{2.9}};
  write_file(folder / "certificate", certificate.dump());
  expect_refusal("check certificate", "'at' holds whole numbers, not 2.9");
}

TEST(PolicyTable, TakesMemoryByItsRunsAndNotByItsStates) {
  const Model model = load_model("mm1");
  const auto part = nlohmann::json::parse(R"({"observations": [[]], "choices": [[1]], "runs": [[0, 2000000000]],
    "states": {"axis": 0, "box": [[0, 1999999999]], "segments": [[[0], 2000000000]]}})");
  const PolicyTable table = TablePolicy::table_from_json(model, part);
  EXPECT_EQ(table.size(), 2'000'000'000);
  EXPECT_EQ(table.runs.size(), 1);
}

}  // namespace
}  // namespace foster
