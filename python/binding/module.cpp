// foster._core: the commands, and the few objects that Python holds between them.
#include "lib/base/files.hpp"
#include "lib/base/signals.hpp"
#include "lib/learned/file.hpp"
#include "lib/model/fault.hpp"
#include "lib/model/load.hpp"
#include "python/binding/callback_policy.hpp"
#include "python/binding/environments.hpp"
#include "verify/commands/commands.hpp"

namespace foster::python {
namespace {

using ModelPtr = std::shared_ptr<Model>;

/// Calls visit(row, situation) for each row of a batch. Throws InputError for one that is no situation of the model.
template <class Visit>
void for_each_situation(const Model& model, const Array<double>& batch, Visit visit) {
  require_shape(batch, {}, model.situation_size(), "observations");
  Point situation(model.situation_size());
  for (py::ssize_t row = 0; row < batch.shape(0); ++row) {
    for (int slot = 0; slot < model.situation_size(); ++slot) {
      const double value = batch.at(row, slot);
      situation[slot] = std::abs(value) < 0x1p53 ? Int(value) : 0;
      if (double(situation[slot]) != value || !model.variable(slot).range.contains(situation[slot]))
        throw InputError("{} cannot be {}", model.variable(slot).name, value);
    }
    try {
      visit(row, situation);
    } catch (const Fault& fault) {
      throw fault.at(model, situation);
    }
  }
}

Array<bool> action_masks(const Model& model, const Array<double>& batch) {
  ActionMask mask(model);
  Array<bool> masks({batch.ndim() > 0 ? batch.shape(0) : 0, py::ssize_t(model.action_count())});
  for_each_situation(model, batch, [&](py::ssize_t row, const Point& situation) {
    std::ranges::copy(mask.at(situation), masks.mutable_data(row));
  });
  return masks;
}

/// What `solve` or `learn` found. Its file is written only when something needs it.
struct FoundPolicy {
  ModelPtr model;  // null if it was learned on an environment
  std::function<std::string()> make_text;
  commands::LearnedRule rule;
  Environment::Shape shape;
  std::string made_text;
  PolicyPtr loaded;

  const std::string& text() {
    if (!model) throw InputError("a policy that was learned on an environment has no file");
    if (make_text) made_text = std::exchange(make_text, {})();
    return made_text;
  }

  Array<double> probabilities(const Array<double>& batch, const std::optional<Array<std::uint8_t>>& masks) {
    require_shape(batch, {}, shape.inputs, "observations");
    Array<double> out({batch.shape(0), py::ssize_t(shape.actions)});
    if (model) {
      if (!loaded) loaded = load_policy(*model, {"the policy", text()});
      for_each_situation(*model, batch, [&](py::ssize_t row, const Point& situation) {
        loaded->probabilities(situation, row_to_fill(out, row));
      });
      return out;
    }
    if (masks) require_shape(*masks, batch.shape(0), shape.actions, "masks");
    const std::vector<std::uint8_t> all(shape.actions, 1);
    for (py::ssize_t row = 0; row < batch.shape(0); ++row)
      rule(row_of(batch, row), masks ? row_of(*masks, row) : all, row_to_fill(out, row));
    return out;
  }
};

/// Without the interpreter's lock. In the main thread, Ctrl-C ends the work and then goes to Python's own handler.
commands::Answer run_unlocked(const commands::Arguments& arguments) {
  const py::module_ threading = py::module_::import("threading");
  std::optional<StopOnSignal> stop;
  if (threading.attr("current_thread")().is(threading.attr("main_thread")())) stop.emplace(SIGINT);
  const auto pass_on_signal = [&] {
    if (!stop) return;
    stop.reset();
    if (interrupted.exchange(false)) PyErr_SetInterrupt();
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  };
  commands::Answer answer;
  try {
    const py::gil_scoped_release unlock;
    answer = commands::run_command(arguments);
  } catch (...) {
    pass_on_signal();
    throw;
  }
  pass_on_signal();
  return answer;
}

py::tuple run(const std::string& command, const std::string& subject, const ModelPtr& model,
              const std::map<std::string, std::vector<std::string>>& options, const py::object& policy,
              const py::object& adapter, bool tables) {
  commands::Arguments arguments{
      .command = command, .subject = subject, .options = options, .loaded = model, .wants_tables = tables};
  if (!policy.is_none()) {
    arguments.given_policy = py::isinstance<FoundPolicy>(policy)
                                 ? load_policy(arguments.model(), {"the policy", policy.cast<FoundPolicy&>().text()})
                                 : std::make_shared<CallbackPolicy>(arguments.model(), policy);
  }
  std::optional<AdaptedEnvironment> environment;
  if (!adapter.is_none()) arguments.environment = &environment.emplace(adapter);

  commands::Answer answer = run_unlocked(arguments);

  py::dict arrays;
  for (const auto& [name, table] : answer.tables)
    arrays[name.c_str()] =
        py::make_tuple(table.columns, Array<double>({table.rows(), table.columns.size()}, table.cells.data()));
  py::object found = py::none();
  if (answer.rule) found = py::cast(FoundPolicy{.rule = answer.rule, .shape = environment->shape()});
  if (answer.policy_file)
    found = py::cast(FoundPolicy{
        model, answer.policy_file, {}, {.inputs = model->situation_size(), .actions = model->action_count()}});
  return py::make_tuple(answer.json_lines(), answer.text, answer.warnings, arrays, found);
}

py::list variables(const std::vector<Variable>& all) {
  py::list list;
  for (const Variable& variable : all)
    list.append(py::make_tuple(variable.name, variable.range.min, variable.range.max));
  return list;
}

void define_model(py::module_& module) {
  py::class_<Model, ModelPtr>(module, "Model")
      .def(py::init([](const std::string& name, const std::string& text, const std::vector<std::string>& settings) {
        return parse_model({name, text}, settings);
      }))
      .def_static("load", &load_model)
      .def_property_readonly(
          "source", [](const Model& model) { return std::tuple(model.source.name, model.source.text, model.settings); })
      .def_property_readonly("title", &Model::title)
      .def_readonly("continuous", &Model::continuous)
      .def_property_readonly("state", [](const Model& model) { return variables(model.state); })
      .def_property_readonly("observations", [](const Model& model) { return variables(model.observations); })
      .def_property_readonly("decisions", [](const Model& model) { return variables(model.decisions); })
      .def_property_readonly("x", &Model::x_slots)
      .def("action_masks", &action_masks);
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.attr("version") = FOSTER_VERSION;
  const py::object input_error = py::register_exception<InputError>(module, "InputError", PyExc_ValueError);
  py::register_exception<ArithmeticError>(module, "ArithmeticError", input_error);
  py::register_exception<OutOfBudget>(module, "OutOfBudget", PyExc_RuntimeError);
  define_model(module);
  py::class_<FoundPolicy>(module, "Policy")
      .def("probabilities", &FoundPolicy::probabilities)
      .def("save", [](FoundPolicy& policy, const std::string& path) { write_file(path, policy.text()); })
      .def_property_readonly("has_file", [](const FoundPolicy& policy) { return policy.model != nullptr; });
  py::class_<Stepper>(module, "Stepper")
      .def(py::init<ModelPtr, std::uint64_t>())
      .def("observation", &Stepper::observation)
      .def("mask", &Stepper::mask)
      .def("step", &Stepper::step);
  module.def("run", &run);
}

}  // namespace foster::python
