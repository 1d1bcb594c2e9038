#pragma once

#include "verify/cli/arguments.hpp"

/// Each command prints its answer and returns its exit code. Bad input throws InputError.
namespace foster::cli {

int run_models(const Arguments& arguments);
/// Also runs `evaluate`.
int run_solve(const Arguments& arguments);
int run_drift(const Arguments& arguments);
int run_check(const Arguments& arguments);
int run_simulate(const Arguments& arguments);
int run_learn(const Arguments& arguments);
int run_traffic(const Arguments& arguments);
int run_verify(const Arguments& arguments);

}  // namespace foster::cli
