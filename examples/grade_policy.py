"""Grades a policy of your own against the proved optimum."""

import foster
import numpy as np
from numpy.typing import NDArray


def longest_connected_queue(observations: NDArray[np.int64]) -> NDArray[np.float64]:
    """Takes rows of q[1], q[2], up[1], up[2], and gives rows of the two actions' probabilities."""
    queues, links = observations[:, :2], observations[:, 2:]
    return np.eye(2)[np.argmax(queues * links, axis=1)]


model = foster.load("two-queue")
best = foster.solve(model)
mine = foster.evaluate(model, longest_connected_queue, measure=["q[1] + q[2] >= 100"])
print(best, mine, sep="\n\n")
assert best.cost.value and mine.cost.value
print(f"\nThis policy costs {mine.cost.value / best.cost.value - 1:.1%} more than the optimum.")
