"""Ground truth for Markov decision processes with infinitely many states.

Each function runs the command of its name, and takes that command's options as keywords:

    model = foster.load("two-queue", link=[0.95, 0.5])
    best = foster.solve(model)
    mine = foster.evaluate(model, "maxweight", measure=["q[1] >= 20"])
"""

from foster._commands import check, drift, evaluate, export, learn, simulate, solve, verify
from foster._core import InputError, OutOfBudget
from foster._core import version as __version__
from foster._env import Env
from foster._model import Model, load, parse
from foster._results import Check, Drift, Estimate, Finding, Learned, Policy, Report, Result, Simulation, Solution

__all__ = [
    "Check", "Drift", "Env", "Estimate", "Finding", "InputError", "Learned", "Model", "OutOfBudget", "Policy", "Report",
    "Result", "Simulation", "Solution", "__version__", "check", "drift", "evaluate", "export", "learn", "load", "parse",
    "simulate", "solve", "verify",
]  # fmt: skip
