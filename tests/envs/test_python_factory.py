import gymnasium as gym
import numpy as np
import pytest

import rlrun
from rlrun.config.compose import Composer
from rlrun.envs.python_factory import register_factory
from rlrun.envs.single_env import make_single_env
from tests.envs.envs import Cue
from tests.helpers import get_small_overrides, parametrize_values, read_column


def create_factory(reward):
    return lambda: Cue(length=1, reward=reward)


@pytest.mark.unit
def test_a_factorys_id_depends_on_its_captured_values():
    first, same, other = (register_factory(create_factory(x)) for x in (1, 1, 2))
    assert first == same != other


@pytest.mark.parametrize("algo", parametrize_values(["dqn", "apex"], ["dqn"]))
def test_a_factory_builds_the_envs(algo):
    keys = ["env=gym", f"env.id={register_factory(create_factory(7))}"]
    keys += ["algo.actors=1"] * (algo == "apex")
    run = rlrun.train(*get_small_overrides(algo, 40), *keys)
    assert set(read_column(run.path, "return")) == {0, 7}


def test_a_missing_or_wrong_factory_is_refused():
    with pytest.raises(rlrun.InputError, match="returns a new Gymnasium env"):
        register_factory(Cue())
    with pytest.raises(rlrun.InputError, match="returned int"):
        rlrun.train("env=gym", f"env.id={register_factory(lambda: 3)}")
    with pytest.raises(rlrun.InputError, match="env=FACTORY"):
        rlrun.train("env=gym", "env.id=factory/lambda_0")


@pytest.mark.parametrize(
    ("keys", "shape"),
    [
        ("env=cartpole", (4,)),
        ("env=cartpole env.stack=3", (3, 4)),
        ("env=pong env.stack=1 env.frame_size=42", (1, 42, 42)),
    ],
)
def test_a_single_env_has_the_runs_preprocessing(keys, shape):
    config = Composer().compose_job([*keys.split(), "env.max_steps=2"]).config
    env = make_single_env(config.env)
    assert isinstance(env, gym.Env)
    assert np.shape(env.reset(seed=0)[0]) == env.observation_space.shape == shape
    assert [env.step(0)[3] for _ in range(2)] == [False, True]
