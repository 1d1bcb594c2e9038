// Claims that compare learners, and the store that lets a study resume.
#include "verify/claims/experiment.hpp"

#include <unistd.h>

#include "lib/base/files.hpp"
#include "lib/traffic/roads.hpp"
#include "tests/support.hpp"
#include "verify/claims/auto/claims.hpp"
#include "verify/claims/stop/revisits.hpp"
#include "verify/study/run.hpp"

namespace foster {
namespace {

using testing::HasSubstr;

/// Five seeds, a few per cent apart.
LearningRuns level_at(double cost) {
  LearningRuns runs;
  for (int seed = 0; seed < 5; ++seed) runs.push_back({std::vector(10, cost + seed), {0, -1e-3, 1e-3}});
  return runs;
}
LearningRuns rising_runs() { return LearningRuns(5, {std::vector(10, 5000.0), {0.1, 0.09, 0.11}}); }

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
                              .runs = {{"new", level_at(25)}, {"old", level_at(40)}, {"plain", rising_runs()}},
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

TEST_F(Experiments, AreRefutedUnlessTheLaterSettingsBearThemOut) {
  const ExperimentEvidence sound = evidence;
  for (const auto& [label, broken] :
       {std::pair("new", rising_runs()), {"plain", level_at(25)}, {"old", level_at(20)}}) {
    evidence = sound;
    evidence.runs[label] = broken;
    evidence.retries = sound.runs;
    EXPECT_EQ(verdict(), Verdict::inconclusive) << label;
    evidence.retries = evidence.runs;
    EXPECT_EQ(verdict(), Verdict::refuted) << label;
  }
}

TEST(RevisitClaim, NeedsFarMoreTimeNearTheOriginThanWithNoTraining) {
  RevisitEvidence evidence{{0.9, 0.8, 0.9, 0.85, 0.95}, {0, 0.01, 0, 0, 0}, {}, 7, 4'000'000};
  EXPECT_EQ(decide(evidence).verdict, Verdict::supported);
  std::swap(evidence.learner, evidence.untrained);
  EXPECT_EQ(decide(evidence).verdict, Verdict::refuted);
  evidence.learner = evidence.untrained;
  EXPECT_EQ(decide(evidence).verdict, Verdict::inconclusive);
}

TEST(RevisitClaim, MapsHoldTheSharesOfTheStepsSoFar) {
  const RevisitEvidence evidence =
      measure_revisits({load_model("gridworld"), {.seconds = 120, .steps = 1400, .seeds = 1}, Budget()});
  ASSERT_EQ(evidence.maps.size(), 6);
  const std::vector<double>& first_seven = evidence.maps[0].map.values;
  EXPECT_NEAR(std::reduce(first_seven.begin(), first_seven.end()), 1, 1e-12);
  EXPECT_GE(first_seven[first_seven.size() / 2], 1.0 / 7);  // the start
}

TEST(TrafficClaim, RunsTheJunctionOrSaysWhatToInstall) {
  const Finding finding =
      run_study(load_study("", {"stop.traffic"}, {"claim.steps=1024", "claim.seeds=1", "claim.demand='light'"}))
          .report.findings.at(0);
  EXPECT_EQ(finding.model, "junction (light demand)");
  EXPECT_EQ(finding.verdict, Verdict::inconclusive);
  EXPECT_THAT(finding.summary, HasSubstr(has_sumo() ? "Too few seeds or steps" : "package `sumo`"));
}

TEST(NearOptimalClaim, GoesByTheMedianAndForgivesNoDivergence) {
  const auto verdict = [](const std::vector<double>& costs) {
    NearOptimalEvidence evidence{{20, 19.999, 20.001}, 0.02, level_at(20), {}, 5'000'000};
    for (const double cost : costs)
      evidence.grades.push_back(cost == infinity ? Grade{.diverges = true} : Grade{{cost}, true, 0.01});
    return decide(evidence).verdict;
  };
  EXPECT_EQ(verdict({20, 20.1, 20.3, 25, 30}), Verdict::supported);
  EXPECT_EQ(verdict({20, 20.1, 20.4, 25, 30}), Verdict::inconclusive);
  EXPECT_EQ(verdict({20, 20.1, 20.5, 25, 30}), Verdict::refuted);
  EXPECT_EQ(verdict({20, 20, 20, 20, infinity}), Verdict::refuted);
  EXPECT_EQ(verdict({20, 20, 20}), Verdict::inconclusive);
}

TEST(LearningCostClaim, NeedsLessThanHalf) {
  LearningCostEvidence evidence{{"optimum", 20}, level_at(21), level_at(60), level_at(25), 4'000'000};
  EXPECT_EQ(decide(evidence).verdict, Verdict::supported);
  evidence.stop = level_at(30);
  EXPECT_EQ(decide(evidence).verdict, Verdict::refuted);
}

TEST(PublishedClaim, GoesByTheLastPrintedDigit) {
  // The mean queue is 0.3 / 0.7 = 0.42857.
  for (const auto& [printed, verdict] : {std::pair("0.429", Verdict::proved),
                                         {"0.4290", Verdict::refuted},
                                         {"0.428", Verdict::refuted},
                                         {"0", Verdict::proved}}) {
    const Study study =
        load_study("mm1", {"published.optimum"}, {"arrival=0.3", fmt::format("claim.published={}", printed)});
    EXPECT_EQ(run_study(study).report.findings.at(0).verdict, verdict) << printed;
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
  EXPECT_EQ(files(), 2 * 2 + 1);  // the runs, and the finding
  EXPECT_EQ(judged("stop.stability-only").plots.at(0).series.size(), 4 + 2);
  EXPECT_EQ(files(), 2 * 5 + 2);
  for (const char* claim :
       {"stop.transforms", "stop.needs-shaping", "stop.annealing", "stop.ppo-diverges", "auto.near-optimal"}) {
    const Finding finding = judged(claim);
    EXPECT_EQ(finding.verdict, Verdict::inconclusive) << claim;
    EXPECT_FALSE(finding.plots.empty()) << claim << finding.summary;
  }
}

TEST(LearningCostClaim, DrawsTheThreeLearners) {
  const Study study = load_study("abandonment", {"auto.cheap-learning"}, {"claim.steps=1e4", "claim.seeds=1"});
  const Study slots =
      load_study("two-queue", {"auto.cheap-learning"}, {"link=[1,1]", "claim.steps=1e4", "claim.seeds=1"});
  EXPECT_THAT(run_study(study).report.findings.at(0).summary, HasSubstr("does not apply"));
  EXPECT_EQ(run_study(slots).report.findings.at(0).plots.at(0).series.size(), 3 + 2);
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
