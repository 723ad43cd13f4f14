"""The fallback values that a feature or a tabular env brings."""

import pytest

import rlrun
from rlrun.config.compose import Composer
from rlrun.config.serialization import apply_overrides, read_config

TAXI_PPO = ["algo=ppo", "env.id=Taxi-v4"]
SHORT_RUN = ["train.steps=16", "eval.episodes=1", "eval.max_steps=1"]


def compose_config(*overrides):
    return Composer().compose_job(overrides).config


@pytest.mark.unit
@pytest.mark.parametrize(
    ("overrides", "n_step"),
    [
        ([], 10),
        (["buffer=her"], 1),
        (["buffer=her", "algo.n_step=4"], 4),
        (["buffer=her", "preset=rainbow_2018"], 3),
    ],
)
def test_a_feature_replaces_only_tuned_values(overrides, n_step):
    assert compose_config(*overrides).algo.n_step == n_step


@pytest.mark.unit
def test_tabular_defaults_yield_to_the_users_keys():
    config = compose_config(*TAXI_PPO, "algo.epochs=3", "env.num_envs=16", "train.episodes=5")
    assert config.tabular_defaults["algo.rollout"] * 16 == 4096
    assert not {"algo.epochs", "train.steps"} & set(config.tabular_defaults)
    assert "algo.rollout" not in apply_overrides(config, ["algo.rollout=8"]).tabular_defaults


@pytest.mark.unit
@pytest.mark.parametrize("override", ["seed=1", "network=mlp", "network.hidden=[8]"])
def test_dqn_is_a_table_unless_the_user_sets_the_network(override):
    values = compose_config("env.id=Taxi-v4", override).tabular_defaults
    expected = ([], 1e-2) if override == "seed=1" else (None, None)
    assert (values.get("network.hidden"), values.get("algo.lr")) == expected


@pytest.mark.unit
@pytest.mark.parametrize(
    "overrides", [["algo=qdu", "env=hazard"], ["preset=ppo_mujoco_2017", "env.id=Taxi-v4"]]
)
def test_tuned_envs_and_presets_have_no_tabular_defaults(overrides):
    assert "tabular_defaults" not in compose_config(*overrides).to_dict()


@pytest.mark.parametrize(("env_id", "n_step"), [("FrozenLake-v1", 1), ("CartPole-v1", 3)])
def test_a_run_saves_the_values_that_its_spaces_select(env_id, n_step):
    config = read_config(rlrun.train(f"env.id={env_id}", *SHORT_RUN).path)
    assert (config.algo.n_step, config.tabular_defaults) == (n_step, {})
