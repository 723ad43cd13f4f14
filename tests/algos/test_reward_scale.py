"""Default settings learn at any scale and sign of reward, and report values in the env's units."""

import numpy as np
import pytest
import torch

import rlrun
from rlrun.algos.return_range import ReturnRange
from rlrun.algos.reward_scaling import RewardScaler
from rlrun.compilation.executor import Executor
from rlrun.config.compose import Composer
from rlrun.nets.reward_unit import RewardUnit
from tests.compilation.emulated_cuda import emulate_cuda
from tests.envs.envs import get_env_overrides
from tests.helpers import (
    assert_same_run,
    get_small_overrides,
    parametrize_pairs,
    read_column,
)

OBSERVATIONS = np.array([[40.0], [70.0]])
PAYOUTS = {
    "large": [300, 400, 500, 1000],
    "tiny_negative": [-3e-6, -1e-6, -2e-6],
    "huge_mixed": [-2e6, 1e6, 3e6],
}


def get_overrides(algo, steps):
    keys = get_small_overrides(algo, steps)
    return [key for key in keys if not key.startswith("algo.v_m")]


@pytest.mark.parametrize(
    ("algo", "payout"), parametrize_pairs(["c51", "rainbow"], PAYOUTS, ["c51"])
)
def test_the_default_support_fits_the_returns(algo, payout):
    rewards = PAYOUTS[payout]
    keys = [*get_env_overrides("Payout", rewards=rewards), "algo.learning_starts=400"]
    run = rlrun.train(*get_overrides(algo, 900), *keys)
    assert run.final_score == pytest.approx(max(rewards))
    best_values = rlrun.load(run.path).values(OBSERVATIONS)["q"].max(1)
    assert best_values == pytest.approx(max(rewards), rel=0.1)


@pytest.mark.parametrize(("key", "index", "expected"), [("v_min", 0, 7), ("v_max", -1, 2000)])
def test_one_end_of_the_support_can_be_fixed(key, index, expected):
    env = get_env_overrides("Payout", rewards=PAYOUTS["large"])
    run = rlrun.train(*get_overrides("c51", 40), *env, f"algo.{key}={expected}")
    support = rlrun.load(run.path).model.support
    assert support[index] == expected
    assert support[0] < 300 < 1000 < support[-1]


def test_an_initial_model_keeps_its_support():
    keys = get_overrides("c51", 40)
    source = rlrun.train(*keys, *get_env_overrides("Payout", rewards=[-50, 90]))
    env = get_env_overrides("Payout", rewards=[1, 2])
    run = rlrun.train(*keys, *env, f"train.init_from={source.path}")
    assert torch.equal(rlrun.load(run.path).model.support, rlrun.load(source.path).model.support)


@pytest.mark.parametrize("algo", ["c51", "rainbow"])
def test_atari_keeps_a_fixed_support(algo):
    settings = Composer().compose_job([f"algo={algo}", "env=breakout"]).config.to_dict()["algo"]
    assert (settings["v_min"], settings["v_max"]) == (-10, 10)


@pytest.mark.parametrize(
    ("rewards", "expected"),
    [
        ([0, 0], 1),
        ([-1, 100], 1),
        ([0, 100], 128),
        ([300, 2000], 2048),
        ([64, 64, 1e9], 1024),
        ([0, 0.01], 2**-7),
    ],
)
def test_only_unusual_rewards_are_rescaled(rewards, expected):
    run = rlrun.train(*get_overrides("dqn", 48), *get_env_overrides("Payout", rewards=rewards))
    assert run.summary["reward_unit"] == expected


