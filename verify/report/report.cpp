#include "verify/report/report.hpp"

#include "lib/base/files.hpp"
#include "verify/report/page.hpp"
#include "verify/report/results.hpp"

namespace foster {

void write_report(const Report& report, const std::filesystem::path& folder) {
  write_file(folder / "results.json", render_results(report));
  // An earlier run's page must not stay beside these results if drawing fails.
  std::filesystem::remove(folder / "report.html");
  write_file(folder / "report.html", render_page(report));
}

}  // namespace foster
