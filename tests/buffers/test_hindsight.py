"""`buffer=her`, on an env whose observations tell which episode and step they are from."""

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import spaces

import rlrun
from rlrun.buffers.episode_index import EpisodeIndex
from tests.helpers import (
    OFF_POLICY,
    assert_refused,
    assert_same_run,
    get_small_overrides,
    parametrize_values,
)
from tests.probes import EitherActions, register_env

GAMMA = 0.9


@register_env
class GoalCounter(EitherActions):
    """A goal is (episode id, episode length, step). The real one is never achieved."""

    observation_space = spaces.Dict(
        dict.fromkeys(["achieved_goal", "desired_goal"], spaces.Box(-1, 9, (3,), np.float32))
    )

    def reset_state(self):
        self.episode_id, self.length = self.np_random.random(), self.np_random.integers(1, 7)

    def get_observation(self):
        achieved = np.array([self.episode_id, self.length, self.step_count], np.float32)
        return {"achieved_goal": achieved, "desired_goal": np.full(3, -1, np.float32)}

    def compute_step(self, action):
        """Episodes of an even length terminate, and the others are truncated."""
        is_last = self.step_count == self.length
        reward = self.compute_reward(*self.get_observation().values(), {})
        return reward, is_last and self.length % 2 == 0, is_last and self.length % 2 == 1

    def compute_reward(self, achieved_goal, desired_goal, info):
        return achieved_goal[..., 2] - 10 * desired_goal[..., 2]


@register_env
class TerminatingGoalCounter(GoalCounter):
    def compute_terminated(self, achieved_goal, desired_goal, info):
        return np.array_equal(achieved_goal, desired_goal)  # not vectorized


@register_env
class InfoGoalCounter(GoalCounter):
    def compute_reward(self, achieved_goal, desired_goal, info):
        return info["energy"]


def get_overrides(name="GoalCounter", algo="dqn", steps=120):
    keys = [*get_small_overrides(algo, steps), "buffer=her", f"env.id={__name__}:{name}"]
    return [*keys, "buffer.capacity=64", f"env.kwargs.continuous={algo == 'sac'}"]


@pytest.fixture
def sample_batch(monkeypatch, train_and_get_trainer):
    """Train, and return the arrays of all the sampled batches."""

    def train(*overrides):
        batches = []

        def record_batch(agent, batch):
            batches.append(batch)
            return rlrun.nets.updater.Loss(torch.zeros(()), {})

        monkeypatch.setattr("rlrun.algos.q_learning.QAgent.update", record_batch)
        train_and_get_trainer(*overrides, "algo.reward_unit=1")
        rows = [(*x.obs, *x.next_obs, x.reward, x.discount) for x in batches]
        return [torch.cat(column).numpy() for column in zip(*rows, strict=True)]

    return train


@pytest.mark.parametrize("strategy", ["future", "final", "episode"])
def test_goals_come_from_the_same_episode_and_rewards_from_the_env(sample_batch, strategy):
    batch = sample_batch(*get_overrides(steps=240), f"buffer.goal_strategy={strategy}")
    achieved, desired, next_achieved, next_desired, reward, discount = batch
    assert np.array_equal(desired, next_desired)
    assert np.array_equal(next_achieved, achieved + np.array([0, 0, 1], np.float32))
    assert np.array_equal(reward, GoalCounter().compute_reward(next_achieved, desired, {}))
    length, step = next_achieved[:, 1:].T
    assert np.array_equal(discount == 0, (step == length) & (length % 2 == 0))

    is_relabelled = desired[:, 0] >= 0
    assert is_relabelled.mean() == pytest.approx(0.8, abs=0.04)
    assert np.array_equal(desired[is_relabelled, :2], achieved[is_relabelled, :2])
    offsets = set((desired[:, 2] - step)[is_relabelled].tolist())
    assert offsets == set(range(-5 if strategy == "episode" else 0, 6))
    # Only an episode that is still running has a final goal before its last step.
    assert ((desired[:, 2] == length)[is_relabelled].mean() > 0.8) == (strategy == "final")


def test_a_return_ends_where_compute_terminated_says(sample_batch):
    keys = ["algo.n_step=3", "buffer.relabel_fraction=1", "env.stack=2"]
    achieved, desired, *_, reward, discount = sample_batch(
        *get_overrides("TerminatingGoalCounter"), *keys
    )
    assert np.array_equal(desired[:, 0], desired[:, 1])
    step, goal_step = achieved[:, -1, 2].astype(int), desired[:, -1, 2].astype(int)
    expected = [
        sum(GAMMA**k * (t + 1 + k - 10 * goal) for k in range(min(3, goal - t)))
        for t, goal in zip(step, goal_step, strict=True)
    ]
    np.testing.assert_allclose(reward, expected, rtol=1e-5)
    np.testing.assert_allclose(discount, np.where(goal_step - step > 3, GAMMA**3, 0), rtol=1e-5)


def test_no_goal_is_taken_across_lost_rows(train_and_get_trainer):
    storage = train_and_get_trainer(*get_overrides(steps=40)).agent.replay.storage
    storage.fields["done"][:] = False
    index = EpisodeIndex(storage)
    index.index_new_rows([(4, 6)])
    before, after = index.count_neighbors(np.array([1, 7]) * storage.row_width)
    assert (before.tolist(), after.tolist()) == ([1, 1], [1, 1])


@pytest.mark.parametrize("algo", parametrize_values(OFF_POLICY, ["dqn"]))
def test_a_run_resumes_exactly(run_until_step, algo):
    keys = [*get_overrides(algo=algo, steps=200), "buffer.goal_strategy=episode"]
    keys += ["train.checkpoint_every=44"]
    whole = rlrun.train(*keys)
    run_until_step(150, rlrun.train, *keys, "hydra.run.dir=cut", crash=True)
    assert_same_run(whole.path, rlrun.resume("cut").path)


@pytest.mark.thorough
def test_workers_give_the_same_run():
    keys = get_overrides("TerminatingGoalCounter")
    runs = [rlrun.train(*keys, f"env.backend={name}").path for name in ("sync", "subprocess")]
    assert_same_run(*runs)


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_rewards_that_compute_reward_does_not_give_are_reported(caplog, is_wrapped):
    wrapper = f"{{_target_:{gym.wrappers.__name__}.ClipReward,max_reward:0}}"
    rlrun.train(*get_overrides(steps=60), f"env.wrappers=[{wrapper * is_wrapped}]")
    assert ("compute_reward gives" in caplog.text) == is_wrapped


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        (["buffer=her"], "achieved_goal desired_goal"),
        (get_overrides("InfoGoalCounter"), "compute_reward empty info KeyError"),
        (["buffer.goal_strategy=final"], "needs buffer=her"),
    ],
)
def test_an_env_without_usable_goals_is_refused(cli, overrides, words):
    assert_refused(cli(*overrides), words)
