"""Optimizers on flat blocks of parameters. `step` counts from 1.

They use tensors alone, so a step can be traced with its loss. torch.optim's cannot, takes a
second to import, and lacks the RMSProp of the DQN papers.
"""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor

from rlrun.compilation.operators import fused_adam
from rlrun.core.settings import OptimizerSettings

BETA2 = 0.999
ADAM_OPTIONS: dict[str, Any] = {
    "beta2": BETA2,
    "weight_decay": 0.0,
    "amsgrad": False,
    "maximize": False,
}


class ParameterBlock(NamedTuple):
    weights: Tensor
    first_moment: Tensor
    second_moment: Tensor


def apply_adam(
    block: ParameterBlock, gradient: Tensor, step: Tensor, lr: Tensor, settings: OptimizerSettings
) -> None:
    tensors: Any = [block.weights], [gradient], [block.first_moment], [block.second_moment], []
    if fused_adam is not None:
        fused_adam(*tensors, [step], lr=lr, beta1=settings.beta1, eps=settings.eps, **ADAM_OPTIONS)
    else:
        from torch.optim.adam import adam

        tensors += ([step - 1],)  # it increments the step
        adam(*tensors, lr=lr, beta1=settings.beta1, eps=settings.eps, **ADAM_OPTIONS)


def apply_radam(
    block: ParameterBlock, gradient: Tensor, step: Tensor, lr: Tensor, settings: OptimizerSettings
) -> None:
    weights, mean, square = block
    mean.lerp_(gradient, 1 - settings.beta1)
    square.lerp_(gradient.square(), 1 - BETA2)
    correction = compute_bias_correction(BETA2, step)
    limit = 2 / (1 - BETA2) - 1
    rho = limit - 2 * step * (1 - correction) / correction
    rectified = ((rho - 4) * (rho - 2) * limit / ((limit - 4) * (limit - 2) * rho)).sqrt()
    adaptive = rectified * correction.sqrt() / (square.sqrt() + settings.eps)
    step_size = -lr / compute_bias_correction(settings.beta1, step)
    weights.addcmul_(mean, torch.where(rho > 5, adaptive, 1.0) * step_size)


def apply_rmsprop(
    block: ParameterBlock, gradient: Tensor, step: Tensor, lr: Tensor, settings: OptimizerSettings
) -> None:
    weights, mean, square = block
    variance = square.lerp_(gradient.square(), 1 - settings.alpha)
    if settings.centered:
        mean.lerp_(gradient, 1 - settings.alpha)
        variance = torch.addcmul(square, mean, mean, value=-1).clamp_(min=0)
    if settings.eps_inside_root:
        denominator = (variance + settings.eps).sqrt_()
    else:
        denominator = variance.sqrt().add_(settings.eps)
    weights.addcdiv_(gradient * lr, denominator, value=-1)


def compute_bias_correction(beta: float, step: Tensor) -> Tensor:
    """1 - beta^step, without float32's cancellation error."""
    return -torch.expm1(step * math.log(beta))


OPTIMIZERS = {"adam": apply_adam, "radam": apply_radam, "rmsprop": apply_rmsprop}
