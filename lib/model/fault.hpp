#pragma once

#include <span>
#include <stdexcept>

#include "lib/model/model.hpp"

namespace foster {

/// Something that a model must not do. It becomes an InputError only in a state known to be reachable.
class Fault : public std::runtime_error {
 public:
  Fault(Place place, const std::string& cause) : std::runtime_error(cause), place_(std::move(place)) {}

  static Fault negative(const Expression& weight, std::string_view kind);
  static Fault above_one(const Expression& probability);
  static Fault outcomes_above_one(const Event& event);
  static Fault table_is_no_law(const Draw& draw);
  static Fault not_integer(const Update& update, const Variable& variable);
  static Fault out_of_range(const Update& update, const Variable& variable, bool above);
  static Fault no_action(const Model& model);
  static Fault no_weight(const Expression& weight);

  /// The same fault, naming the decisions in `slots`.
  Fault under(const Model& model, std::span<const Int> slots) const;
  /// The error to report, given the state or situation in which it happened.
  InputError at(const Model& model, std::span<const Int> situation) const;

 private:
  Place place_;
};

/// Runs `evaluate`, and gives an arithmetic error the place of the expression that caused it.
template <class Evaluate>
auto located(const Expression& expression, Evaluate evaluate) {
  try {
    return evaluate();
  } catch (const ArithmeticError& error) {
    throw Fault(expression.place, error.what());
  }
}

}  // namespace foster
