"""A function as a CUDA graph, which replays its kernels without Python."""

import contextlib
import contextvars
import gc
import logging
from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor

from rlrun.compilation.nested import flatten_tensors, unflatten_tensors
from rlrun.core.timer import Timer

_is_nested = contextvars.ContextVar("is_nested", default=False)

log = logging.getLogger(__name__)


class _Capture(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    outputs: Any


class CapturedFunction:
    """Runs `function` eagerly at the first call, captures it at the second, and then replays it.

    A replay repeats the tensor operations, in-place writes and random draws included, and none of
    the Python. `get_key(*args)` must cover all Python state that decides which operations run:
    there is a graph for each key. Outputs are overwritten by the next call. If capturing fails, the
    function is called again, eagerly from then on.

    With `copy_inputs`, the arguments are tensors or tuples of them, which are copied into the
    graph. Without it, each call must pass the same tensor objects.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        timer: Timer,
        copy_inputs: bool,
        get_key: Callable[..., Hashable] | None = None,
    ) -> None:
        self._function, self._timer = function, timer
        self._copy_inputs, self._get_key = copy_inputs, get_key
        self._captures: dict[Hashable, _Capture | None] = {}
        self._memory_pool: Any = None  # shared by the graphs, since they never overlap
        self._has_failed = False

    def __call__(self, *args: Any) -> Any:
        if self._has_failed or _is_nested.get():  # an outer graph includes this function
            return self._function(*args)
        tensors = flatten_tensors(args, []) if self._copy_inputs else []
        key = (self._get_key and self._get_key(*args), tensors[0].shape if tensors else None)
        if (capture := self._captures.get(key)) is None:
            with self._timer.measure_seconds("overhead"), _mark_nested():
                # Libraries initialize in the first call, which cannot be captured.
                capture = self._capture_call(args, tensors) if key in self._captures else None
                self._captures[key] = capture
                if capture is None:
                    return self._function(*args)
        if tensors:
            torch.foreach.copy_(capture.inputs, tensors)
        capture.graph.replay()
        return capture.outputs

    def _capture_call(self, args: tuple[Any, ...], tensors: list[Tensor]) -> _Capture | None:
        inputs = [tensor.clone() for tensor in tensors]
        if inputs:
            args = unflatten_tensors(args, iter(inputs))
        try:
            graph, outputs = record_graph(lambda: self._function(*args), self._memory_pool)
        except RuntimeError as error:
            cause = str(error).strip().partition("\n")[0]
            log.warning("Capturing a CUDA graph failed (%s). The run continues without it.", cause)
            self._has_failed = True
            return None
        self._memory_pool = graph.pool()
        return _Capture(graph, inputs, outputs)


def record_graph(function: Callable[[], Any], memory_pool: Any) -> tuple[torch.cuda.CUDAGraph, Any]:
    """Capture `function` on the current stream, without executing its kernels."""
    graph, was_collecting = torch.cuda.CUDAGraph(), gc.isenabled()
    gc.disable()  # freeing an earlier run's graph would invalidate the capture
    graph.capture_begin(pool=memory_pool, capture_error_mode="thread_local")
    try:
        outputs = function()
    finally:
        if was_collecting:
            gc.enable()
        graph.capture_end()
    return graph, outputs


@contextlib.contextmanager
def _mark_nested() -> Iterator[None]:
    token = _is_nested.set(True)
    try:
        yield
    finally:
        _is_nested.reset(token)
