"""Inductor's lowering of the oneDNN linear operator.

oneDNN's setup takes as long as multiplying a small batch. Inductor's GEMM template has no setup
cost, and is faster while the matrices fit in one core's cache.
"""

from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

import torch
from torch._inductor import ir, lowering, mkldnn_ir
from torch._inductor.codegen import cpp_micro_gemm
from torch._inductor.codegen.cpp_gemm_template import CppGemmTemplate
from torch._inductor.cpu_vec_isa import VecAVX2
from torch._inductor.kernel.mm_common import mm_args

CACHE_FLOAT_COUNT = 2**18
VECTOR_WIDTH = 16
# Inductor prefers a block that divides the matrix, such as 4 x 16. On AVX2, its 8 accumulators do
# not hide the latency of a multiply-add, and these 12 do.
AVX2_REGISTER_BLOCKING = (6, 16, 1)


def lower_linear(x: Any, weight: Any, bias: Any, *fusion_args: Any) -> Any:
    (batch_size, input_size), output_size = x.get_size(), weight.get_size()[0]
    if batch_size * (input_size + output_size) + input_size * output_size > CACHE_FLOAT_COUNT:
        x = ir.ExternKernel.require_contiguous(x)
        return ir.TensorBox.create(_StridedLinearUnary.create(x, weight, bias, *fusion_args))
    # The template reads both operands row-major. Transposing x is cheaper than transposing weight
    # when batch_size < output_size.
    if batch_size < output_size and batch_size % VECTOR_WIDTH == 0 and _is_row_major(weight):
        product = _transpose_matrix(_lower_gemm(weight, _transpose_matrix(_to_row_major(x))))
    else:
        product = _lower_gemm(x, _transpose_matrix(weight))
    return product if bias is None else lowering.add(product, bias)


class _StridedLinearUnary(mkldnn_ir.LinearUnary):
    @classmethod
    def require_contiguous(cls, x: Any) -> Any:
        return cls.require_stride1(x)  # oneDNN reads transposed weights without a copy


class _UnpackedGemmTemplate(CppGemmTemplate):
    @staticmethod
    def check_if_block_weight(right: Any, micro_kernel: Any) -> bool:
        """Pack `right` only to pad its columns: packing is repaid only by constant weights."""
        return right.get_size()[1] % micro_kernel.register_blocking.block_n != 0

    def _thread_blocking(self, num_threads: int) -> Any:
        """Partition by rows, as adjacent loops do, so that rows stay in one core's cache."""
        blocking = super()._thread_blocking(1)
        return blocking._replace(block_m=-(-blocking.block_m // num_threads))


def _lower_gemm(left: Any, right: Any) -> Any:
    *_, layout, left, right = mm_args(_to_row_major(left), _to_row_major(right))
    choices: list[Any] = []
    _UnpackedGemmTemplate.add_choices(choices, layout, [left, right])
    return choices[0].output_node()


def patch_avx2_blocking() -> AbstractContextManager[Any]:
    configs, kernel_class = cpp_micro_gemm.micro_gemm_configs, cpp_micro_gemm.CppMicroGemmFP32Vec
    kept = [x for x in configs[kernel_class] if x.vec_isa_cls is not VecAVX2]
    added = cpp_micro_gemm.generate_gemm_config(VecAVX2, [AVX2_REGISTER_BLOCKING], torch.float32)
    return patch.dict(configs, {kernel_class: kept + added})


def _transpose_matrix(matrix: Any) -> Any:
    return lowering.permute(matrix, [1, 0])


def _is_row_major(matrix: Any) -> bool:
    return (matrix.maybe_get_stride() or [None])[-1] == 1


def _to_row_major(matrix: Any) -> Any:
    matrix = ir.ExternKernel.require_contiguous(matrix)
    return ir.ExternKernel.copy_input(matrix) if matrix.get_layout().offset else matrix