@pytest.mark.unit
@pytest.mark.parametrize(
    ("setting", "gamma", "reward_period", "episode_length", "expected"),
    [
        ("auto", 0.99, 1, 1000, 1),
        ("auto_return", 0.99, 1, 1000, 64),  # 3 x 100 / 4
        ("auto_return", 1.0, 1, 1000, 256),  # the horizon is limited to 256
        ("auto_return", 0.99, 1, 16, 8),
        ("auto_return", 0.99, 1, 2, 1),
        ("auto_return", 0.99, 3, 1000, 1),  # sparse rewards
    ],
)
def test_dense_rewards_are_scaled_by_their_horizon(
    setting, gamma, reward_period, episode_length, expected
):
    scaler = RewardScaler(RewardUnit(setting), gamma, Executor())
    for steps in np.arange(1, 801).reshape(-1, 8):
        scaler.observe_rewards(-3.0 * (steps % reward_period == 0), steps % episode_length == 0)
    scaler.update_unit()
    assert scaler.unit.value == expected


def test_rare_large_reward_does_not_rescale_the_others():
    overrides = [*get_env_overrides("RareBonus"), "network.normalize=true", "algo.loss=huber"]
    run = rlrun.train(*get_overrides("dqn", 1200), *overrides)
    assert max(read_column(run.path, "return")) >= 1000
    assert (run.summary["reward_unit"], run.final_score) == (1, 5)


def test_the_return_range_covers_every_suffix_and_stops_at_terminal_steps():
    return_range = ReturnRange(gamma=1.0, num_envs=1, low=np.inf, high=-np.inf)
    for reward, terminal in (-100, False), (60, False), (40, True), (70, False), (-5, True):
        return_range.add_rewards(np.array([reward]), np.array([terminal]))
    assert (return_range.low, return_range.high) == (-100, 100)


@pytest.mark.parametrize(
    ("algo", "reward"),
    [
        *parametrize_pairs(["dqn", "qr_dqn", "qdu", "pqn", "sac", "apex"], [1e6], ["sac", "qdu"]),
        *parametrize_pairs(["dqn", "qr_dqn", "pqn", "sac", "apex"], [1e-6], ["dqn", "pqn"]),
    ],
)
def test_values_are_learned_in_the_envs_units(algo, reward):
    keys = get_env_overrides("Cue", length=1, reward=reward, continuous=algo == "sac")
    keys += [f"algo.temperature={0.1 * reward}", "network.normalize=true"] * (algo == "sac")
    run = rlrun.train(*get_small_overrides(algo, 1200), *keys, "eval.episodes=8")
    assert run.final_score == pytest.approx(reward)
    values = rlrun.load(run.path).values(OBSERVATIONS)
    best_values = values["v"] if algo == "sac" else values["q"].max(1)
    assert best_values == pytest.approx(reward, rel=0.15)
    if algo != "sac":
        assert read_column(run.path, "max_q")[-1] == pytest.approx(reward, rel=0.15)


@pytest.mark.parametrize(
    ("algo", "mode"),
    [
        *parametrize_pairs(["dqn", "qdu", "pqn", "sac", "c51"], ["eager"], ["pqn"]),
        *parametrize_pairs(["dqn", "qdu", "pqn", "sac", "c51"], ["graphs"], ["dqn", "c51"]),
    ],
)
@pytest.mark.thorough
def test_a_growing_scale_resumes_exactly(run_until_step, monkeypatch, algo, mode):
    keys = [*get_overrides(algo, 200), *get_env_overrides("Growing", continuous=algo == "sac")]
    keys.append("device=cpu")
    if mode == "graphs":
        emulate_cuda(monkeypatch)
    expected = rlrun.train(*keys)
    if mode == "graphs":
        emulate_cuda(monkeypatch, capture_graphs=True)
    run_until_step(130, rlrun.train, *keys, "hydra.run.dir=run")
    assert_same_run(rlrun.resume("run").path, expected.path)


@pytest.mark.thorough
@pytest.mark.parametrize("algo", ["c51", "qdu"])
def test_a_compiled_loss_follows_a_growing_scale(algo):
    keys = [*get_overrides(algo, 100), *get_env_overrides("Growing"), "algo.optimizer.eps=1e-3"]
    eager, compiled = (rlrun.train(*keys, f"compile={x}") for x in (False, True))
    values = [rlrun.load(run.path).values(OBSERVATIONS)["q"] for run in (eager, compiled)]
    np.testing.assert_allclose(*values, rtol=1e-2)
