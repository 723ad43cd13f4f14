"""Each algorithm finds values that can be computed analytically. Gamma is 0.9."""

import numpy as np
import pytest

import rlrun
from tests import probes
from tests.helpers import (
    ALGOS,
    OFF_POLICY,
    Q_ALGOS,
    get_probe_overrides,
    get_small_overrides,
    parametrize_pairs,
    parametrize_values,
    read_column,
)

SINGLE_STATE = np.ones((1, 1), np.float32)
BOTH_STATES = np.array([[0], [1]], np.float32)


def train_policy(*overrides):
    return rlrun.load(rlrun.train(*overrides).path, model="final")


def compute_state_values(policy, observations):
    values = policy.values(observations)
    return values["v"] if "v" in values else values["q"].max(1)


@pytest.mark.parametrize(
    ("algo", "both_flags"), parametrize_pairs(ALGOS, [False, True], ["dqn", "ppo"])
)
def test_only_termination_ends_a_return(algo, both_flags):
    overrides = [
        *get_small_overrides(algo, 2400),
        *get_probe_overrides("StayOrQuit", algo, both_flags=both_flags),
    ]
    # Otherwise the actor converges to action 1 before the critic has learned action 0.
    exploration = ["algo.normalize_advantage=none", "algo.entropy_coef=0.3"] * (algo == "ppo")
    annealing = ["algo.temperature=0.3", "algo.learn_temperature=true", "algo.target_entropy=-9"]
    exploration += annealing * (algo == "sac")
    policy = train_policy(*overrides, *exploration)
    assert (policy.act(SINGLE_STATE).item() > 0) == both_flags
    assert compute_state_values(policy, SINGLE_STATE) == pytest.approx(
        4 if both_flags else 10, abs=0.7
    )


@pytest.mark.thorough
def test_a_truncation_is_no_death():
    policy = train_policy(*get_small_overrides("qdu", 2400), *get_probe_overrides("StayOrQuit"))
    values = policy.values(SINGLE_STATE)
    assert values["d"][0] == pytest.approx([0, 1], abs=0.1)
    assert values["u"][0] == pytest.approx([10, 3], abs=0.5)


@pytest.mark.parametrize("algo", parametrize_values(ALGOS, ["c51", "pqn", "sac"]))
def test_a_time_limit_bootstraps_from_the_true_last_observation(algo):
    policy = train_policy(*get_small_overrides(algo, 3000), *get_probe_overrides("Doorway", algo))
    assert compute_state_values(policy, BOTH_STATES) == pytest.approx([9, 10], abs=0.7)


@pytest.mark.parametrize("algo", parametrize_values(ALGOS, ["dqn", "ppo"]))
def test_every_step_is_a_real_one(algo):
    probes.Steady.calls = 0
    overrides = [*get_small_overrides(algo, 2400), *get_probe_overrides("Steady", algo)]
    run = rlrun.train(*overrides, "env.backend=sync")  # `auto` would time another instance
    assert probes.Steady.calls == run.summary["steps"] + 4 * 3  # the final evaluation's too
    assert read_column(run.path, "length") == read_column(run.path, "return") == [3] * 800
    assert set(read_column(run.path, "env")) == {0, 1, 2, 3}
    assert compute_state_values(rlrun.load(run.path), SINGLE_STATE) == pytest.approx(10, abs=0.7)


@pytest.mark.parametrize(
    ("algo", "replay"),
    parametrize_pairs(OFF_POLICY, ["1 uniform", "3 uniform", "3 prioritized"], ["dqn"]),
)
def test_returns_stay_within_their_episode_as_replay_wraps(algo, replay):
    n, buffer = replay.split()
    keys = [f"algo.n_step={n}", f"buffer={buffer}", "buffer.capacity=50"]
    policy = train_policy(
        *get_small_overrides(algo, 2400), *get_probe_overrides("Alternating", algo), *keys
    )
    assert compute_state_values(policy, BOTH_STATES) == pytest.approx([0, 10], abs=0.7)


@pytest.mark.parametrize(
    ("beta", "expected"), [(1, 0.10), pytest.param(0, 0.25, marks=pytest.mark.thorough)]
)
@pytest.mark.thorough
def test_importance_weights_undo_the_bias_of_priorities(beta, expected):
    keys = ["buffer=prioritized", "buffer.alpha=1", f"buffer.beta={beta}", "buffer.capacity=400"]
    policy = train_policy(
        *get_small_overrides("dqn", 4000),
        *get_probe_overrides("Lottery"),
        *keys,
        "algo.loss=mse",
        "algo.batch_size=128",
    )
    assert compute_state_values(policy, SINGLE_STATE) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("algo", parametrize_values([*Q_ALGOS, "pqn"], ["rainbow", "pqn"]))
@pytest.mark.thorough
def test_a_lost_life_ends_the_return_but_not_the_game(algo):
    run = rlrun.train(
        *get_small_overrides(algo, 2400), *get_probe_overrides("ThreeLives"), "env.life_loss=true"
    )
    assert set(read_column(run.path, "return")) == {12}
    assert run.final_score == 12
    # One state, with a life ending every fourth step: 1 / (1 - 0.9 * 3 / 4) is about 3.
    assert 2 < compute_state_values(rlrun.load(run.path), SINGLE_STATE) < 3.6


@pytest.mark.parametrize(
    ("weight", "length"), [pytest.param(0, 4, marks=pytest.mark.thorough), (5, 8)]
)
@pytest.mark.thorough
def test_a_death_weight_turns_qdu_to_the_safe_path(weight, length):
    run = rlrun.train("algo=qdu", "env=hazard", f"algo.death_weight={weight}")
    assert max(rlrun.evaluate(run.path, model="final").lengths) == length


@pytest.mark.parametrize("keys", [["algo.rollout=33"], ["algo.rollout=1"]])
@pytest.mark.parametrize("algo", ["ppo", "pqn"])
def test_odd_rollouts_give_finite_losses(train_and_get_trainer, algo, keys):
    agent = train_and_get_trainer(*get_small_overrides(algo, 99), "env.num_envs=1", *keys).agent
    assert agent.update_count > 0
    assert np.isfinite(list(agent.metrics.values())).all()
