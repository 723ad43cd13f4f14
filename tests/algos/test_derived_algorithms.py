"""What every algorithm must do, for those in `DERIVED_ALGOS`, and their schedules of updates."""

import pytest
import torch

import rlrun
from rlrun.config.compose import Composer
from rlrun.nets.convolutions import SpectralNormConv2d
from tests import probes
from tests.algos.test_learning import BOTH_STATES, compute_state_values, train_policy
from tests.compilation.test_compiled_function import assert_runs_match
from tests.experiment.test_export import assert_exports_match_policy
from tests.helpers import (
    CONTINUOUS_ALGOS,
    DERIVED_ALGOS,
    assert_refused,
    assert_same_run,
    get_classic_env,
    get_probe_overrides,
    get_small_overrides,
    parametrize_values,
)

DISCRETE_ALGOS = [algo for algo in DERIVED_ALGOS if algo not in CONTINUOUS_ALGOS]
SMALL_PONG = ["env=pong", "env.num_envs=1", "eval.episodes=1", "eval.max_steps=2"]
SMALL_RESIDUAL = ["network.conv=[[4,4,3]]", "network.padding=same", "network.residual=[4]"]
SMALL_RESIDUAL += ["network.spectral_norm=true", "network.final_pool=true"]


@pytest.mark.parametrize("algo", parametrize_values(DERIVED_ALGOS, ["btr", "crossq", "ppo_rnd"]))
def test_resume_is_exact(run_until_step, algo):
    overrides = [*get_small_overrides(algo, 120), get_classic_env(algo), "eval.max_steps=5"]
    expected = rlrun.train(*overrides)
    run_until_step(84, rlrun.train, *overrides, "hydra.run.dir=run")
    assert_same_run(expected.path, rlrun.resume("run").path)


@pytest.mark.thorough
@pytest.mark.parametrize("algo", DERIVED_ALGOS)
def test_compiled_run_matches_eager_and_resumes_exactly(run_until_step, algo):
    overrides = [*get_small_overrides(algo, 96), get_classic_env(algo), "device=cpu"]
    overrides += ["algo.lr=1e-3", "algo.optimizer.eps=1e-3"]
    expected = assert_runs_match(overrides, "compile=false", "compile=true")
    run_until_step(72, rlrun.train, *overrides, "compile=true", "hydra.run.dir=resumed")
    assert_same_run(expected.path, rlrun.resume("resumed").path)


@pytest.mark.thorough
def test_spectral_norm_matches_eager_when_compiled():
    overrides = [*get_small_overrides("btr", 64), *SMALL_PONG, *SMALL_RESIDUAL, "device=cpu"]
    overrides += ["algo.lr=1e-3", "algo.optimizer.eps=1e-2"]
    assert_runs_match(overrides, "compile=false", "compile=true")


@pytest.mark.thorough
@pytest.mark.parametrize("algo", DERIVED_ALGOS)
def test_export_matches_policy(algo):
    keys = [*get_probe_overrides("Guess", algo, form="nested"), "algo.lr=0.003"]
    keys += SMALL_RESIDUAL * (algo == "btr")
    run = rlrun.train(*get_small_overrides(algo, 120), *keys)
    assert_exports_match_policy(run, probes.FORMS["nested"][0])


@pytest.mark.thorough
@pytest.mark.parametrize("algo", DERIVED_ALGOS)
def test_values_bootstrap_through_a_time_limit(algo):
    policy = train_policy(*get_small_overrides(algo, 4000), *get_probe_overrides("Doorway", algo))
    assert compute_state_values(policy, BOTH_STATES) == pytest.approx([9, 10], abs=0.7)


@pytest.mark.parametrize("recurrent", parametrize_values(["none", "gru"], ["none"]))
@pytest.mark.parametrize("algo", parametrize_values(DISCRETE_ALGOS, ["btr"]))
def test_masked_actions_are_never_taken(algo, recurrent):
    env = ["env=gym", "env.id=tests.algos.feature_envs:RandomMask", "env.action_mask=true"]
    run = rlrun.train(*get_small_overrides(algo, 240), *env, f"network.{recurrent=!s}")
    assert run.summary["updates"] > 0  # the env raises on a masked action, and so does a NaN loss


@pytest.mark.parametrize(
    ("algo", "expected"), [("td3", (20, 10, 10)), ("ddpg", (20, 20, 20)), ("crossq", (20, 6, 0))]
)
def test_policy_delay_applies_to_the_actor_and_the_targets(train_and_get_trainer, algo, expected):
    keys = [*get_small_overrides(algo, 120), "env=pendulum", "eval.max_steps=2"]
    agent = train_and_get_trainer(*keys).agent
    target_copies = agent.get_counters()["target_copies"]
    assert (agent.critic_step.step, agent.actor_step.step, target_copies) == expected
    assert "actor_loss" in agent.metrics


@pytest.mark.unit
@pytest.mark.parametrize(
    ("overrides", "expected"),
    [("", 256), ("env=pong", 80), ("env.num_envs=3 algo.rollout=7", 21), ("algo.batch_size=9", 9)],
)
def test_a2c_batch_is_the_whole_rollout_unless_set(overrides, expected):
    config = Composer().compose_job(["algo=a2c", *overrides.split()]).config
    assert config.algo.batch_size == expected


def test_spectral_norm_follows_the_trained_weights(train_and_get_trainer):
    keys = [*get_small_overrides("btr", 200), *SMALL_PONG, *SMALL_RESIDUAL, "algo.batch_size=2"]
    model = train_and_get_trainer(*keys).agent.model
    layers = [layer for layer in model.modules() if isinstance(layer, SpectralNormConv2d)]
    assert len(layers) == 4
    for layer in layers:
        matrix = layer.convolution.weight.detach().permute(0, 2, 3, 1).flatten(1)
        estimate = layer.left_vector @ matrix @ layer.right_vector
        assert estimate / torch.linalg.matrix_norm(matrix, 2) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ("algo=a2c algo.clip=0.1", "algo.clip several"),
        ("algo=crossq env=pendulum algo.tau=0.1", "algo.tau algo=crossq"),
        ("algo=crossq env=pendulum algo.batch_size=1", "algo.batch_size"),
        ("algo=ddpg env=pendulum algo.target_noise_clip=1", "algo.target_noise"),
        ("algo=tqc env=pendulum algo.dropped_quantiles=25", "algo.quantiles"),
        ("algo=btr algo.double=true", "algo.double"),
        ("algo=td3 env=pendulum network.recurrent=gru", "network.recurrent algo=td3"),
    ],
)
def test_unusable_key_is_refused(cli, overrides, words):
    assert_refused(cli(*overrides.split()), words)
