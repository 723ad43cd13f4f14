"""The GPU path on a CPU: arrays are tensors, and a graph replays recorded operators."""

from types import SimpleNamespace

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import rlrun
from rlrun.compilation.executor import Executor
from rlrun.utils.devices import TensorDevice
from tests.helpers import assert_same_run, load_weights

aten = torch.ops.aten
# Operators that wait for the device.
SYNCHRONIZING = {aten._local_scalar_dense, aten.nonzero, aten.masked_select, aten.is_nonzero}


class OperatorRecorder(TorchDispatchMode):
    def __init__(self, keep_views=False):
        super().__init__()
        self.calls, self._keep_views = [], keep_views

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        assert operator.overloadpacket not in SYNCHRONIZING, f"{operator} cannot be captured"
        outputs = operator(*args, **kwargs or {})
        if operator.overloadpacket is aten.lift_fresh:
            assert not outputs.dim(), "host data cannot be captured"
        inputs = {x.untyped_storage().data_ptr() for x in list_tensors([args, kwargs])}
        is_view = all(x.untyped_storage().data_ptr() in inputs for x in list_tensors(outputs))
        if self._keep_views or operator._schema.is_mutable or not is_view:
            self.calls.append((operator, args, kwargs or {}, outputs))
        return outputs


def list_tensors(nested):
    return [x for x in tree_leaves(nested) if isinstance(x, torch.Tensor)]


def record_graph(function, memory_pool):
    """As on CUDA, a replay reads and writes the recorded tensors and runs none of `function`."""
    with OperatorRecorder() as recorder:
        outputs = function()
    replay_count = 0

    @torch.inference_mode()
    def replay():
        nonlocal replay_count
        replay_count += 1
        for operator, args, kwargs, recorded in recorder.calls if replay_count > 1 else ():
            computed = operator(*args, **kwargs)
            for old, new in zip(list_tensors(recorded), list_tensors(computed), strict=True):
                if old is not new:
                    old.copy_(new)

    # Recording executed the first replay.
    return SimpleNamespace(replay=replay, pool=lambda: memory_pool), outputs


class NumpyDraws:
    """A NumPy generator's draws as tensors, so that a run can be compared with a host run."""

    def __init__(self, rng):
        self._rng = rng

    def __getattr__(self, name):
        def draw(*args, **kwargs):
            args = [x.item() if isinstance(x, torch.Tensor) else x for x in args]
            return torch.from_numpy(getattr(self._rng, name)(*args, **kwargs))

        return draw


def emulate_cuda(monkeypatch, capture_graphs=False, numpy_draws=False):
    def create_executor(config, timer):
        return Executor(TensorDevice("cpu"), False, capture_graphs, timer)

    monkeypatch.setattr("rlrun.experiment.hardware.create_executor", create_executor)
    monkeypatch.setattr(torch.Tensor, "is_cpu", False, raising=False)
    monkeypatch.setattr("rlrun.compilation.cuda_graph.record_graph", record_graph)
    if numpy_draws:
        monkeypatch.setattr(TensorDevice, "wrap_generator", lambda _, rng: NumpyDraws(rng))


def assert_tensors_and_graphs_match_arrays(monkeypatch, overrides):
    expected = rlrun.train(*overrides)
    with monkeypatch.context() as patch:
        emulate_cuda(patch, numpy_draws=True)
        weights = load_weights(rlrun.train(*overrides).path), load_weights(expected.path)
    torch.testing.assert_close(*weights, atol=1e-4, rtol=1e-3)
    runs = []
    for capture_graphs in (False, True):
        emulate_cuda(monkeypatch, capture_graphs)
        runs.append(rlrun.train(*overrides).path)
    assert_same_run(*runs)
