"""Env factories whose variables or code change within one process, as in a notebook."""

import gymnasium as gym

import rlrun
from rlrun.envs.python_factory import register_factory
from tests.helpers import get_small_overrides


def test_rebound_variable_gives_a_warning(caplog):
    step_limit = 5

    def make_cartpole():
        return gym.make("CartPole-v1", max_episode_steps=step_limit)

    run = rlrun.train(*get_small_overrides("dqn", 80), env=make_cartpole)
    rlrun.evaluate(run)
    assert "has changed since" not in caplog.text
    step_limit = 6
    rlrun.evaluate(run)
    rlrun.make_env(run)
    rlrun.resume(run, "train.steps=88")
    assert caplog.text.count("has changed since") == 3


def test_id_follows_the_methods_of_a_class_in_main():
    def register_class(reward):
        namespace = {"__name__": "__main__"}
        exec(f"class Cell:\n def step(self): return {reward}", namespace)
        return register_factory(namespace["Cell"])

    assert register_class(1.0) == register_class(1.0) != register_class(2.0)
