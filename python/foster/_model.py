"""Models, from files, the catalogue or text."""

import itertools
import json
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from foster import _core

Path = str | os.PathLike[str]


class Model:
    """A Markov decision process. Make one with `load` or `parse`."""

    def __init__(self, core: _core.Model) -> None:
        self._core = core

    @property
    def continuous(self) -> bool:
        """Whether time is continuous, rather than in slots."""
        return self._core.continuous

    @property
    def observation_names(self) -> list[str]:
        """The columns of an observation: the state variables, and then those observed afresh in each slot."""
        return [name for name, _, _ in self._core.state + self._core.observations]

    @property
    def decision_names(self) -> list[str]:
        """The columns of `actions`."""
        return [name for name, _, _ in self._core.decisions]

    @property
    def actions(self) -> NDArray[np.int64]:
        """The decisions of each action, a row each, in the order in which actions are numbered."""
        ranges = (range(least, most + 1) for _, least, most in self._core.decisions)
        return np.array(list(itertools.product(*ranges)), dtype=np.int64)

    def action_masks(self, observations: ArrayLike) -> NDArray[np.bool_]:
        """Which actions each of a batch of observations allows."""
        return self._core.action_masks(observations)

    def __repr__(self) -> str:
        return f"<foster.Model {self._core.title}: {', '.join(self.observation_names)}; {len(self.actions)} actions>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_source, self._core.source


def _from_source(name: str, text: str, settings: list[str]) -> Model:
    return Model(_core.Model(name, text, settings))


def assignments(values: Mapping[str, Any]) -> list[str]:
    """Each as NAME=VALUE. For numbers, strings and lists of them, JSON is also TOML."""
    plain = {"default": lambda value: np.asarray(value).tolist(), "separators": (",", ":"), "ensure_ascii": False}
    encoder = json.JSONEncoder(**plain)  # type: ignore[arg-type]
    return [f"{name}={encoder.encode(value)}" for name, value in values.items()]


def load(model: Path, /, **parameters: Any) -> Model:
    """Reads a model file, or a model of the catalogue. Keywords replace its parameters."""
    return Model(_core.Model.load(os.fspath(model), assignments(parameters)))


def parse(text: str, /, **parameters: Any) -> Model:
    """Reads a model from its text. Keywords replace its parameters."""
    return _from_source("model", text, assignments(parameters))


def as_model(model: Model | Path) -> Model:
    return model if isinstance(model, Model) else load(model)
