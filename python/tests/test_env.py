import foster
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["two-queue", "gridworld", "switch", "cloud-dag", "mm1"])
def test_passes_gymnasiums_checker(name):
    check_env(foster.Env(name), skip_render_check=True)


def test_rewards_over_time_average_to_minus_the_cost():
    env = foster.Env(foster.load("mm1", arrival=0.5))
    env.reset(seed=1)
    steps = [env.step(0) for _ in range(100_000)]
    assert -sum(step[1] for step in steps) / sum(step[4]["elapsed"] for step in steps) == pytest.approx(1, rel=0.05)


def test_an_action_that_is_not_allowed_is_replaced_and_reported():
    env = foster.Env("switch")
    observation, _ = env.reset(seed=1)
    assert (
        env.action_masks().tolist() == env.model.action_masks([observation])[0].tolist() == [False, True, True, False]
    )
    assert env.step(0)[4] == {"replaced_by": 1}
    assert env.step(np.int64(2))[4] == {}
    with pytest.raises(ValueError, match="0 to 3"):
        env.step(4)


class Queues(gymnasium.Env):
    """Two queues, of which the second is served faster. Action 0 idles, and is allowed only when both are empty."""

    observation_space = gymnasium.spaces.Box(0, np.inf, (2,), np.float64)
    action_space = gymnasium.spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.queues = np.zeros(2)
        return self.queues.copy(), {}

    def action_masks(self):
        return [not self.queues.any(), True, True]

    def step(self, action):
        assert self.action_masks()[action]
        cost = self.queues.sum()
        if action > 0 and self.queues[action - 1] > 0 and self.np_random.random() < [0.4, 0.9][action - 1]:
            self.queues[action - 1] -= 1
        self.queues += self.np_random.random(2) < 0.2
        return self.queues.copy(), -cost, False, False, {}


def test_auto_finds_the_priority_rule_of_a_users_environment():
    learned = foster.learn(Queues(), steps=5e4)
    assert learned.cost.value is None and learned.online[-1] < 3
    assert learned.policy([[2, 1], [2, 0]], masks=[[0, 1, 1]] * 2).tolist() == [[0, 0, 1], [0, 1, 0]]
    with pytest.raises(ValueError, match="no file"):
        learned.policy.save("policy.json")


def test_stop_runs_on_an_environment_whose_episodes_end():
    learned = foster.learn(gymnasium.wrappers.TimeLimit(Queues(), 50), "stop", steps=2048, anneal=False)
    assert learned.steps == 2048
    assert learned.policy([[1, 1]]).sum() == pytest.approx(1)


def test_what_is_learned_on_a_models_environment_is_graded_on_the_model():
    model = foster.load("two-queue", link=[0.95, 0.5])
    learned = foster.learn(foster.Env(model), steps=1e5)
    assert foster.evaluate(model, learned.policy).cost.value == pytest.approx(3.52405, rel=0.02)
