"""Trains Stable-Baselines3's PPO on a foster.Env, and grades the network exactly. It needs stable-baselines3."""

import sys
from typing import Any

import foster
import gymnasium
import numpy as np
import stable_baselines3
import torch
from numpy.typing import NDArray

steps = int(float(sys.argv[1])) if len(sys.argv) > 1 else 50_000
model = foster.load("two-queue", link=[0.95, 0.5])

# Discounted PPO wants episodes, and inputs and rewards of a modest size.
space = gymnasium.spaces.Box(0, np.inf, (len(model.observation_names),), np.float64)
episodes: gymnasium.Env[Any, Any] = gymnasium.wrappers.TimeLimit(foster.Env(model), 200)
scaled = gymnasium.wrappers.TransformReward(episodes, lambda reward: float(reward) / 100)
agent = stable_baselines3.PPO("MlpPolicy", gymnasium.wrappers.TransformObservation(scaled, np.log1p, space), seed=1)
agent.learn(steps)


def likeliest_action(observations: NDArray[np.int64]) -> NDArray[np.float64]:
    with torch.no_grad():
        actions, _ = agent.predict(np.log1p(observations), deterministic=True)
    probabilities: NDArray[np.float64] = np.eye(len(model.actions))[actions]
    return probabilities


print(foster.solve(model), foster.evaluate(model, likeliest_action, max_seconds=30), sep="\n\n")
