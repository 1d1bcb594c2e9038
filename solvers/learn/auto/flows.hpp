#pragma once

#include <cmath>
#include <cstdint>
#include <span>

namespace foster {

/// How far one part of the state went in one direction.
struct Flux {
  double amount = 0, squares = 0;  // the sums of the moves' lengths, and of their squares

  Flux& operator+=(const Flux& other) {
    amount += other.amount;
    squares += other.squares;
    return *this;
  }
  friend Flux operator-(const Flux& a, const Flux& b) { return {a.amount - b.amount, a.squares - b.squares}; }
};

/// Calls visit(index, flow) for what a move, made `count` times, adds to each flow. A part's rise has twice its index.
template <class Visit>
void for_each_flow(std::span<const std::int64_t> move, double count, Visit visit) {
  for (int part = 0; part < std::ssize(move); ++part) {
    const auto length = double(std::abs(move[part]));
    if (length > 0) visit(2 * part + int(move[part] < 0), Flux{count * length, count * length * length});
  }
}

/// The likelihood-ratio statistic against two flows having one rate, as Poisson counts scaled by the size of a move.
/// If they have, it is chi-squared with one degree of freedom, or less in slots.
inline double flow_difference(const Flux& a, double time_a, const Flux& b, double time_b) {
  const double amount = a.amount + b.amount;
  if (amount <= 0) return 0;
  const double rate = amount / (time_a + time_b);
  const auto term = [&](const Flux& flow, double time) {
    return flow.amount > 0 ? flow.amount * std::log(flow.amount / (rate * time)) : 0;
  };
  return 2 * (term(a, time_a) + term(b, time_b)) * amount / (a.squares + b.squares);
}

}  // namespace foster
