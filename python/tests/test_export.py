"""Reads each format back, and solves it by a method that shares nothing with foster."""

import io
import re
from pathlib import Path

import foster
import numpy as np
import pytest
import scipy.io
import scipy.optimize
import scipy.sparse

SAMPLE = Path(__file__).parents[2] / "tests/data/formats/model-1.toml"


def as_arrays(choices, states):
    """From a list of (state, cost, {next state: probability})."""
    transitions = scipy.sparse.lil_array((len(choices), states))
    for row, (_, _, successors) in enumerate(choices):
        for state, probability in successors.items():
            transitions[row, state] = probability
    return transitions.tocsr(), np.array([choice[1] for choice in choices]), np.array([choice[0] for choice in choices])


def read_mtx(text):
    matrix = scipy.io.mmread(io.StringIO(text), spmatrix=False).tocsr()
    costs, owners, _ = matrix[:, -3:].toarray().T
    return matrix[:, :-3], costs, owners.astype(int) - 1


def read_drn(text):
    header, body = text.split("@model\n")
    assert re.search(r"^@type: MDP\n@parameters\n\n@reward_models\ncost\n", header, re.M)
    choices, state = [], -1
    for line in body.splitlines():
        if match := re.fullmatch(r"state (\d+) \[0\]( init)?", line):
            state += 1
            assert int(match[1]) == state
        elif match := re.fullmatch(r"\taction \w+ \[(\S+)\]", line):
            choices.append((state, float(match[1]), {}))
        elif not line.startswith("//"):
            target, probability = line.split(" : ")
            choices[-1][2][int(target)] = float(probability)
    assert f"@nr_states\n{state + 1}\n@nr_choices\n{len(choices)}\n" in header and body.count(" init") == 1
    return as_arrays(choices, state + 1)


def read_prism(text):
    shape = r"\s*mdp\s+module \w+\s+s : \[0\.\.(\d+)\] init \d+;(.*)endmodule\s+rewards \"cost\"(.*)endrewards\s*"
    last, commands, rewards = re.fullmatch(shape, re.sub(r"//.*", "", text), re.S).groups()
    costs = {(label, state): float(cost) for label, state, cost in re.findall(r"\[(\w+)\] s=(\d+) : (\S+);", rewards)}
    choices = [
        (int(state), costs[label, state], {int(to): float(p) for p, to in re.findall(r"(\S+):\(s'=(\d+)\)", updates)})
        for label, state, updates in re.findall(r"\[(\w+)\] s=(\d+) -> ([^;]+);", commands)
    ]
    return as_arrays(choices, int(last) + 1)


def least_average_cost(transitions, costs, owners):
    """The linear program over the long-run shares of the choices."""
    np.testing.assert_allclose(transitions.sum(axis=1), 1, atol=1e-12)
    leaving = scipy.sparse.csr_array((np.ones(len(owners)), (np.arange(len(owners)), owners)), transitions.shape)
    balance = scipy.sparse.vstack([(leaving - transitions).T, np.ones((1, len(owners)))])
    return scipy.optimize.linprog(costs, A_eq=balance, b_eq=np.eye(balance.shape[0])[-1]).fun


@pytest.mark.parametrize(("format", "read"), [("mtx", read_mtx), ("drn", read_drn), ("prism", read_prism)])
@pytest.mark.parametrize(
    ("model", "box"), [("abandonment", None), (SAMPLE, None), ("two-queue", [6, 4]), ("gridworld", 3), ("cloud-dag", 3)]
)
def test_the_cost_survives(format, read, model, box):
    answer = foster.solve(model, box=box)
    expected = answer.json["truncated_cost"] if box else answer.cost.value
    text = foster.export(model, format, box=box)
    assert least_average_cost(*read(text)) == pytest.approx(expected, rel=2e-4)
    assert ("nothing is truncated" if model == SAMPLE else "Truncated to") in text
