import json
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import foster
import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
PROGRAM = Path(sys.executable).parent / "foster"


@pytest.fixture(scope="module")
def light():
    return foster.load("two-queue", link=np.array([0.95, 0.5]))


def command_line(*words):
    return json.loads(subprocess.run([PROGRAM, *words, "--json"], capture_output=True, check=True).stdout)


def test_solve_gives_the_proved_cost_and_prints_like_the_command(light):
    best = foster.solve(light, at=[{"q": [4, 2]}])
    assert best.status == "certified"
    assert best.cost.lower <= 3.52405134 <= best.cost.upper
    assert best.at[0].value > 0
    assert "status" in repr(best) and "link=[0.95,0.5]" in repr(light)


def test_tables_are_arrays_that_match_the_closed_forms():
    table = foster.evaluate(foster.load("mm1", arrival=0.5)).state_table
    x = table["x"]
    assert x.dtype == np.int64 and len(x) > 10
    np.testing.assert_allclose(table["value"], x * (x + 1), rtol=2e-4)
    np.testing.assert_allclose(table["probability"], 0.5 ** (x + 1), rtol=1e-4)


def test_a_variable_may_be_named_like_a_column():
    model = foster.parse(
        "time = 'discrete'\ncost = 'q'\nstate.q = { min = 0, max = 1 }\nevent = [{ do = 'q = 1 - q' }]"
    )
    assert foster.solve(model).action_table.dtype.names == ("variable q", "probability", "q")


def test_a_tail_has_relative_precision():
    assert foster.evaluate("mm1", measure="x >= 150").measures["x >= 150"].value == pytest.approx(0.9**150, rel=1e-4)


def test_a_function_is_asked_in_batches_and_costs_what_the_same_rule_does():
    sizes = []

    def longest(observations):
        sizes.append(len(observations))
        return np.eye(2)[np.argmax(observations[:, :2] * observations[:, 2:], axis=1)]

    mine = foster.evaluate("two-queue", longest)
    assert mine.status == "estimated"
    assert mine.cost.value == pytest.approx(19.5618853, rel=2e-4)
    assert len(sizes) < 30 < np.mean(sizes)
    assert (
        foster.simulate("two-queue", longest, steps=1e4).online
        == foster.simulate("two-queue", "longest", steps=1e4).online
    )


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (lambda batch: np.zeros(len(batch)), "shape"),
        (lambda batch: np.ones((len(batch), 4)), "sum to 1"),
        (lambda batch: np.full((len(batch), 4), np.nan), "sum to 1"),
        (lambda batch: np.full((len(batch), 4), 0.25), "not allowed"),
        (lambda batch: "left", "array"),
    ],
)
def test_a_faulty_function_is_named(policy, cause):
    with pytest.raises(ValueError, match=cause):
        foster.evaluate("cellular", policy)


def test_a_functions_own_exception_passes_through(light):
    with pytest.raises(ZeroDivisionError):
        foster.evaluate(light, lambda batch: 1 / 0)


@pytest.mark.parametrize(
    "find",
    [
        foster.solve,
        lambda model: foster.learn(model, steps=5e4),
        lambda model: foster.learn(model, "npg", iterations=5),
    ],
)
def test_a_policy_costs_the_same_by_every_way(find, tmp_path):
    model = foster.load("abandonment")
    found = find(model)
    path = tmp_path / "policy.json"
    found.policy.save(path)
    costs = [
        foster.evaluate(model, policy).cost.value for policy in (found.policy, path, lambda batch: found.policy(batch))
    ]
    costs.append(command_line("evaluate", "abandonment", "--policy", path)["cost"]["value"])
    assert costs == pytest.approx([found.cost.value] * 4, rel=2e-4)


def test_drift_check_and_verify(light, tmp_path):
    assert foster.drift("two-queue", "maxweight", out=tmp_path).epsilon == pytest.approx(0.02, rel=1e-3)
    assert foster.check(tmp_path).valid
    report = foster.verify(light, claims=["npg.drift", "stop.bounded"], settings={"steps": 1e4}, out=tmp_path)
    assert [finding.verdict for finding in report.claims] == ["proved", "supported"]


def test_mistakes_are_ordinary_exceptions(light):
    with pytest.raises(ValueError, match="did you mean 'link'"):
        foster.load("two-queue", lnk=[1, 1])
    with pytest.raises(ValueError, match="did you mean '--max-seconds'"):
        foster.solve(light, max_second=1)
    with pytest.raises(ValueError, match=r"q\[1\] cannot be -1"):
        foster.solve(light).policy([[-1, 0, 1, 1]])
    assert foster.solve(light, max_seconds=1e-9).status == "inconclusive"


def test_a_model_can_be_pickled(light):
    assert repr(pickle.loads(pickle.dumps(light))) == repr(light)


def test_other_threads_run_during_long_work_and_ctrl_c_ends_it():
    def press():
        time.sleep(0.3)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press).start()
    with pytest.raises(KeyboardInterrupt):
        foster.simulate("mm1", steps=1e13)
    assert foster.solve("mm1").converged


def output_of(script):
    return subprocess.run(
        [sys.executable, ROOT / "examples" / script], capture_output=True, check=True, text=True
    ).stdout


def test_the_example_policy_is_as_far_from_optimal_as_the_reference_says():
    assert f"{19.5618853 / 19.3104034 - 1:.1%} more" in output_of("grade_policy.py")


def test_the_example_algorithm_goes_from_the_uniform_policy_toward_the_optimum():
    costs = [float(line.split()[3]) for line in output_of("own_algorithm.py").splitlines()]
    assert costs == sorted(costs, reverse=True)
    assert costs[0] == pytest.approx(4.47416444, abs=1e-5) and costs[-1] == pytest.approx(3.37908467, rel=0.02)


def test_the_tutorial(tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text()
    name, text = re.findall(r"```toml\n# (\S+)\n(.*?)```", page, re.S)[-1]
    (tmp_path / name).write_text(text)
    script, shown = re.search(r"```python\n(.*?)```\s+```text\n(.*?)```", page, re.S).groups()
    printed = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True, text=True)
    assert printed.stdout == shown


def test_a_keyword_that_does_not_apply_is_refused():
    with pytest.raises(ValueError, match="--policy"):
        foster.solve("two-queue", policy="maxweight")
    with pytest.raises(TypeError, match="load"):
        foster.verify("two-queue", set=["link=[1,1]"])


def test_export_gives_the_text_that_it_saves(tmp_path):
    assert foster.export("mm1", "mtx", box=5, out=tmp_path) == foster.export("mm1", "mtx", box=5)
