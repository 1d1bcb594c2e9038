#include "lib/model/load.hpp"
#include "verify/commands/commands.hpp"

namespace foster::commands {

Answer run_models(const Arguments& arguments) {
  Answer answer;
  for (const char* option : {"--set", "--out"}) {
    if (arguments.has(option))
      answer.warnings.push_back(fmt::format("models prints each file as it is, so {} has no effect", option));
  }
  if (!arguments.subject.empty()) {
    const Model& model = arguments.model();
    answer.text = model.source.text;
    answer.json = {{"name", model.name}, {"description", model.description}, {"text", model.source.text}};
    return answer;
  }
  std::vector<std::vector<std::string>> rows;
  for (const EmbeddedFile& file : catalogue()) {
    const Model model = parse_model({std::string(file.name), std::string(file.text)});
    rows.push_back({model.name, model.description});
    answer.json["models"].push_back({{"name", model.name}, {"description", model.description}});
  }
  answer.text = aligned(rows);
  return answer;
}

}  // namespace foster::commands
