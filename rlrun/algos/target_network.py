"""A delayed copy of a network, for bootstrap targets."""

import copy

import torch
from torch import Tensor, nn

from rlrun.core.state import Stateful


class TargetNetwork(Stateful):
    """`module` moves the fraction `tau` toward `online` every `period` updates."""

    saved = ("module",)

    def __init__(self, online: nn.Module, tau: float, period: int) -> None:
        self.module = copy.deepcopy(online).requires_grad_(False)
        self.tau, self.period = tau, period
        self._parameters: list[list[Tensor]] = [[*x.parameters()] for x in (self.module, online)]
        self._buffer_pairs = list(zip(self.module.buffers(), online.buffers(), strict=True))

    @torch.no_grad()
    def update_weights(self) -> None:
        torch.foreach.lerp_(self._parameters[0], self._parameters[1], self.tau)
        for target_buffer, online_buffer in self._buffer_pairs:
            target_buffer.copy_(online_buffer)
