#include "lib/model/load.hpp"
#include "verify/cli/answer.hpp"
#include "verify/cli/commands.hpp"
#include "verify/cli/terminal.hpp"

namespace foster::cli {

int run_models(const Arguments& arguments) {
  const bool as_json = arguments.has("--json");
  for (const char* option : {"--set", "--out"}) {
    if (arguments.has(option))
      fmt::print(stderr, "foster: models prints each file as it is, so {} has no effect\n", option);
  }
  if (!arguments.subject.empty()) {
    const Model model = arguments.model();
    const Json json{{"name", model.name}, {"description", model.description}, {"text", model.source.text}};
    fmt::print("{}", as_json ? json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n" : model.source.text);
    return answered;
  }
  std::vector<std::vector<std::string>> rows;
  Json list = Json::array();
  for (const EmbeddedFile& file : catalogue()) {
    const Model model = parse_model({std::string(file.name), std::string(file.text)});
    rows.push_back({model.name, model.description});
    list.push_back({{"name", model.name}, {"description", model.description}});
  }
  fmt::print("{}", as_json ? Json{{"models", list}}.dump() + "\n" : aligned(rows));
  return answered;
}

}  // namespace foster::cli
