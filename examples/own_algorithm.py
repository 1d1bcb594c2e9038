"""Plugs an algorithm of your own into the exact regret: here, policy iteration that moves a fixed share at a time."""

import foster
import numpy as np
from numpy.typing import NDArray

SHARE = 0.3
SIDE = 30  # the policy is a table up to this queue length, and uniform beyond

model = foster.load("abandonment")
table = np.full((SIDE + 1, SIDE + 1, 2), 0.5)


def policy(observations: NDArray[np.int64]) -> NDArray[np.float64]:
    first, second = np.minimum(observations, SIDE).T
    probabilities: NDArray[np.float64] = table[first, second]
    return probabilities


optimum = foster.solve(model, tol=1e-6).cost.value
regret = 0.0
for iteration in range(1, 11):
    exact = foster.evaluate(model, policy, tol=1e-6, tables=True)
    assert exact.cost.value and optimum
    regret += exact.cost.value - optimum
    print(f"iteration {iteration:2}  cost {exact.cost.value:.5f}  regret {regret:.4f}")

    rows = exact.action_table
    rows = rows[(rows["q[1]"] < SIDE) & (rows["q[2]"] < SIDE)]
    q = np.zeros_like(table)
    q[rows["q[1]"], rows["q[2]"], rows["serve"] - 1] = rows["q"]
    known = q[..., 0] != q[..., 1]
    table[known] += SHARE * (np.eye(2)[q[known].argmin(axis=1)] - table[known])
