#pragma once

// The library's main entry points. examples/cpp shows their use.

#include "lib/check/check.hpp"
#include "lib/learned/file.hpp"
#include "lib/learned/lookahead_policy.hpp"
#include "lib/model/load.hpp"
#include "lib/sim/model_environment.hpp"
#include "lib/sim/simulate.hpp"
#include "solvers/certify/drift.hpp"
#include "solvers/choice.hpp"
#include "solvers/exact/tables.hpp"
#include "solvers/learn/auto/learner.hpp"
#include "solvers/learn/npg.hpp"
#include "solvers/learn/ppo.hpp"
#include "solvers/measures.hpp"
#include "solvers/solve.hpp"
