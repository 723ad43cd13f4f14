"""A function of tensors as fused kernels, with a fallback to eager execution."""

import contextlib
import functools
import gc
import importlib
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from rlrun.compilation.kernel_cache import get_cache_directory, load_or_build_library
from rlrun.compilation.kernel_library import Kernel, KernelLibrary
from rlrun.compilation.nested import flatten_tensors, unflatten_tensors
from rlrun.compilation.operator_trace import OperatorTrace, trace_operators
from rlrun.compilation.scalar_lifting import lift_scalars
from rlrun.core.timer import Timer
from rlrun.utils.signals import block_stop_signals

type Tensors = Sequence[Tensor]

log = logging.getLogger(__name__)


class CompiledFunction:
    """Calls `function(state, *args)`, whose arguments are tensors or tuples of them.

    The function may change `state` in place, and read any tensor that is never reallocated. It may
    not draw random numbers or branch on values. It is compiled for each batch size at first use.
    """

    def __init__(
        self, function: Callable[..., Tensors], state: Any = (), timer: Timer | None = None
    ) -> None:
        self._function, self._state, self._timer = function, state, timer or Timer()
        self._kernels: dict[torch.Size, Kernel] = {}

    def __call__(self, *args: Any) -> Tensors:
        tensors = flatten_tensors(args, [])
        shape = tensors[0].shape
        if shape not in self._kernels:
            # A run is checkpointed only between steps, so a stop must let the compiler finish.
            with self._timer.measure_seconds("overhead"), block_stop_signals():
                self._kernels[shape] = self._compile_kernel(args, tensors)
            gc.freeze()  # see `configure_allocator`: compiling leaves many objects
        return self._kernels[shape](tensors)

    def _compile_kernel(self, args: tuple[Any, ...], inputs: list[Tensor]) -> Kernel:
        state = flatten_tensors(self._state, [])

        def call_flat(*tensors: Tensor) -> Tensors:
            return self._function(*unflatten_tensors((self._state, *args), iter(tensors)))

        examples = [tensor.clone() for tensor in state + inputs]  # tracing runs the function
        try:
            function = lift_scalars(call_flat) if inputs[0].is_cpu else call_flat
            with trace_operators(function, examples) as trace:
                # Inference has no state, and is too little work to share between threads.
                thread_count = torch.get_num_threads() if state else 1
                kernel = _create_kernel(function, examples, trace, thread_count)
        except Exception as error:
            cause = str(error).strip().partition("\n")[0]
            log.warning("Compiling failed (%s). The run continues uncompiled, more slowly.", cause)
            return lambda tensors: call_flat(*state, *tensors)
        return lambda tensors: kernel(state + tensors)


def _create_kernel(
    function: Callable[..., Tensors],
    examples: list[Tensor],
    trace: OperatorTrace,
    thread_count: int,
) -> Kernel:
    if not examples[0].is_cpu:
        with _import_compiler() as inductor:
            return inductor.compile_cuda_kernel(function, examples)

    def build_library() -> KernelLibrary:
        _announce_compiling()
        with _import_compiler() as inductor:
            tensors = trace.captured_tensors
            return inductor.compile_cpu_library(function, examples, tensors, thread_count)

    library = load_or_build_library(f"{trace.digest} {thread_count}", build_library)
    return library.load_kernel(trace.captured_tensors)


@functools.cache  # once for each process
def _announce_compiling() -> None:
    logging.getLogger("rlrun").warning(
        "Compiling kernels for this network, which takes some seconds. Later runs reuse them "
        "from %s.",
        get_cache_directory(),
    )


@contextlib.contextmanager
def _import_compiler() -> Iterator[Any]:
    """Inductor warns of things that do not concern the user, such as a missing CUDA runtime."""
    previous_level = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield importlib.import_module("rlrun.compilation.inductor")
    finally:
        logging.disable(previous_level)
