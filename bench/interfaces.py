"""Times each feature through the command line, inside C++, and from Python. Prints JSON that holds the Markdown."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import foster
import numpy as np
from numpy.typing import NDArray

PROGRAM, BRIEF = sys.argv[1], "--brief" in sys.argv
CASES: list[tuple[str, str, dict[str, Any]]] = [
    ("solve", "polling", {}),
    ("solve", "criss-cross-finite", {}),
    ("evaluate", "mm1", {"measure": "x >= 150"}),
    ("evaluate", "n-model", {"policy": "threshold", "measure": "x[1] >= 50"}),
    ("drift", "two-queue", {"policy": "maxweight"}),
    ("drift", "switch", {"policy": "maxweight"}),
    ("simulate", "mm1", {"steps": 1e5}),
    ("simulate", "ten-queue", {"policy": "greedy", "steps": 3e6}),
    ("learn", "polling", {"method": "auto", "steps": 1e5}),
    ("learn", "n-model", {"method": "auto", "steps": 2e6}),
    ("export", "polling", {"format": "mtx"}),
    ("export", "criss-cross", {"format": "drn", "box": 50}),
]


class PlainTwoQueue:
    """The two-queue model in NumPy."""

    def __init__(self) -> None:
        self.random = np.random.default_rng(1)
        self.arrival, self.service, self.link = np.array([0.2, 0.1]), np.array([0.3, 0.8]), np.array([0.7, 0.5])
        self.queues, self.up = np.zeros(2, dtype=np.int64), np.ones(2, dtype=bool)

    def step(self, action: int) -> tuple[NDArray[np.int64], float, bool, bool, dict[str, Any]]:
        reward = -float(self.queues.sum())
        draws = self.random.random(5)
        if self.up[action] and self.queues[action] > 0 and draws[0] < self.service[action]:
            self.queues[action] -= 1
        self.queues += draws[1:3] < self.arrival
        self.up = draws[3:] < self.link
        return np.concatenate((self.queues, self.up)), reward, False, False, {}


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def row(command: str, model: str, options: dict[str, Any]) -> str:
    """The least of a few runs of each kind, taken in turn."""
    words = [f"--{name}={value}" for name, value in options.items()]
    run = partial(subprocess.run, [PROGRAM, command, model, *words, "--json"], capture_output=True, check=True)
    times = []
    for _ in range(1 if BRIEF else 3):
        whole, process = timed(run)
        python, _ = timed(partial(getattr(foster, command), model, **options))
        times.append((json.loads(process.stdout)["seconds"], whole, python))
    inside, whole, python = 1000 * np.min(times, axis=0)
    name = " ".join([command, model, *words])
    return f"| `{name}` | {inside:.1f} | {whole:.1f} | {python:.1f} | {python / inside:.2f} |\n"


def step_time(step: Callable[[int], Any]) -> float:
    steps = 100 if BRIEF else 50_000

    def walk() -> None:
        for k in range(steps):
            step(k & 1)

    return min(timed(walk)[0] for _ in range(5)) / steps * 1e6


text = "| Feature | C++ | Command line | Python | Python over C++ |\n|---|--:|--:|--:|--:|\n"
text += "".join(row(*case) for case in (CASES[:1] if BRIEF else CASES))
own, plain = step_time(foster.Env("two-queue").step), step_time(PlainTwoQueue().step)
text += f"\n`Env.step` on `two-queue` takes {own:.2f} microseconds, and plain NumPy {plain / own:.1f} times as long.\n"
print(json.dumps({"markdown": text}))
