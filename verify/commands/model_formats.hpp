#pragma once

#include <string>

#include "solvers/exact/stencil.hpp"

namespace foster {

enum class ExportFormat : std::uint8_t { drn, prism, mtx };

/// The stencil's model for Storm, for PRISM, or as a Matrix Market matrix. Comments at the top say how it was
/// truncated, and how to read it. Throws OutOfBudget if it does not fit the stencil's budget.
std::string export_model(const Stencil& stencil, ExportFormat format);

}  // namespace foster
