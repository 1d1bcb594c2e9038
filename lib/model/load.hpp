#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "lib/base/embedded.hpp"
#include "lib/model/model.hpp"

namespace foster {

/// The models built into the program.
std::span<const EmbeddedFile> catalogue();

/// Reads a model from its text. Each setting is "name=value" and replaces a parameter.
/// Throws InputError with the place and the cause of any mistake.
Model parse_model(Source source, const std::vector<std::string>& settings = {});

/// Reads a model from a file or, if there is none of that name, from the catalogue.
Model load_model(const std::string& path_or_name, const std::vector<std::string>& settings = {});

/// Adds to the model's graph an expression over its parameters and state. `origin` names it in messages.
Expression parse_state_expression(Model& model, const std::string& text, const std::string& origin);
/// The same for one that may also read the observations and the decisions, as a cost does.
Expression parse_cost_expression(Model& model, const std::string& text, const std::string& origin);

/// The values that "q=[40,20]; at=1" gives, by slot. It may name the variables of the first `slots` slots.
std::map<int, Int> parse_values(const Model& model, const std::string& text, const std::string& origin, int slots);

/// The state that "q=[40,20]; at=1" describes. Variables left out keep their start.
Point parse_state(const Model& model, const std::string& text, const std::string& origin);

}  // namespace foster
