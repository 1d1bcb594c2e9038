#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>

#include "lib/model/state_space.hpp"

namespace foster {

/// {"box": [[min, max], ...], "axis": i, "segments": [[first state, length], ...]}
nlohmann::json space_to_json(const StateSpace& space);

/// Null if the parts do not fit together. Throws the JSON library's errors if one is missing.
std::shared_ptr<const StateSpace> space_from_json(const nlohmann::json& json);

}  // namespace foster
