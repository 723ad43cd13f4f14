"""Tracing a function of tensors and compiling it with Inductor. Slow to import."""

import contextlib
import functools
import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch._functorch import config as functorch_config
from torch._inductor import compile_fx, cpp_builder, decomposition, lowering
from torch._inductor.codegen.common import KernelTemplate
from torch._inductor.codegen.cpp import CppScheduling, CppVecKernel
from torch._inductor.utils import fresh_cache
from torch.fx.experimental.proxy_tensor import make_fx

from rlrun.compilation.decompositions import CPU_DECOMPOSITIONS, DECOMPOSITIONS
from rlrun.compilation.gemm_lowering import lower_linear, patch_avx2_blocking
from rlrun.compilation.kernel_library import Kernel, KernelLibrary
from rlrun.compilation.operators import onednn_linear

CHANNEL_SHUFFLE = torch.ops.aten.channel_shuffle.default
BYTE_LOAD = re.compile(
    r"^(at::vec::Vectorized<uint8_t>::loadu)\((.*), static_cast<int64_t>\(8\)\)$"
)
CPU_OPTIONS = {
    "cpp_wrapper": True,
    "fx_graph_cache": False,
    "cpp_cache_precompile_headers": False,  # they cost more than a run's few graphs save
    "size_asserts": False,
    "pattern_matcher": False,  # it would rewrite the operators that `lower_linear` handles
    "epilogue_fusion": False,  # fusion into a GEMM kernel fails on reshaped results
    "cpp.descriptive_names": False,
    "cpp.min_chunk_size": 2**11,
    "cpp.use_decompose_tanh": True,
    "cpp.vec_isa_ok": True,  # every compiler that passes rlrun's probe supports all vector ISAs
}
CUDA_OPTIONS = {
    "size_asserts": False,
    "deterministic": True,  # autotuning would otherwise change the order of reductions
}

# Inductor would otherwise parse the GEMM template again for each matmul, which takes seconds.
_parse_template = functools.cache(KernelTemplate._template_from_string)


def compile_cuda_kernel(
    function: Callable[..., Sequence[Tensor]], example_inputs: list[Tensor]
) -> Kernel:
    """Compile `function(*tensors)` into a function of one list shaped like `example_inputs`."""
    graph, closure = _trace_function(function, example_inputs, DECOMPOSITIONS)
    run = _compile_graph(graph, closure + example_inputs, CUDA_OPTIONS).current_callable
    run(closure + example_inputs)  # Triton finishes compiling at the first launch
    return lambda inputs: run(closure + inputs)


def compile_cpu_library(
    function: Callable[..., Sequence[Tensor]],
    example_inputs: list[Tensor],
    captured_tensors: list[Tensor],
    thread_count: int,
) -> KernelLibrary:
    graph, closure = _trace_function(function, example_inputs, CPU_DECOMPOSITIONS)
    indices = {_get_memory_layout(x): index for index, x in enumerate(captured_tensors)}
    decompositions = dict(decomposition.select_decomp_table())
    del decompositions[CHANNEL_SHUFFLE]  # its decomposition copies one pixel at a time
    # Inductor's own cache is in a shared directory, and is never verified.
    with fresh_cache(), _patch_cpu_backend():
        options = CPU_OPTIONS | {"cpp.threads": thread_count}
        compiled = _compile_graph(graph, closure + example_inputs, options, decompositions)
        module = compiled.current_callable.__globals__["inductor_entry"].__self__
        return KernelLibrary(
            Path(module.__file__).read_bytes(),
            [indices.get(_get_memory_layout(tensor), tensor) for tensor in closure],
            list(compiled.constants.values()),
        )


def _get_memory_layout(tensor: Tensor) -> Hashable:
    return tensor.data_ptr(), tensor.shape, tensor.stride(), tensor.dtype


def _compile_graph(
    graph: torch.fx.GraphModule, inputs: list[Tensor], options: Any, decompositions: Any = None
) -> Any:
    compiled_graphs: list[Any] = []

    # The wrappers that `compile_fx` adds serve autograd, and cost as much as a small network.
    def compile_inner(*args: Any, **kwargs: Any) -> Any:
        compiled_graphs.append(compile_fx.compile_fx_inner(*args, **kwargs))
        return compiled_graphs[-1]

    with torch.no_grad(), functorch_config.patch(enable_autograd_cache=False):
        compile_fx.compile_fx(graph, inputs, compile_inner, options, decompositions)
    [compiled] = compiled_graphs
    return compiled


@contextlib.contextmanager
def _patch_cpu_backend() -> Iterator[None]:
    """Apply rlrun's changes to Inductor's C++ backend, and restore its state on exit."""
    get_arch_flags = cpp_builder._get_cpu_arch_cflags

    def get_flags(cpp_compiler: str) -> list[str]:
        # g++ would zero the GEMM accumulators with memset, and then keep them out of registers.
        extra_flags = ["fno-tree-loop-distribute-patterns"] if cpp_builder.is_gcc() else []
        # torch's headers cause thousands of warnings, which take time to print.
        return [*get_arch_flags(cpp_compiler), *extra_flags, "w"]

    get_load_line = CppVecKernel._get_vec_load_line

    def get_fast_load_line(kernel: Any, *args: Any, **kwargs: Any) -> str:
        # On AVX2, the general load of 8 bytes passes through the stack, and stalls.
        line = get_load_line(kernel, *args, **kwargs)
        is_avx2 = str(kernel.vec_isa) == "avx2"
        return BYTE_LOAD.sub(r"\1_one_fourth(\2)", line) if is_avx2 else line

    with (
        patch.object(CppVecKernel, "_get_vec_load_line", get_fast_load_line),
        patch.object(cpp_builder, "_get_cpu_arch_cflags", get_flags),
        patch.object(KernelTemplate, "_template_from_string", staticmethod(_parse_template)),
        # Outer loop fusion fails on some layer norms, and gains nothing on tensors this small.
        patch.object(CppScheduling, "can_fuse_vertical_outer_loop", lambda *_: False),
        patch.dict(lowering.lowerings),
        patch_avx2_blocking(),
    ):
        shuffle = lowering.fallback_handler(CHANNEL_SHUFFLE, add_to_fallback_set=False)
        lowering.register_lowering(CHANNEL_SHUFFLE, type_promotion_kind=None)(shuffle)
        if onednn_linear is not None:
            lowering.register_lowering(onednn_linear)(lower_linear)
        yield


def _trace_function(
    function: Callable[..., Sequence[Tensor]], example_inputs: list[Tensor], decompositions: Any
) -> tuple[torch.fx.GraphModule, list[Tensor]]:
    """Return the graph and its leading inputs: the tensors that `function` closes over.

    Those, such as a target network's weights, would otherwise be compiled in as constants.
    """
    with torch.autograd.set_multithreading_enabled(False):  # the tracer is thread-local
        traced = make_fx(function, decompositions)(*example_inputs)
    captured: dict[str, Tensor] = {}
    placeholders: dict[str, torch.fx.Node] = {}
    for node in traced.graph.find_nodes(op="get_attr"):
        if node.target not in captured:
            captured[node.target] = getattr(traced, node.target).detach()
            with traced.graph.inserting_before():
                placeholders[node.target] = traced.graph.placeholder(f"captured_{len(captured)}")
        node.replace_all_uses_with(placeholders[node.target])
        traced.graph.erase_node(node)
    for node in traced.graph.nodes:
        node.meta.clear()
    return torch.fx.GraphModule(torch.nn.Module(), traced.graph), [*reversed(captured.values())]
