from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

version: str

class InputError(ValueError): ...
class OutOfBudget(RuntimeError): ...

class Model:
    source: tuple[str, str, list[str]]
    title: str
    continuous: bool
    state: list[tuple[str, int, int]]
    observations: list[tuple[str, int, int]]
    decisions: list[tuple[str, int, int]]
    x: list[int]
    def __init__(self, name: str, text: str, settings: list[str], /) -> None: ...
    @staticmethod
    def load(path_or_name: str, settings: list[str], /) -> Model: ...
    def action_masks(self, observations: ArrayLike, /) -> NDArray[np.bool_]: ...

class Policy:
    has_file: bool
    def probabilities(self, observations: ArrayLike, masks: ArrayLike | None, /) -> NDArray[np.float64]: ...
    def save(self, path: str, /) -> None: ...

class Stepper:
    def __init__(self, model: Model, seed: int, /) -> None: ...
    def observation(self) -> NDArray[np.int64]: ...
    def mask(self) -> NDArray[np.bool_]: ...
    def step(self, action: Any, /) -> tuple[NDArray[np.int64], float, bool, bool, dict[str, Any]]: ...

def run(
    command: str,
    subject: str,
    model: Model | None,
    options: dict[str, list[str]],
    policy: object,
    adapter: object,
    tables: bool,
    /,
) -> tuple[str, str, list[str], dict[str, tuple[list[str], NDArray[np.float64]]], Policy | None]: ...
