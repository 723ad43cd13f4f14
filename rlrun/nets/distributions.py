"""A policy's action distributions, as functions of its network's outputs.

Actions are `[B, dimensions]`. Noise is an argument, so that a sample can be repeated or correlated.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rlrun.core.specs import Array
from rlrun.utils.devices import get_namespace

HALF_LOG_TWO_PI = 0.5 * math.log(2 * math.pi)
MASKED_LOGIT = -1e9  # a logit; minus infinity would make the entropy NaN


class Categorical(nn.Module):
    """One independent choice for each dimension."""

    padding: Tensor
    mask_indices: Tensor  # of each output in an action mask; any index for padding

    def __init__(self, counts: list[int]) -> None:
        super().__init__()
        self.shape = (len(counts), max(counts))
        self.output_size = math.prod(self.shape)
        self.is_ragged = min(counts) < max(counts)
        is_padding = torch.arange(max(counts)) >= torch.tensor(counts)[:, None]
        self.register_buffer("padding", MASKED_LOGIT * is_padding, persistent=False)
        self.register_buffer("mask_indices", (~is_padding).flatten().cumsum(0) - 1, False)

    def mask_outputs(self, outputs: Tensor, mask: Tensor) -> Tensor:
        """Give probability 0 to each choice whose entry of `mask`, `[B, sum(counts)]`, is false."""
        mask = mask[:, self.mask_indices] if self.is_ragged else mask
        return torch.where(mask, outputs, MASKED_LOGIT)

    def sample_noise(self, batch_size: int, rng: Any) -> Array:
        noise = rng.gumbel(size=(batch_size, *self.shape))
        xp = get_namespace(noise)
        return xp.asarray(noise, dtype=xp.float32)

    def compute_mode(self, outputs: Tensor) -> Tensor:
        return self._to_logits(outputs).argmax(2)

    def sample_action(self, outputs: Tensor, noise: Tensor) -> Tensor:
        return (self._to_logits(outputs) + noise).argmax(2)

    def compute_log_prob_and_entropy(
        self, outputs: Tensor, action: Tensor
    ) -> tuple[Tensor, Tensor]:
        log_probs = self._to_logits(outputs).log_softmax(2)
        entropy = -(log_probs.exp() * log_probs).sum((1, 2))
        return log_probs.gather(2, action[:, :, None]).sum((1, 2)), entropy

    def _to_logits(self, outputs: Tensor) -> Tensor:
        logits = outputs.view(-1, *self.shape)
        return logits + self.padding if self.is_ragged else logits


class Gaussian(nn.Module):
    """Independent normals, whose sigma is a parameter, or the softplus of further outputs."""

    log_scale: Tensor

    def __init__(self, scale: Tensor, log_sigma: float | None, tanh_mean: bool) -> None:
        super().__init__()
        self.size = len(scale)
        self.tanh_mean = tanh_mean
        self.output_size = self.size * (2 if log_sigma is None else 1)
        self.log_sigma = (
            None if log_sigma is None else nn.Parameter(torch.full_like(scale, log_sigma))
        )
        self.register_buffer("log_scale", scale.clamp(min=1e-12).log(), persistent=False)

    def sample_noise(self, batch_size: int, rng: Any) -> Array:
        return rng.standard_normal((batch_size, self.size), np.float32)

    def compute_mode(self, outputs: Tensor) -> Tensor:
        mean = outputs if self.log_sigma is not None else outputs[:, : self.size]
        return mean.tanh() if self.tanh_mean else mean

    def sample_action(self, outputs: Tensor, noise: Tensor) -> Tensor:
        return torch.addcmul(
            self.compute_mode(outputs), self._compute_log_sigma(outputs).exp(), noise
        )

    def compute_log_prob_and_entropy(
        self, outputs: Tensor, action: Tensor
    ) -> tuple[Tensor, Tensor]:
        log_sigma = self._compute_log_sigma(outputs)
        distance = ((action - self.compute_mode(outputs)) / log_sigma.exp()).square().sum(1)
        log_normalizer = log_sigma.sum(-1) + self.size * HALF_LOG_TWO_PI
        return -0.5 * distance - log_normalizer, log_normalizer + 0.5 * self.size

    def _compute_log_sigma(self, outputs: Tensor) -> Tensor:
        if self.log_sigma is not None:
            return self.log_sigma
        # The softplus is in the env's units, which are `scale` times the network's.
        return F.softplus(outputs[:, self.size :]).clamp(min=1e-6).log() - self.log_scale


def sample_squashed_normal(outputs: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
    """The tanh of a normal sample, and its log-probability. `outputs` is means, then log sigmas."""
    mean, log_sigma = outputs.chunk(2, 1)
    log_sigma = log_sigma.clamp(-20, 2)
    pre_tanh = torch.addcmul(mean, log_sigma.exp(), noise)
    log_slope = 2 * (math.log(2) - pre_tanh - F.softplus(-2 * pre_tanh))  # log(1 - tanh^2), stably
    return pre_tanh.tanh(), -(0.5 * noise.square() + HALF_LOG_TWO_PI + log_sigma + log_slope).sum(1)
