// Any bytes, read as a model, must give a model or an InputError.
#include "lib/model/load.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) try {
  const foster::Model model = foster::parse_model({"fuzz.toml", std::string(bytes, size)});
  static_cast<void>(model.describe(model.start()));
  return 0;
} catch (const foster::InputError&) {
  return 0;
}
