"""The logic of the GPU path, on a CPU."""

from collections import Counter

import pytest
import torch
from torch.overrides import TorchFunctionMode

import rlrun
from rlrun.utils import devices
from tests.compilation.emulated_cuda import assert_tensors_and_graphs_match_arrays, emulate_cuda
from tests.helpers import (
    ALGOS,
    CONTINUOUS_ALGOS,
    DERIVED_ALGOS,
    ROLLOUT_ALGOS,
    assert_same_run,
    get_classic_env,
    get_small_overrides,
    load_weights,
)

STACKED = "env.stack=3 env.max_steps=9 algo.optimizer.eps=1e-3"
CASES = {algo: f"{get_classic_env(algo)} {STACKED}" for algo in ALGOS + DERIVED_ALGOS}
CASES["dqn"] += " buffer.capacity=90 algo.updates=11 algo.update_every=40"
CASES["rainbow"] += " buffer.capacity=90 buffer.uniform_mix=0.2 env.padding=zeros"
for name in ("td3", "crossq"):  # rounds that start in each phase of the policy delay
    CASES[name] += " algo.updates=5"
DEFAULT_TIER = ("dqn", "rainbow", "sac", "ppo")
each_algorithm = pytest.mark.parametrize(
    "algo",
    [pytest.param(x, marks=[] if x in DEFAULT_TIER else pytest.mark.thorough) for x in CASES],
)


def get_overrides(algo, step_count=200):
    return [*get_small_overrides(algo, step_count), *CASES[algo].split(), "device=cpu"]


@each_algorithm
def test_tensors_give_the_run_that_arrays_give(monkeypatch, algo):
    expected = rlrun.train(*get_overrides(algo))
    emulate_cuda(monkeypatch, numpy_draws=True)
    actual = rlrun.train(*get_overrides(algo))
    weights = load_weights(actual.path), load_weights(expected.path)
    torch.testing.assert_close(*weights, atol=1e-4, rtol=1e-3)


@pytest.mark.thorough
def test_images_give_the_same_run_in_graphs(monkeypatch):
    overrides = [*get_small_overrides("dqn", 80), "env=pong", "env.num_envs=1", "device=cpu"]
    overrides += ["algo.optimizer.eps=1e-2", "eval.episodes=1", "eval.max_steps=2"]
    assert_tensors_and_graphs_match_arrays(monkeypatch, overrides)


def test_failed_capture_falls_back_to_eager(monkeypatch, caplog):
    def fail_capture(function, memory_pool):
        raise RuntimeError("operation not permitted when stream is capturing")

    emulate_cuda(monkeypatch)
    expected = rlrun.train(*get_overrides("dqn"))
    emulate_cuda(monkeypatch, capture_graphs=True)
    monkeypatch.setattr("rlrun.compilation.cuda_graph.record_graph", fail_capture)
    assert_same_run(expected.path, rlrun.train(*get_overrides("dqn")).path)
    assert "Capturing a CUDA graph failed (operation not permitted" in caplog.text


@each_algorithm
def test_graphs_give_the_eager_run_and_resume_exactly(monkeypatch, run_until_step, caplog, algo):
    emulate_cuda(monkeypatch)
    expected = rlrun.train(*get_overrides(algo))
    emulate_cuda(monkeypatch, capture_graphs=True)
    run_until_step(110, rlrun.train, *get_overrides(algo), "hydra.run.dir=run")
    assert_same_run(expected.path, rlrun.resume("run").path)
    assert "failed" not in caplog.text


@pytest.mark.parametrize("algo", ["rainbow", "ppo"])
def test_checkpoint_moves_between_arrays_and_tensors(monkeypatch, run_until_step, algo):
    expected = rlrun.train(*get_overrides(algo))
    run_until_step(70, rlrun.train, *get_overrides(algo), "hydra.run.dir=run")
    with monkeypatch.context() as patch:
        emulate_cuda(patch, numpy_draws=True)
        run_until_step(140, rlrun.resume, "run")
    weights = load_weights(rlrun.resume("run").path), load_weights(expected.path)
    torch.testing.assert_close(*weights, atol=1e-4, rtol=1e-3)


class TransferCounter(rlrun.Callback, TorchFunctionMode):
    """Counts the uploads and the reads of tensors in each vector step."""

    READS = frozenset(["numpy", "item", "tolist", "cpu", "__bool__", "__int__", "__float__"])

    def __init__(self, monkeypatch):
        TorchFunctionMode.__init__(self)
        self.counts, self.steps, self._update_count = Counter(), [], 0
        for owner, name in (devices.StagingBuffer, "__call__"), (devices, "_copy_to_device"):
            monkeypatch.setattr(owner, name, self._count_uploads(getattr(owner, name)))

    def _count_uploads(self, upload):
        def count_and_upload(*args):
            self.counts["uploads"] += 1
            return upload(*args)

        return count_and_upload

    def __torch_function__(self, function, types, args=(), kwargs=None):
        self.counts["downloads"] += getattr(function, "__name__", "") in self.READS
        return function(*args, **kwargs or {})

    def on_step(self, trainer):
        updates = trainer.agent.update_count - self._update_count
        self.steps.append((self.counts["uploads"], self.counts["downloads"], updates))
        self.counts, self._update_count = Counter(), trainer.agent.update_count


@each_algorithm
def test_each_step_has_one_upload_and_one_download_and_updates_have_none(monkeypatch, algo):
    emulate_cuda(monkeypatch)
    overrides = [*get_small_overrides(algo, 160), get_classic_env(algo), "env.stack=3"]
    if algo not in (*CONTINUOUS_ALGOS, "ppo", "a2c", "ppo_rnd"):
        overrides += ["schedule.start=0", "schedule.end=0"]
    with TransferCounter(monkeypatch) as counter:
        rlrun.train(*overrides, "device=cpu", callbacks=[counter])
    steps = counter.steps[21:-1]  # between the half model and the final one
    assert {downloads for _, downloads, _ in steps} == {1}
    assert {uploads for uploads, _, updates in steps if not updates} <= {1}
    # The end of a rollout also uploads its final frames, their envs and their slots.
    expected = (4 if algo in ROLLOUT_ALGOS else 1) + (algo == "ppo_rnd")  # which reads slots twice
    assert {uploads for uploads, _, updates in steps if updates} == {expected}
