"""Tests that need a CUDA device."""

import pytest
import torch

import rlrun
from rlrun.config.serialization import read_config
from tests.compilation.test_compiled_function import assert_runs_match
from tests.helpers import (
    ALGOS,
    CONTINUOUS_ALGOS,
    DERIVED_ALGOS,
    assert_same_run,
    get_classic_env,
    get_small_overrides,
)

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")

PONG = ["env=pong", "env.max_steps=30", "eval.episodes=1", "eval.max_steps=5", "algo.lr=1e-3"]


def get_overrides(algo, step_count=200):
    env = [get_classic_env(algo)] if algo in CONTINUOUS_ALGOS else PONG
    return [*get_small_overrides(algo, step_count), *env, "device=cuda"]


@pytest.mark.parametrize("algo", [*ALGOS, *DERIVED_ALGOS, "apex"])
def test_cuda_graphs_give_the_eager_run(caplog, algo):
    runs = [rlrun.train(*get_overrides(algo), f"compile={x}") for x in ("false", "capture")]
    assert_same_run(*(run.path for run in runs))
    assert "failed" not in caplog.text


@pytest.mark.parametrize(
    ("algo", "setting"),
    [
        *((algo, "compile=capture") for algo in ALGOS),
        ("rainbow", "buffer.storage=host"),
        ("ppo", "buffer.storage=host"),
        ("ppo", "precision=bfloat16"),
        ("rainbow", "compile=true"),
    ],
)
def test_resume_is_exact(run_until_step, algo, setting):
    overrides = [*get_overrides(algo), setting]
    run_until_step(110, rlrun.train, *overrides, "hydra.run.dir=run")
    assert_same_run(rlrun.resume("run").path, rlrun.train(*overrides).path)


@pytest.mark.parametrize(("algo", "cell"), [("dqn", "gru"), ("ppo", "lstm")])
def test_recurrent_graphs_give_the_eager_run(caplog, algo, cell):
    overrides = [*get_overrides(algo), f"network.recurrent={cell}", "buffer.sequence_length=4"]
    runs = [rlrun.train(*overrides, f"compile={x}") for x in ("false", "capture")]
    assert_same_run(*(run.path for run in runs))
    assert "failed" not in caplog.text


@pytest.mark.parametrize("algo", [*ALGOS, *DERIVED_ALGOS])
def test_fused_kernels_give_the_eager_numbers(caplog, algo):
    overrides = [*get_overrides(algo, 96), "algo.optimizer.eps=1e-2", "precision=float32"]
    assert_runs_match(overrides, "compile=false", "compile=true")
    assert "Compiling failed" not in caplog.text


@pytest.mark.parametrize(("first", "second"), [("cuda", "cpu"), ("cpu", "cuda")])
def test_checkpoint_moves_between_devices(run_until_step, first, second):
    overrides = [*get_overrides("rainbow", 400), f"device={first}", "eval.episodes=4"]
    run_until_step(200, rlrun.train, *overrides, "hydra.run.dir=run")
    run = rlrun.resume("run", f"device={second}")
    assert (run.summary["resumed_from"], run.summary["steps"]) == (200, 400)
    assert rlrun.evaluate(run.path).lengths == [5] * 4


def test_auto_takes_the_gpu_for_images_only_and_records_its_choices():
    small, large = (
        read_config(rlrun.train(*get_small_overrides("dqn", 8), *env).path) for env in ([], PONG)
    )
    assert (small.device, small.precision, small.compile) == ("cpu", "float32", False)
    assert (large.device, large.precision, large.compile) == ("cuda", "tf32", "capture")
