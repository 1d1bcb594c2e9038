#include "verify/cli/commands.hpp"
namespace foster::cli {
int run_verify(const Arguments&) { return 3; }
}  // namespace foster::cli
