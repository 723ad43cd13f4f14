"""Building blocks of torsos and heads."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from rlrun.nets.dense import apply_linear

CHUNK_PIXELS = 2**20
MAX_CHUNKS = 8  # each adds to the time that compiling takes


class NoisyLinear(nn.Linear):
    """A dense layer with factorized Gaussian noise (Fortunato et al., 2018).

    The noise is zero until `resample_noise`, and is not saved: a loaded model is deterministic.
    """

    noise: Tensor

    def __init__(self, inputs: int, outputs: int, sigma: float) -> None:
        super().__init__(inputs, outputs)
        start = sigma / math.sqrt(inputs)
        self.weight_sigma = nn.Parameter(torch.full((outputs, inputs), start))
        self.bias_sigma = nn.Parameter(torch.full((outputs,), start))
        self.register_buffer("noise", torch.zeros(inputs + outputs), persistent=False)

    def resample_noise(self) -> None:
        normal = torch.randn_like(self.noise)
        torch.copysign(normal.abs().sqrt_(), normal, out=self.noise)

    def forward(self, input: Tensor) -> Tensor:
        noise_in, noise_out = self.noise.split([self.in_features, self.out_features])
        weight = torch.addcmul(self.weight, self.weight_sigma, torch.outer(noise_out, noise_in))
        return apply_linear(input, weight, torch.addcmul(self.bias, self.bias_sigma, noise_out))


class SharedBiasLinear(nn.Linear):
    """A dense layer whose outputs all have the same bias."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.bias = nn.Parameter(self.bias.detach()[:1].clone())

    def forward(self, input: Tensor) -> Tensor:
        return apply_linear(input, self.weight, None) + self.bias


class ChannelNorm(nn.LayerNorm):
    """LayerNorm over the channels at each position of a feature map."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class Convolutions(nn.Sequential):
    """On a CPU, a large batch is split into chunks whose feature maps fit in the cache."""

    def forward(self, input: Tensor) -> Tensor:
        run = super().forward
        if torch.compiler.is_exporting() or not input.is_cpu or input.numel() <= CHUNK_PIXELS:
            return run(input)
        chunks = input.chunk(min(math.ceil(input.numel() / CHUNK_PIXELS), MAX_CHUNKS))
        return torch.cat([run(chunk) for chunk in chunks])


class FlattenMap(nn.Module):
    """Flattens channels-last feature maps without a copy."""

    def forward(self, x: Tensor) -> Tensor:
        return x.permute(0, 2, 3, 1).flatten(1)


class Residual(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


class Branches(nn.ModuleList):
    """Passes each input through its own branch, and joins the results."""

    def forward(self, inputs: tuple[Tensor, ...]) -> Tensor:
        features = [branch(x) for branch, x in zip(self, inputs, strict=True)]
        return features[0] if len(features) == 1 else torch.cat(features, 1)


class Torso(nn.Sequential):
    """From inputs to float32 features. Mixed precision ends here: heads stay in float32."""

    autocast_dtype: torch.dtype | None = None

    def forward(self, input: tuple[Tensor, ...]) -> Tensor:
        if self.autocast_dtype is None:
            return self.compute_features(input)
        # A cached cast would be stale after an update.
        with torch.autocast(input[0].device.type, self.autocast_dtype, cache_enabled=False):
            return self.compute_features(input).float()

    def compute_features(self, inputs: Any) -> Tensor:
        for layer in self:
            inputs = layer(inputs)
        return inputs


class UnpackInputs(Torso):
    """Passes the inputs to a user's torso as separate arguments."""

    def __init__(self, torso: nn.Module) -> None:
        super().__init__()
        self.torso = torso

    def compute_features(self, inputs: Any) -> Tensor:
        return self.torso(*inputs)


class Dueling(nn.Module):
    """A value stream plus a centered advantage stream, as `[B, actions * atoms]`."""

    def __init__(self, value: nn.Module, advantage: nn.Module, actions: int) -> None:
        super().__init__()
        self.value, self.advantage, self.actions = value, advantage, actions

    def forward(self, features: Tensor) -> Tensor:
        advantage = self.advantage(features).unflatten(1, (self.actions, -1))
        centered = advantage - advantage.mean(1, keepdim=True)
        return (self.value(features).unsqueeze(1) + centered).flatten(1)


class ScaleGradient(nn.Module):
    def __init__(self, factor: float) -> None:
        super().__init__()
        self.factor = factor

    def forward(self, x: Tensor) -> Tensor:
        return x.detach() + self.factor * (x - x.detach())


def list_noisy_layers(module: nn.Module) -> list[NoisyLinear]:
    return [layer for layer in module.modules() if isinstance(layer, NoisyLinear)]


def resample_noise(layers: list[NoisyLinear]) -> None:
    for layer in layers:
        layer.resample_noise()
