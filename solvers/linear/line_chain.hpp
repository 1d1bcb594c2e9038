#pragma once

#include <functional>
#include <vector>

#include "solvers/linear/line_kernels.hpp"

namespace foster {

/// A chain's generator Q on the slots of a layout, stored line by line for vector instructions. Jumps by an offset that
/// many states of a line share form a diagonal, and the rest are listed one by one.
template <class Real>
class LineChain {
 public:
  using Values = std::vector<Real>;
  struct Loose {
    int position = 0;
    Slot other = 0;
    Real rate = 0;
  };
  /// The jumps out of a line, or into it. The first diagonal is with the slots just below, the last with those above.
  struct Links {
    std::vector<Diagonal<Real>> diagonals;
    std::vector<Loose> loose;
  };

  /// Collects the jumps out of one line after another.
  class Builder {
   public:
    explicit Builder(const Layout& layout);
    /// The number of the diagonal that leads from each position of the line to that of another line plus `shift`.
    int diagonal(int line, int shift);
    /// Its rates, to add to. Another diagonal() may move them.
    Real* rates(int diagonal) { return &rates_[std::size_t(diagonal) * pitch_]; }
    void add(const Loose& jump) { loose_.push_back(jump); }
    /// If not null, each position's rates are divided by this at the end.
    const Real* divisor = nullptr;

   private:
    friend LineChain;
    struct Key {
      int line, shift, next;
    };
    int pitch_;
    std::vector<int> first_key_;  // for each line
    std::vector<Key> keys_;
    Values rates_;
    std::vector<Loose> loose_;
  };

  /// The layout must outlive this.
  LineChain(const Layout& layout, int threads);

  /// Replaces the jumps by those that `fill` gives for each line.
  void build(const std::function<void(int line, Builder&)>& fill);
  const Layout& layout() const { return layout_; }
  const Links& jumps_from(int line) const { return lines_[line].outward; }
  /// The line, and the shift along it, that one of a line's diagonals leads to.
  std::pair<int, int> destination(int line, int diagonal) const { return lines_[line].destinations[diagonal]; }

  /// Calls work(line, scratch) for each line, on all threads. The scratch has room for a line.
  void for_each_line(const std::function<void(int, Real*)>& work) const;
  /// Starts to load a line that will soon be needed, if there is one, and its part of some arrays.
  void prefetch(int line, std::initializer_list<const Values*> arrays = {}) const;
  /// out = b - gain + Q e on one line. A null b is 0.
  void residual(int line, const Values& e, const Real* b, Real gain, Real* out) const;
  /// One Gauss-Seidel sweep on -Q e + gain = b.
  void relax(bool upward, Values& e, const Values& b, Real gain) const;
  /// One Gauss-Seidel sweep on the balance equations of the chain that also restarts, by the law `source`.
  void balance(bool upward, Values& law, const Values& source, Real restart);

 private:
  struct Line {
    Links outward, inward;
    std::vector<std::pair<int, int>> destinations;
    Values rates;
    // Whether a line of another thread reads this one's values, in relax() and in balance().
    bool is_entered = false, is_left = false;
  };
  void finish_line(int number, Builder& builder);
  void finish_loose(int number, Builder& builder);
  void find_inward_links();
  void sweep(bool upward, bool Line::*is_shared, const std::function<void(int, Real*)>& update) const;
  int thread_of(int line) const { return int(std::int64_t(line) * threads_ / layout_.lines); }

  const Layout& layout_;
  int threads_;
  const LineKernels<Real>& kernels_ = LineKernels<Real>::best();
  std::vector<Line> lines_;
  Values total_;  // the rate out of each slot
  bool has_inward_links_ = false;
};

}  // namespace foster
