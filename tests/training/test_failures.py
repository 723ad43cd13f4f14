"""A failing run reports the cause and the step, and keeps its valid files."""

import weakref
from pathlib import Path

import pytest
import torch

import rlrun
from rlrun.storage.checkpoints import CheckpointStore
from rlrun.storage.run_directory import Run
from rlrun.utils.resources import PROCESS_BYTES
from tests.helpers import (
    ALGOS,
    get_classic_env,
    get_probe_overrides,
    get_small_overrides,
    parametrize_pairs,
    parametrize_values,
)
from tests.training.envs import get_env_overrides

RUN = Run(Path("run"))
FAULT_MESSAGES = {
    "observation": "observation is nan",
    "reward": "reward is inf",
    "exception": "the env's own error",
}


def assert_only_finite_weights():
    assert not RUN.get_model_path("final").exists()
    assert RUN.summary["status"] == "failed"
    saved = [torch.load(x, weights_only=True)["weights"] for x in RUN.path.glob("models/*.pt")]
    saved.append(
        CheckpointStore(RUN.checkpoint_directory, None).load_checkpoint().state["agent"]["model"]
    )
    assert all(tensor.isfinite().all() for weights in saved for tensor in weights.values())


@pytest.mark.parametrize(
    ("algo", "fault"), parametrize_pairs(ALGOS, list(FAULT_MESSAGES), ["dqn", "ppo"])
)
def test_env_fault_is_reported_with_its_step(cli, algo, fault):
    overrides = ["env.num_envs=1", "train.checkpoint_every=100", "hydra.run.dir=run"]
    result = cli(
        *get_small_overrides(algo, 500),
        *get_probe_overrides("Faulty", algo, fault=fault),
        *overrides,
    )
    assert result.status == 1
    assert FAULT_MESSAGES[fault] in result.err
    assert "step 300" in result.err
    assert ("Traceback" in result.err) == (fault == "exception")
    assert RUN.summary["checkpoint_step"] == 200
    assert_only_finite_weights()


@pytest.mark.parametrize("algo", parametrize_values(ALGOS, ["dqn", "ppo", "sac"]))
def test_divergence_is_reported(cli, algo):
    overrides = ["algo.lr=1e38", "train.checkpoint_every=20", "hydra.run.dir=run"]
    result = cli(*get_small_overrides(algo), get_classic_env(algo), *overrides)
    assert result.status == 1
    assert "nan" in result.err or "inf" in result.err
    assert "algo.lr" in result.err
    assert "at step" in result.err
    assert_only_finite_weights()


def test_replay_of_earlier_run_is_freed_once_the_process_has_grown(
    monkeypatch, train_and_get_trainer
):
    overrides = get_small_overrides("dqn", 40)
    replay = weakref.ref(train_and_get_trainer(*overrides).agent.replay)
    monkeypatch.setattr("rlrun.utils.process._baseline_bytes", -PROCESS_BYTES)
    train_and_get_trainer(*overrides)
    assert replay() is None
    full_collections = []
    monkeypatch.setattr("gc.collect", lambda: full_collections.append(None))
    train_and_get_trainer(*overrides)
    assert not full_collections


@pytest.mark.parametrize("algo", ["dqn", "ppo"])
def test_failure_of_final_evaluation_leaves_final_model_and_checkpoint(cli, algo):
    overrides = [*get_small_overrides(algo, 64), *get_env_overrides("FailsAfterClose")]
    # `auto` would time an instance, and close it before training.
    result = cli(*overrides, "env.backend=sync", "hydra.run.dir=run")
    assert (result.status, RUN.status) == (1, "failed")
    assert "the simulator is gone" in result.err
    assert RUN.summary["checkpoint_step"] == 64
    assert torch.load(RUN.get_model_path("final"))["step"] == 64
    Path("repaired").touch()
    assert rlrun.resume(RUN.path).final_score == 7
    assert RUN.summary["resumed_from"] == RUN.summary["steps"] == 64
