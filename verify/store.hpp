#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "lib/base/budget.hpp"

namespace foster {

struct Model;

/// The model's source and settings: equal texts mean equal models.
std::string identity_of(const Model& model);

/// The same for a policy as a user names it, which may be a file.
std::string identity_of_policy(const std::string& name);

/// Finished work, each piece in a file of its own that is written whole or not at all. A piece is found again only by
/// the very text that describes it. With no folder, nothing is kept.
class Store {
 public:
  Store() = default;
  explicit Store(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Nothing if the piece is missing or damaged.
  std::optional<std::string> find(const std::string& description) const;
  void keep(const std::string& description, const std::string& result) const;
  /// The piece, from `make` if it is missing. Another thread or process that asks meanwhile waits for it, within its
  /// budget.
  std::string find_or_make(const std::string& description, const Budget& budget,
                           const std::function<std::string()>& make) const;
  /// A place for the state of that piece while it is unfinished, which keep() clears. Empty with no folder.
  std::filesystem::path unfinished(const std::string& description) const { return path(description, ".state"); }

 private:
  std::filesystem::path path(const std::string& description, const char* ending) const;

  std::filesystem::path folder_;
};

}  // namespace foster
