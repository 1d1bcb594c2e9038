// Claims that compare learners, and the store that lets a study resume.
#include "verify/claims/experiment.hpp"

#include <unistd.h>

#include "lib/base/files.hpp"
#include "tests/support.hpp"
#include "verify/run.hpp"

namespace foster {
namespace {

using testing::HasSubstr;

/// Five seeds, a few per cent apart.
LearningRuns level_at(double cost) {
  LearningRuns runs;
  for (int seed = 0; seed < 5; ++seed) runs.push_back({std::vector(10, cost + seed), {0, -1e-3, 1e-3}});
  return runs;
}
LearningRuns rising() { return LearningRuns(5, {std::vector(10, 5000.0), {0.1, 0.09, 0.11}}); }

class Experiments : public testing::Test {
 protected:
  void SetUp() override {
    experiment.expect_settles({"new"});
    experiment.expect_diverges({"plain"});
    experiment.expect_beats({"new"}, {"old"});
  }
  Verdict verdict() const { return decide(experiment, evidence).verdict; }

  Experiment experiment;
  ExperimentEvidence evidence{.yardstick = {"optimum", 20},
                              .runs = {{"new", level_at(25)}, {"old", level_at(40)}, {"plain", rising()}},
                              .steps = 4'000'000};
};

TEST_F(Experiments, NeedEveryPartAndTheFullScope) {
  EXPECT_EQ(verdict(), Verdict::supported);
  evidence.runs["plain"][0] = level_at(25)[0];
  EXPECT_EQ(verdict(), Verdict::supported);
  evidence.steps /= 2;
  EXPECT_EQ(verdict(), Verdict::inconclusive);
  evidence.steps *= 2;
  evidence.runs["plain"][1] = level_at(25)[0];
  EXPECT_EQ(verdict(), Verdict::inconclusive);
}

TEST_F(Experiments, ADifferenceWithinTheNoiseIsNoVerdict) {
  evidence.runs["old"] = level_at(25.5);
  std::ranges::reverse(evidence.runs["old"]);
  EXPECT_EQ(verdict(), Verdict::inconclusive);
}

TEST_F(Experiments, AreRefutedOnlyIfTheLaterSettingsFailToo) {
  const ExperimentEvidence sound = evidence;
  for (const auto& [label, broken] : {std::pair("new", rising()), {"plain", level_at(25)}, {"old", level_at(20)}}) {
    evidence = sound;
    evidence.runs[label] = broken;
    evidence.retries = sound.runs;
    EXPECT_EQ(verdict(), Verdict::inconclusive) << label;
    evidence.retries = evidence.runs;
    EXPECT_EQ(verdict(), Verdict::refuted) << label;
  }
}

class Stored : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder); }
  Finding judged(const std::string& claim) const {
    const Study study = load_study("cellular", {claim}, {"claim.steps=1024", "claim.seeds=2"});
    return run_study(study, {}, Store(folder)).report.findings.at(0);
  }
  std::ptrdiff_t files() const { return std::distance(std::filesystem::directory_iterator(folder), {}); }

  std::filesystem::path folder = testing::TempDir() + fmt::format("foster-store-{}", getpid());
};

TEST_F(Stored, EachExperimentRunsAndSharesItsRuns) {
  EXPECT_THAT(judged("stop.training-wheels").summary, HasSubstr("Too few seeds or steps"));
  EXPECT_EQ(files(), 2 * 2);
  EXPECT_EQ(judged("stop.stability-only").plots.at(0).series.size(), 4 + 2);
  EXPECT_EQ(files(), 2 * 5);
  for (const char* claim : {"stop.transforms", "stop.needs-shaping", "stop.annealing", "stop.ppo-diverges"}) {
    const Finding finding = judged(claim);
    EXPECT_EQ(finding.verdict, Verdict::inconclusive) << claim;
    EXPECT_FALSE(finding.plots.empty()) << claim << finding.summary;
  }
}

TEST_F(Stored, AFinishedJobIsSkippedUnlessItChangedOrItsFileIsDamaged) {
  const Budget no_time{.max_seconds = 0};
  const auto gap = [&](const std::string& set, const Budget& budget) {
    return run_study(load_study("two-queue", {"stop.maxweight-gap"}, {set}), budget, Store(folder))
        .report.findings.at(0)
        .verdict;
  };
  EXPECT_EQ(gap("link=[0.95,0.5]", {}), Verdict::proved);
  EXPECT_EQ(gap("link=[0.95,0.5]", no_time), Verdict::proved);
  EXPECT_EQ(gap("link=[0.9,0.5]", no_time), Verdict::inconclusive);
  const std::filesystem::path file = *std::filesystem::directory_iterator(folder);
  write_file(file, read_file(file).substr(0, 100));
  EXPECT_EQ(gap("link=[0.95,0.5]", no_time), Verdict::inconclusive);
}

}  // namespace
}  // namespace foster
