"""Batch renormalization (Ioffe, 2017), whose forward pass changes no state and so compiles."""

import contextlib
from collections.abc import Iterator

import torch
from torch import Tensor, nn

EPSILON = 1e-3
MAX_SCALE_CORRECTION, MAX_SHIFT_CORRECTION = 3.0, 5.0


class BatchRenorm(nn.Module):
    """Normalizes the last axis by its running moments, unless a `BatchStatistics` is recording."""

    moments: Tensor  # the running mean and variance

    def __init__(self, size: int) -> None:
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.ones(size)), nn.Parameter(torch.zeros(size))
        self.register_buffer("moments", torch.stack([torch.zeros(size), torch.ones(size)]))
        self.recorder: BatchStatistics | None = None

    def forward(self, x: Tensor) -> Tensor:
        running_mean, running_std = self.moments[0], (self.moments[1] + EPSILON).sqrt()
        if self.recorder is None:
            return torch.addcmul(self.bias, x - running_mean, self.weight / running_std)
        rows = x.flatten(0, -2).float()
        centered = rows - (mean := rows.mean(0))
        variance = centered.square().mean(0)
        std, is_warm = (variance + EPSILON).sqrt(), self.recorder.is_warm
        with torch.no_grad():
            self.recorder.batch_moments[self] = torch.stack([mean, variance])
            scale = (std / running_std).clamp(1 / MAX_SCALE_CORRECTION, MAX_SCALE_CORRECTION)
            shift = (mean - running_mean) / running_std
            shift = shift.clamp(-MAX_SHIFT_CORRECTION, MAX_SHIFT_CORRECTION)
            scale, shift = torch.where(is_warm, scale, 1.0), shift * is_warm
        normalized = torch.addcmul(
            self.bias + self.weight * shift, centered, self.weight * scale / std
        )
        return normalized.view_as(x)


class BatchStatistics:
    """The `BatchRenorm` layers of one network. Until `is_warm`, they act as batch norm."""

    def __init__(self, network: nn.Module, momentum: float) -> None:
        self._layers = [layer for layer in network.modules() if isinstance(layer, BatchRenorm)]
        self._momentum = momentum
        self.is_warm = self._layers[0].moments.new_zeros((), dtype=torch.bool)
        self.batch_moments: dict[BatchRenorm, Tensor] = {}

    @contextlib.contextmanager
    def record_batch(self) -> Iterator[None]:
        """Normalize one forward pass by its batch. `get_batch_moments` then has its moments."""
        for layer in self._layers:
            layer.recorder = self
        try:
            yield
        finally:
            for layer in self._layers:
                layer.recorder = None

    def get_batch_moments(self) -> Tensor:
        return torch.cat([self.batch_moments[layer] for layer in self._layers], 1)

    def update_running_moments(self, batch_moments: Tensor) -> None:
        parts = batch_moments.split([len(layer.bias) for layer in self._layers], 1)
        torch.foreach.lerp_([layer.moments for layer in self._layers], parts, self._momentum)


def insert_batch_renorm(module: nn.Module) -> None:
    """Normalize the input of each linear layer in `module`."""
    for name, child in list(module.named_children()):
        if isinstance(child, nn.Linear):
            module.add_module(name, nn.Sequential(BatchRenorm(child.in_features), child))
        else:
            insert_batch_renorm(child)
