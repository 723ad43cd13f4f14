"""The linear layer, on oneDNN where that is faster."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rlrun.compilation.operators import ONEDNN_IS_FASTER, call_onednn_linear

# Below this many multiplications, oneDNN's setup cost outweighs its speed.
MIN_ONEDNN_MULTIPLICATIONS = 1_500_000


def apply_linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if (
        ONEDNN_IS_FASTER
        and x.is_cpu
        and not torch.compiler.is_exporting()
        and x.shape[0] * weight.numel() >= MIN_ONEDNN_MULTIPLICATIONS
        and not torch.is_autocast_enabled("cpu")
    ):
        linear = _OneDNNLinear.apply if torch.is_grad_enabled() else call_onednn_linear
        return linear(x, weight, bias)
    return F.linear(x, weight, bias)


class Dense(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return apply_linear(input, self.weight, self.bias)


class _OneDNNLinear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(x, weight)
        return call_onednn_linear(x, weight, bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = context.saved_tensors
        needs_x, needs_weight, needs_bias = context.needs_input_grad
        return (
            call_onednn_linear(gradient, weight.t()) if needs_x else None,
            call_onednn_linear(gradient.t(), x.t()) if needs_weight else None,
            gradient.sum(0) if needs_bias else None,
        )
