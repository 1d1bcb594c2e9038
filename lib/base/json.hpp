#pragma once

#include <nlohmann/json.hpp>

#include <set>

#include "lib/base/error.hpp"

namespace foster {

/// Parses JSON from a file that anyone may have written. Copying or printing a value recurses, so the depth is limited.
/// Throws InputError past that limit, and the library's errors for malformed text.
nlohmann::json parse_json(std::string_view text);

/// What went wrong, without the library's code for it.
std::string_view cause_of(const nlohmann::json::exception& error);

/// Throws InputError unless every number under a key of `fields` is whole, since the library would round it without a
/// word. 1.0 becomes 1. `field` is the key that `value` is already under, if any.
void require_integers(nlohmann::json& value, const std::set<std::string>& fields, const std::string& field = "");

}  // namespace foster
