"""Decompositions of ATen operators that Inductor can fuse with adjacent kernels."""

import math
import sys
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch._inductor.inductor_prims import force_stride_order

from rlrun.compilation.operators import ONEDNN_IS_FASTER, call_onednn_linear

# A matmul with one dimension up to SHORT_DIMENSION and at most SMALL_MATMUL multiplications is
# faster as a fused loop than as a library call.
SHORT_DIMENSION, SMALL_MATMUL = 8, 2**19


def _decompose_mm(left: Tensor, right: Tensor) -> Any:
    (rows, inner), columns = left.shape, right.shape[1]
    if min(rows, inner, columns) > SHORT_DIMENSION or rows * inner * columns > SMALL_MATMUL:
        if ONEDNN_IS_FASTER and left.dtype == torch.float32:  # `lower_linear` inlines small ones
            return call_onednn_linear(left, right.t())
        return NotImplemented
    # The small operand is copied, so that the large one is read contiguously.
    if inner > SHORT_DIMENSION and columns < rows:
        return _decompose_mm(right.t(), left.t()).t().contiguous()
    if inner > SHORT_DIMENSION and right.stride(0) == 1:
        return (_to_row_major(left)[:, None] * right.t()).sum(2)
    product = (left[:, :, None] * _to_row_major(right)).sum(1)
    return _to_row_major(product) if inner > SHORT_DIMENSION else product


def _to_row_major(matrix: Tensor) -> Tensor:
    return force_stride_order(matrix, (matrix.shape[1], 1))


def _decompose_addmm(bias: Tensor, left: Tensor, right: Tensor) -> Any:
    product = _decompose_mm(left, right)
    return product if product is NotImplemented else product + bias


def _decompose_scatter_add(base: Tensor, dim: int, index: Tensor, values: Tensor) -> Any:
    """The gradient of gathering one action's output."""
    if index.shape[dim] != 1 or index.numel() * base.shape[dim] != base.numel():
        return NotImplemented
    positions = torch.arange(base.shape[dim], device=base.device)
    positions = positions.view(-1, *[1] * (base.dim() - dim - 1))
    return base + torch.where(positions == index, values, 0)


def _decompose_scalar_mul(vector: Tensor, factor: Any) -> Any:
    """Gradient clipping. Stacking materializes `factor`, or it would be recomputed per element."""
    if not isinstance(factor, Tensor) or (vector.dim(), factor.dim()) != (1, 0):
        return NotImplemented
    return vector.mul_(torch.stack([factor, factor])[:1])


def _decompose_channel_shuffle(pixels: Tensor, groups: int) -> Any:
    """Interleave four frames of bytes, as the bytes of one little-endian integer for each pixel."""
    if (pixels.dtype, groups, *pixels.shape[2:], sys.byteorder) != (torch.uint8, 4, 1, 1, "little"):
        return NotImplemented
    first, *others = pixels.reshape(len(pixels), groups, -1).int().unbind(1)
    for index, frame in enumerate(others, 1):
        first = first | (frame << 8 * index)
    return first.view(torch.uint8).view(pixels.shape)


def _decompose_fused_adam(
    *tensor_lists: list[Tensor], lr: Tensor, beta1: float, beta2: float, eps: float, **_: Any
) -> None:
    [weights], [gradient], [mean], [square], _amsgrad, [step] = tensor_lists
    mean.lerp_(gradient, 1 - beta1)
    square.lerp_(gradient.square(), 1 - beta2)
    # Stacking materializes the two scalars, which Inductor would recompute per element.
    correction1, correction2 = (-torch.expm1(step * math.log(beta)) for beta in (beta1, beta2))
    square_scale, step_size = torch.stack([1 / correction2, lr / correction1])
    weights.sub_(mean * step_size / ((square * square_scale).sqrt() + eps))


DECOMPOSITIONS: dict[Any, Callable[..., Any]] = {
    torch.ops.aten.scatter_add.default: _decompose_scatter_add,
    torch.ops.aten._fused_adam_.tensor_lr: _decompose_fused_adam,
}
CPU_DECOMPOSITIONS: dict[Any, Callable[..., Any]] = DECOMPOSITIONS | {
    torch.ops.aten.mm.default: _decompose_mm,
    torch.ops.aten.addmm.default: _decompose_addmm,
    torch.ops.aten.channel_shuffle.default: _decompose_channel_shuffle,
    torch.ops.aten.mul_.Tensor: _decompose_scalar_mul,
}
