#include "solvers/linear/line_chain.hpp"

#include <algorithm>
#include <tuple>

#include "solvers/linear/threads.hpp"

namespace foster {
namespace {

/// A listed jump costs about as much as this many entries of a diagonal.
constexpr int cost_of_loose = 16;
/// The processor needs no hints for a level this small, or for lines longer than this.
constexpr int cached_slots = 100'000;
constexpr int short_line = 512;

template <class Real>
Real* line_scratch(const Layout& layout) {
  thread_local std::vector<Real> scratch;
  if (std::ssize(scratch) < layout.pitch) scratch.resize(layout.pitch);
  return scratch.data();
}

template <class T>
void fetch(const T* first, std::size_t count) {
  for (std::size_t k = 0; k < count; k += 64 / sizeof(T)) __builtin_prefetch(first + k);
}

}  // namespace

template <class Real>
LineChain<Real>::Builder::Builder(const Layout& layout) : pitch_(layout.pitch), first_key_(layout.lines, -1) {}

template <class Real>
int LineChain<Real>::Builder::diagonal(int line, int shift) {
  for (int key = first_key_[line]; key >= 0; key = keys_[key].next) {
    if (keys_[key].shift == shift) return key;
  }
  keys_.push_back({line, shift, first_key_[line]});
  rates_.resize(keys_.size() * pitch_);
  return first_key_[line] = int(keys_.size()) - 1;
}

template <class Real>
LineChain<Real>::LineChain(const Layout& layout, int threads)
    : layout_(layout), threads_(std::min(threads, layout.lines)), lines_(layout.lines), total_(layout.slots()) {}

template <class Real>
void LineChain<Real>::build(const std::function<void(int, Builder&)>& fill) {
  share_out(layout_.lines, threads_, [&](int first, int end) {
    Builder builder(layout_);
    for (int line = first; line < end; ++line) {
      builder.diagonal(line, -1);
      builder.diagonal(line, 1);
      fill(line, builder);
      finish_line(line, builder);
    }
  });
  has_inward_links_ = false;
  for (int number = 0; threads_ > 1 && number < layout_.lines; ++number) {
    Line& line = lines_[number];
    const int own = thread_of(number);
    const auto note = [&](int other) {
      if (thread_of(other) != own) lines_[other].is_entered = line.is_left = true;
    };
    for (const auto& [other, shift] : line.destinations) note(other);
    for (const Loose& jump : line.outward.loose) note(layout_.line_of(jump.other));
  }
}

template <class Real>
void LineChain<Real>::finish_line(int number, Builder& builder) {
  Line& line = lines_[number];
  const int pitch = layout_.pitch;
  Real* total = &total_[layout_.slot(number)];
  std::fill_n(total, pitch, 0);
  finish_loose(number, builder);

  thread_local std::vector<int> kept;
  kept.clear();
  std::size_t room = 0;
  for (int key = 0; key < std::ssize(builder.keys_); ++key) {
    const auto [other, shift, next] = builder.keys_[key];
    builder.first_key_[other] = -1;
    if (other == number && shift == 0) continue;
    Real* rates = builder.rates(key);
    const int count = kernels_.divide(pitch, rates, builder.divisor, rates, total);
    if (key < 2 || count * cost_of_loose > pitch) {
      kept.push_back(key);
      room += pitch + std::abs(shift);
      continue;
    }
    for (int k = 0, left = count; left > 0; ++k) {
      if (rates[k] == 0) continue;
      line.outward.loose.push_back({k, layout_.slot(other) + k + shift, rates[k]});
      --left;
    }
  }
  std::rotate(kept.begin() + 1, kept.begin() + 2, kept.end());

  // Each diagonal has zeros on one side, so that it can also be read by the positions that it leads to.
  line.rates.assign(room, 0);
  line.outward.diagonals.clear();
  line.destinations.clear();
  for (Real* place = line.rates.data(); const int key : kept) {
    const auto [other, shift, next] = builder.keys_[key];
    std::copy_n(builder.rates(key), pitch, place + std::max(shift, 0));
    line.outward.diagonals.push_back({place + std::max(shift, 0), layout_.slot(other) + shift});
    line.destinations.emplace_back(other, shift);
    place += pitch + std::abs(shift);
  }
  builder.keys_.clear();
  builder.rates_.clear();
  line.is_entered = line.is_left = false;
}

template <class Real>
void LineChain<Real>::finish_loose(int number, Builder& builder) {
  std::vector<Loose>& loose = lines_[number].outward.loose;
  const Slot own = layout_.slot(number);
  const auto ends = [](const Loose& jump) { return std::int64_t(jump.position) << 32 | jump.other; };
  loose.clear();
  // Only merged states have many jumps in common.
  if (builder.divisor != nullptr) std::ranges::sort(builder.loose_, {}, ends);
  for (Loose jump : builder.loose_) {
    if (jump.other == own + jump.position || jump.rate == 0) continue;
    if (builder.divisor != nullptr) jump.rate /= builder.divisor[jump.position];
    total_[own + jump.position] += jump.rate;
    if (!loose.empty() && ends(loose.back()) == ends(jump)) {
      loose.back().rate += jump.rate;
    } else {
      loose.push_back(jump);
    }
  }
  builder.loose_.clear();
}

template <class Real>
void LineChain<Real>::find_inward_links() {
  const auto reversed = [this](int number, std::size_t diagonal) {
    const int shift = lines_[number].destinations[diagonal].second;
    return Diagonal<Real>{lines_[number].outward.diagonals[diagonal].rate - shift, layout_.slot(number) - shift};
  };
  for (int number = 0; number < layout_.lines; ++number) {
    Line& line = lines_[number];
    line.inward.diagonals.assign(1, reversed(number, line.destinations.size() - 1));
    line.inward.loose.clear();
  }
  for (int number = 0; number < layout_.lines; ++number) {
    const Line& line = lines_[number];
    for (std::size_t d = 1; d + 1 < line.destinations.size(); ++d)
      lines_[line.destinations[d].first].inward.diagonals.push_back(reversed(number, d));
    for (const auto& [position, other, rate] : line.outward.loose)
      lines_[layout_.line_of(other)].inward.loose.push_back(
          {other % layout_.pitch, layout_.slot(number) + position, rate});
  }
  for (int number = 0; number < layout_.lines; ++number) lines_[number].inward.diagonals.push_back(reversed(number, 0));
  has_inward_links_ = true;
}

template <class Real>
void LineChain<Real>::for_each_line(const std::function<void(int, Real*)>& work) const {
  share_out(layout_.lines, threads_, [&](int first, int end) {
    Real* scratch = line_scratch<Real>(layout_);
    for (int line = first; line < end; ++line) work(line, scratch);
  });
}

/// Each thread sweeps its own lines, but for those that another reads. They go apart, so that timing changes nothing.
template <class Real>
void LineChain<Real>::sweep(bool upward, bool Line::*is_shared, const std::function<void(int, Real*)>& update) const {
  const auto sweep_lines = [&](int first, int end, bool shared) {
    Real* scratch = line_scratch<Real>(layout_);
    for (int k = first; k < end; ++k) {
      const int line = upward ? k : first + end - 1 - k;
      if (lines_[line].*is_shared == shared) update(line, scratch);
    }
  };
  if (threads_ > 1 && !upward) sweep_lines(0, layout_.lines, true);
  share_out(layout_.lines, threads_, [&](int first, int end) { sweep_lines(first, end, false); });
  if (threads_ > 1 && upward) sweep_lines(0, layout_.lines, true);
}

template <class Real>
void LineChain<Real>::prefetch(int number, std::initializer_list<const Values*> arrays) const {
  if (layout_.slots() < cached_slots || layout_.pitch > short_line || number < 0 || number >= layout_.lines) return;
  const Line& line = lines_[number];
  fetch(line.rates.data(), line.rates.size());
  fetch(line.outward.diagonals.data(), line.outward.diagonals.size());
  fetch(line.outward.loose.data(), line.outward.loose.size());
  for (const Values* values : arrays) fetch(values->data() + layout_.slot(number), layout_.pitch);
}

template <class Real>
void LineChain<Real>::residual(int line, const Values& e, const Real* b, Real gain, Real* out) const {
  const Links& links = lines_[line].outward;
  const Slot own = layout_.slot(line);
  kernels_.residual(layout_.pitch, links.diagonals, e.data(), own, b == nullptr ? b : b + own, gain, out);
  for (const auto& [position, other, rate] : links.loose) out[position] += rate * (e[other] - e[own + position]);
}

template <class Real>
void LineChain<Real>::relax(bool upward, Values& e, const Values& b, Real gain) const {
  sweep(upward, &Line::is_entered, [&](int line, Real* scratch) {
    const auto& diagonals = lines_[line].outward.diagonals;
    const Slot own = layout_.slot(line);
    prefetch(line + (upward ? 2 : -2), {&e, &b, &total_});
    residual(line, e, b.data(), gain, scratch);
    kernels_.recur(layout_.pitch, upward, scratch, (upward ? diagonals.front() : diagonals.back()).rate, &total_[own],
                   0, &e[own]);
  });
}

template <class Real>
void LineChain<Real>::balance(bool upward, Values& law, const Values& source, Real restart) {
  if (!has_inward_links_) find_inward_links();
  sweep(upward, &Line::is_left, [&](int line, Real* scratch) {
    const auto& [diagonals, loose] = lines_[line].inward;
    const Slot own = layout_.slot(line);
    prefetch(line + (upward ? 2 : -2), {&law, &source, &total_});
    kernels_.inflow(layout_.pitch, std::span(diagonals).subspan(upward ? 1 : 0, diagonals.size() - 1), law.data(),
                    &source[own], restart, scratch);
    for (const auto& [position, other, rate] : loose) scratch[position] += rate * law[other];
    kernels_.recur(layout_.pitch, upward, scratch, (upward ? diagonals.front() : diagonals.back()).rate, &total_[own],
                   restart, &law[own]);
  });
}

template class LineChain<float>;
template class LineChain<double>;

}  // namespace foster
