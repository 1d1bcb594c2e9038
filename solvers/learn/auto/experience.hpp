#pragma once

#include <set>

#include "lib/base/point_numbers.hpp"
#include "lib/sim/environment.hpp"

namespace foster {

/// The steps of one trajectory, with equal ones counted together.
class Experience {
 public:
  /// The steps taken with one action in one situation.
  struct Tally {
    struct Result {
      int move = 0;
      std::int64_t count = 0;
    };
    int action = 0;
    double time = 0, cost = 0;
    std::vector<Result> results;
  };
  struct Situation {
    int state = 0, observation = 0;  // their numbers
    const std::vector<std::uint8_t>* allowed = nullptr;
    std::vector<Tally> tallies;
  };

  explicit Experience(const Environment::Shape& shape);

  /// The number of the environment's present situation. Throws InputError unless it is made of whole numbers.
  int meet(const Environment& environment);
  void record(int from, int action, const Environment::Step& step, int to);
  /// Forgets every other situation, which renumbers the rest. The choice ignores what happened there, so it adds no
  /// bias.
  void forget_half();
  double bytes() const;

  const Environment::Shape& shape() const { return shape_; }
  const std::vector<Situation>& situations() const { return situations_; }
  const PointNumbers& points() const { return points_; }
  const PointNumbers& states() const { return states_; }
  const PointNumbers& observations() const { return observations_; }
  /// The changes of the parts of the state.
  const PointNumbers& moves() const { return moves_; }

 private:
  Situation& add(std::span<const std::int64_t> point);

  Environment::Shape shape_;
  PointNumbers points_, states_, observations_, moves_;
  std::vector<Situation> situations_;
  std::set<std::vector<std::uint8_t>> masks_;
  std::vector<std::int64_t> point_, move_;
};

}  // namespace foster
