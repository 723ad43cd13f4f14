"""Turning a function's fractional constants into tensors, so that its kernels do not contain them.

A sweep over a coefficient of the loss then compiles once.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import _disable_current_modes

from rlrun.compilation.operator_trace import DynamoFreeDispatchMode

aten = torch.ops.aten
# For each operator that takes numbers, the overload that takes tensors in their place.
TENSOR_OVERLOADS = {
    overload: packet.Tensor
    for packet in (aten.add, aten.sub, aten.mul, aten.div, aten.ge, aten.le)
    for overload in (packet.Scalar, packet.Tensor)
} | {aten.clamp.default: aten.clamp.Tensor}


def lift_scalars(function: Callable[..., Sequence[Tensor]]) -> Callable[..., Sequence[Tensor]]:
    """The result closes over one tensor for each constant, the same at every call."""

    @functools.cache
    def get_tensor(value: float) -> Tensor:
        with _disable_current_modes():  # a tracer would record it as a literal
            return torch.tensor(value, dtype=torch.float32)

    def call_lifted(*tensors: Tensor) -> Sequence[Tensor]:
        with _ScalarLifter(get_tensor):
            return function(*tensors)

    return call_lifted


class _ScalarLifter(DynamoFreeDispatchMode):
    def __init__(self, get_tensor: Callable[[float], Tensor]) -> None:
        super().__init__()
        self._get_tensor = get_tensor

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        # Whole numbers stay constants: they come from shapes and formulas, and simplify kernels.
        if (
            operator in TENSOR_OVERLOADS
            and not kwargs
            and getattr(args[0], "dtype", None) == torch.float32
            and any(isinstance(x, float) and not x.is_integer() for x in args)
            and (len(args) == 2 or operator is aten.clamp.default)
        ):
            operator = TENSOR_OVERLOADS[operator]
            args = [self._get_tensor(x) if isinstance(x, int | float) else x for x in args]
        return operator(*args, **kwargs or {})
