#pragma once

#include "solvers/certify/open_box.hpp"

namespace foster {

/// Bounds on the cost of an infinite model whose closed classes have different gains, tested and not proved. Empty if
/// a test fails. The draws must be exact, since a tail could join two classes.
///
/// Beyond the box the gains g and the values h are clipped. For the lower bound, no action lowers g at a far state, and
/// those that keep it have a residual of at least g - e. For the upper, the family's policy stays in the class that it
/// leaves the box from. Each exit costs the family's function, and each before a class is entered the worst gain.
std::optional<Interval> bound_several_classes(Question& question, Truncation& clipped, OpenBox& open, Family& family);

}  // namespace foster
