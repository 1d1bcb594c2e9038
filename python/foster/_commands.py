"""The commands. Each turns keywords into the options of the command line, and the JSON of its answer into a result."""

import json
import os
import pathlib
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from foster import _core
from foster._env import Adapter
from foster._model import Model, Path, as_model, assignments
from foster._results import Check, Drift, Estimate, Finding, Learned, Policy, Report, Simulation, Solution, Tables

PolicyLike = Path | Policy | Callable[[NDArray[np.int64]], ArrayLike]


class _Answer(NamedTuple):
    json: dict[str, Any]
    text: str
    tables: Tables
    policy: Policy | None

    def estimate(self, key: str) -> Estimate:
        return _estimate(self.json.get(key))


def _estimate(fields: Mapping[str, Any] | None) -> Estimate:
    return Estimate(fields["value"], fields["lower"], fields["upper"]) if fields else Estimate()


def _words(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return ["yes" if value else "no"]
    if isinstance(value, Mapping):
        return ["; ".join(assignments(value))]
    if isinstance(value, os.PathLike):
        return [str(os.fspath(value))]
    if not isinstance(value, list | tuple | np.ndarray):
        return [str(value)]
    words = [word for item in value for word in _words(name, item)]
    return [",".join(words)] if name == "box" else words


def _run(
    command: str,
    subject: Model | Path | Adapter,
    options: Mapping[str, Any],
    policy: PolicyLike | None = None,
    tables: bool = False,
) -> _Answer:
    for name in {"sweep", "seeds"} & options.keys():
        raise TypeError(f"{name} is for the command line; in Python, write a loop")
    if options.get("set") and command != "verify":
        raise TypeError("give parameters to foster.load")
    given = None
    if isinstance(policy, Policy) and not policy._core.has_file and isinstance(subject, Model):
        learned, masks = policy, subject.action_masks
        policy = lambda batch: learned(batch, masks(batch))  # noqa: E731
    if callable(policy):
        given = policy._core if isinstance(policy, Policy) else policy
        policy = "from Python"
    words = {
        "--" + name.replace("_", "-"): texts
        for name, value in {"policy": policy, **options}.items()
        if value is not None and (texts := _words(name, value))
    }
    line, text, notes, arrays, found = _core.run(
        command,
        "" if isinstance(subject, Model | Adapter) else os.fspath(subject),
        subject._core if isinstance(subject, Model) else None,
        words,
        given,
        subject if isinstance(subject, Adapter) else None,
        tables,
    )
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return _Answer(json.loads(line), text, arrays, None if found is None else Policy(found))


def _solution(command: str, model: Model, policy: PolicyLike | None, tables: bool, options: dict[str, Any]) -> Solution:
    answer = _run(command, model, options, policy, tables)
    fields = answer.json
    return Solution(
        fields,
        answer.text,
        status=fields["status"],
        converged=fields["converged"],
        cost=answer.estimate("cost"),
        growth=answer.estimate("growth"),
        at=[_estimate(value) for value in fields["at"]],
        measures={text: _estimate(mean) for text, mean in fields["measures"].items()},
        relaxation=fields.get("relaxation"),
        states=fields["states"],
        seconds=fields["seconds"],
        policy=answer.policy,
        _find_tables=lambda: (
            answer.tables
            or _run(command, model, {**options, "out": None, "slice": None, "measure": None}, policy, True).tables
        ),
    )


def solve(model: Model | Path, *, tables: bool = False, **options: Any) -> Solution:
    """The optimal cost and policy.

    Options include `tol`, `at` (states, such as `[{"q": [40, 20]}]`), `measure` (expressions), `box`, `threshold`,
    `max_seconds` and `out`. With `tables` the box is at once made large enough for the result's tables.
    """
    return _solution("solve", as_model(model), None, tables, options)


def evaluate(
    model: Model | Path, policy: PolicyLike | None = None, *, tables: bool = False, **options: Any
) -> Solution:
    """A policy's cost, with the options of `solve`.

    The policy is a name, a file, a `Policy`, or a function from an (n, inputs) array of observations to an (n, actions)
    array of probabilities. Nothing is known of a function beyond the box, so its cost is at best `estimated`.
    """
    return _solution("evaluate", as_model(model), policy, tables, options)


def drift(model: Model | Path, policy: PolicyLike | None = None, **options: Any) -> Drift:
    """Constants for drift <= -epsilon |x|_1 + constant, or a witness against. `lyapunov` gives another function."""
    fields, text, _, _ = _run("drift", as_model(model), options, policy)
    return Drift(fields, text, fields["status"], fields["epsilon"], fields["constant"], fields["witness"])


def simulate(model: Model | Path, policy: PolicyLike | None = None, **options: Any) -> Simulation:
    """A policy's cost and its growth, from one trajectory. Options include `steps` and `seed`."""
    answer = _run("simulate", as_model(model), options, policy)
    fields = answer.json
    cost, growth = answer.estimate("cost"), answer.estimate("growth")
    return Simulation(fields, answer.text, cost, growth, fields["online"], fields["steps"], fields["seconds"])


def learn(
    subject: Model | Path | gymnasium.Env[Any, Any],
    method: str = "auto",
    *,
    seed: int = 1,
    state_size: int | None = None,
    **options: Any,
) -> Learned:
    """Learns by `auto`, `npg`, `ppo` or `stop`, on a model or on a Gymnasium environment with discrete actions.

    An environment may have `action_masks()`, and `info["elapsed"]` for the length of a step. If only the first entries
    of its observation are state, and the rest are drawn afresh in each step, give their number as `state_size`.
    """
    world = Adapter(subject, seed, state_size) if isinstance(subject, gymnasium.Env) else as_model(subject)
    answer = _run("learn", world, {**options, "method": method, "seed": seed})
    assert answer.policy is not None
    fields = answer.json
    return Learned(
        fields,
        answer.text,
        cost=answer.estimate("cost"),
        growth=answer.estimate("growth"),
        online=fields.get("online", []),
        steps=fields["steps"],
        seconds=fields["seconds"],
        regret=fields.get("regret"),
        policy=answer.policy,
    )


def check(path: Path, **options: Any) -> Check:
    """Checks a certificate again, from its file alone."""
    fields, text, _, _ = _run("check", path, options)
    return Check(fields, text, fields["valid"])


def verify(
    subject: Model | Path = "",
    *,
    claims: Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    full: bool = False,
    merge: bool = False,
    **options: Any,
) -> Report:
    """Judges claims on a model or a study, by default the quick one, and writes the report in `out`.

    `settings` go to the claims, as in `{"steps": 1e6}`.
    """
    if {"set", "claim"} & options.keys():
        raise TypeError("give parameters to foster.load, and use `claims` and `settings` for the rest")
    for_claims = ["claim." + setting for setting in assignments(settings or {})]
    options |= {"claim": claims, "set": for_claims, "full": full or None, "merge": merge or None}
    fields, text, _, _ = _run("verify", subject, options)
    findings = [Finding(c["id"], c["model"], c["verdict"], c["summary"]) for c in fields.get("claims", [])]
    return Report(fields, text, findings)


def export(model: Model | Path, format: str, **options: Any) -> str:
    """The text of the finite or truncated model as `drn`, `prism` or `mtx`. `box` fixes the truncation."""
    text = _run("export", as_model(model), {**options, "format": format}).text
    return pathlib.Path(options["out"], f"model.{format}").read_text("utf-8") if options.get("out") else text
