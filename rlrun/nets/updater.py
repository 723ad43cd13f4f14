"""One gradient step on a loss: backward pass, clipping and optimizer."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from rlrun.compilation.compiled_function import CompiledFunction, Tensors
from rlrun.compilation.executor import Executor
from rlrun.core.settings import AlgoSettings
from rlrun.core.state import Stateful
from rlrun.nets.convolutions import SpectralNormConv2d
from rlrun.nets.optimizers import OPTIMIZERS, ParameterBlock

# Copying a gradient this large into a shared vector costs more than stepping it on its own.
LARGE_PARAMETER = 2**16
CHANNELS_LAST, CHANNELS_FIRST = (0, 2, 3, 1), (0, 3, 1, 2)


class Loss(NamedTuple):
    total: Tensor
    metrics: dict[str, Tensor]  # logged as their means
    errors: Tensor | None = None  # [B]: the new priorities


class TrainStep(Stateful):
    """Trains `module` on `loss`, which takes tensors of fixed shapes and draws no random numbers.

    The module's parameters become views of a flat block, one for all the small ones and one for
    each large one. Clipping and the optimizer then take a few operations, however deep the net.
    """

    saved = ("moments", "step")

    def __init__(
        self,
        module: nn.Module,
        loss: Callable[..., Loss],
        settings: AlgoSettings,
        executor: Executor,
    ) -> None:
        self.settings = settings
        self._is_compiled = executor.fuse_kernels
        self._can_read_tensors = executor.is_synchronous and not executor.fuse_kernels
        self._loss_module = _LossModule(module, loss)
        self._spectral_norms = [x for x in module.modules() if isinstance(x, SpectralNormConv2d)]
        named = [(name, p) for name, p in module.named_parameters() if p.requires_grad]
        named.sort(key=lambda pair: pair[1].numel() < LARGE_PARAMETER)
        self._names = [name for name, _ in named]
        self._parameters: list[Tensor] = [parameter for _, parameter in named]
        self._large_count = sum(p.numel() >= LARGE_PARAMETER for p in self._parameters)

        weights = self._flatten_to_blocks([parameter.detach() for parameter in self._parameters])
        for parameter, view in zip(self._parameters, self._create_views(weights), strict=True):
            parameter.data = view
        self._blocks = [
            ParameterBlock(x, torch.zeros_like(x), torch.zeros_like(x)) for x in weights
        ]
        self.step, self.lr = weights[0].new_zeros(()), weights[0].new_tensor(settings.lr)
        self._metric_names: list[str] = []
        state = (self._blocks, self.step, self.lr)
        self._compiled_step = CompiledFunction(self._run_functional_step, state, executor.timer)
        self._run = executor.capture_function(self._run_step)
        self._lr_value = settings.lr

    def __call__(self, *args: Any) -> Loss:
        """One update on `loss(*args)`. Returns the loss before the update."""
        return self._run(*args)

    def set_lr_factor(self, factor: float) -> None:
        if (lr := self.settings.lr * factor) != self._lr_value:
            self._lr_value = lr
            self.lr.fill_(lr)

    @contextlib.contextmanager
    def freeze_parameters(self) -> Iterator[None]:
        """Let another loss pass through the module without the cost of its gradients."""
        parameters = [] if self._is_compiled else self._parameters  # unused gradients are pruned
        for parameter in parameters:
            parameter.requires_grad_(False)
        try:
            yield
        finally:
            for parameter in parameters:
                parameter.requires_grad_(True)

    @property
    def moments(self) -> dict[str, list[Tensor]]:
        """By parameter, so that a checkpoint does not depend on how blocks are formed."""
        _, means, squares = map(self._create_views, zip(*self._blocks, strict=True))
        return {name: pair for name, *pair in zip(self._names, means, squares, strict=True)}

    @moments.setter
    def moments(self, stored: dict[str, list[Tensor]]) -> None:
        for name, pair in self.moments.items():
            for view, values in zip(pair, stored[name], strict=True):
                view.copy_(values)

    def _run_step(self, *args: Any) -> Loss:
        if self._is_compiled:
            total, *outputs = self._compiled_step(*args)
            metrics = dict(zip(self._metric_names, outputs, strict=False))
            loss = Loss(total, metrics, *outputs[len(metrics) :])
        else:
            loss = self._loss_module.loss(*args)
            self._apply_gradients(loss.total, self._parameters, self._blocks, self.step, self.lr)
        for layer in self._spectral_norms:
            layer.run_power_iteration()
        return loss

    def _apply_gradients(
        self,
        loss: Tensor,
        parameters: list[Tensor],
        blocks: list[ParameterBlock],
        step: Tensor,
        lr: Tensor,
    ) -> None:
        gradients = self._flatten_to_blocks(
            torch.autograd.grad(loss, parameters, materialize_grads=True)
        )
        if (limit := self.settings.clip_element) is not None:
            gradients = [gradient.clamp_(-limit, limit) for gradient in gradients]
        if (limit := self.settings.clip_norm) is not None:
            norm = torch.linalg.vector_norm(torch.stack([x.norm() for x in gradients]))
            # On an eager CPU, reading the norm is free and can save a pass over the gradients.
            if not self._can_read_tensors or norm > limit:
                factor = (limit / norm).clamp_(max=1)
                gradients = [gradient.mul_(factor) for gradient in gradients]
        step.add_(1)
        optimizer = self.settings.optimizer
        for block, gradient in zip(blocks, gradients, strict=True):
            OPTIMIZERS[optimizer.name](block, gradient, step, lr, optimizer)

    def _run_functional_step(
        self, state: tuple[list[ParameterBlock], Tensor, Tensor], *args: Any
    ) -> Tensors:
        """An update that writes only to `state`, as a compiled function must."""
        views = [
            x.detach().requires_grad_() for x in self._create_views([x.weights for x in state[0]])
        ]
        weights = {f"module.{name}": x for name, x in zip(self._names, views, strict=True)}
        loss = torch.func.functional_call(self._loss_module, weights, args)
        self._metric_names = list(loss.metrics)
        # Copied before the step, since a metric may be a view of the weights.
        parts = (loss.total, *loss.metrics.values(), loss.errors)
        result = [x.detach().clone() for x in parts if x is not None]
        self._apply_gradients(loss.total, views, *state)
        return result

    def _flatten_to_blocks(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        """From a tensor for each parameter to one for each block. Kernels stay channels-last."""
        flat = [(x.permute(CHANNELS_LAST) if x.dim() == 4 else x).reshape(-1) for x in tensors]
        large, small = flat[: self._large_count], flat[self._large_count :]
        return [*large, torch.cat(small)] if small else large

    def _create_views(self, blocks: Sequence[Tensor]) -> list[Tensor]:
        """The inverse of `_flatten_to_blocks`, without copies."""
        sizes = [parameter.numel() for parameter in self._parameters[self._large_count :]]
        parts = [*blocks[: self._large_count], *(blocks[-1].split(sizes) if sizes else ())]
        return [
            part.view(p.permute(CHANNELS_LAST).shape).permute(CHANNELS_FIRST)
            if p.dim() == 4
            else part.view(p.shape)
            for part, p in zip(parts, self._parameters, strict=True)
        ]


class _LossModule(nn.Module):
    """Lets `functional_call` swap the module's parameters while the loss runs."""

    def __init__(self, module: nn.Module, loss: Callable[..., Loss]) -> None:
        super().__init__()
        self.module, self.loss = module, loss

    def forward(self, *args: Any) -> Loss:
        return self.loss(*args)
