// Any bytes, read as a certificate, must be accepted, rejected or refused, within the budget.
#include "lib/check/check.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) try {
  foster::check_certificate(foster::read_certificate({"fuzz", std::string(bytes, size)}),
                            {.max_seconds = 1, .max_bytes = 2e8});
  return 0;
} catch (const foster::InputError&) {
  return 0;
} catch (const foster::Rejected&) {
  return 0;
} catch (const foster::OutOfBudget&) {
  return 0;
}
