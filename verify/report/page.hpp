#pragma once

#include <string>

#include "verify/report/report.hpp"

namespace foster {

/// The report as one HTML page that needs no other file, no script and no network.
std::string render_page(const Report& report);

}  // namespace foster
