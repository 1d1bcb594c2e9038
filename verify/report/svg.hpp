#pragma once

#include <string>
#include <string_view>

#include "verify/plot.hpp"

namespace foster {

/// The plot as one <svg> element that scales to its container, with the legend below the axes.
///
/// A point or an interval that its axes cannot show (not finite, or not positive on a log axis) is left out.
/// Every id starts with `id_prefix`, so plots that share a page each need their own.
/// With `has_title` the caption stands above it.
/// Throws InputError if gnuplot is missing, and std::invalid_argument if the columns of a series differ in length.
std::string render_svg(const Plot& plot, std::string_view id_prefix = "plot", bool has_title = false);

}  // namespace foster
