"""Gymnasium in both directions: a model as an environment, and an environment for foster's learners."""

import math
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from foster import _core
from foster._model import Model, Path, as_model


class Env(gymnasium.Env[NDArray[np.int64], Any]):
    """A model's trajectory, which never ends. The reward is minus the cost.

    An observation is the state, and then what is observed afresh. An action that is not allowed is replaced by the
    first that is, and `info["replaced_by"]` says so. In continuous time a step is a jump, and `info["elapsed"]` is the
    mean time until it: the objective is then the total cost over the total time.
    """

    def __init__(self, model: Model | Path) -> None:
        self.model = as_model(model)
        _, least, most = zip(*self.model._core.state, *self.model._core.observations, strict=True)
        self.observation_space = gymnasium.spaces.Box(np.array(least), np.array(most), dtype=np.int64)
        self.action_space = gymnasium.spaces.Discrete(len(self.model.actions))
        self._start()

    def _start(self) -> None:
        self._stepper = _core.Stepper(self.model._core, int(self.np_random.integers(2**63)))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int64], dict[str, Any]]:
        """Returns to the model's start state."""
        super().reset(seed=seed)
        self._start()
        return self._stepper.observation(), {}

    def step(self, action: Any) -> tuple[NDArray[np.int64], float, bool, bool, dict[str, Any]]:
        """Takes a slot, or a jump."""
        return self._stepper.step(action)

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are allowed now."""
        return self._stepper.mask()

    def __repr__(self) -> str:
        return f"<foster.Env {self.model._core.title}>"


class Adapter:
    """What the learners read of a Gymnasium environment. One whose episode ends is reset."""

    def __init__(self, env: gymnasium.Env[Any, Any], seed: int, state_size: int | None) -> None:
        if not isinstance(env.action_space, gymnasium.spaces.Discrete):
            raise _core.InputError(f"the action space must be Discrete, not {env.action_space}")
        self._env = env
        self._first_action = int(env.action_space.start)
        self._mask = env.get_wrapper_attr("action_masks") if env.has_wrapper_attr("action_masks") else None
        self.actions = int(env.action_space.n)
        self.allowed = np.ones(self.actions, dtype=bool)
        self._look(env.reset(seed=seed)[0])
        self.inputs = self.observation.size
        self.state_inputs = self.inputs if state_size is None else state_size
        self.x = list(range(self.state_inputs))
        own = env.unwrapped
        if state_size is None and isinstance(own, Env) and env.observation_space == own.observation_space:
            self.state_inputs, self.x = len(own.model._core.state), own.model._core.x
        if not 0 < self.state_inputs <= self.inputs:
            raise _core.InputError(f"state_size must be from 1 to {self.inputs}, not {state_size}")

    def _look(self, observation: Any) -> None:
        self.observation = np.asarray(observation, dtype=np.float64)
        if self._mask is not None:
            self.allowed = np.asarray(self._mask(), dtype=bool)

    def step(self, action: int) -> tuple[float, float, bool]:
        observation, reward, terminated, truncated, info = self._env.step(self._first_action + action)
        cost, elapsed, ended = -float(reward), float(info.get("elapsed", 1)), bool(terminated or truncated)
        if not (math.isfinite(cost) and 0 < elapsed < math.inf):
            raise _core.InputError(f"the environment gave the reward {reward}, in the time {elapsed}")
        self._look(self._env.reset()[0] if ended else observation)
        return cost, elapsed, ended
