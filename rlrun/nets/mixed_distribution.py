"""The distribution of an action with discrete and continuous dimensions, in that order."""

from typing import Any

import torch
from torch import Tensor, nn

from rlrun.core.specs import ActionSpec, Array
from rlrun.nets.decoder import ActionDecoder
from rlrun.nets.distributions import Categorical, Gaussian
from rlrun.utils.devices import get_namespace


class MixedDistribution(nn.Module):
    """Its parts are independent. Actions are floats, and noise is `[B, features]`."""

    def __init__(self, categorical: Categorical, gaussian: Gaussian) -> None:
        super().__init__()
        self.categorical, self.gaussian = categorical, gaussian
        self._output_sizes = [categorical.output_size, gaussian.output_size]
        self.output_size = sum(self._output_sizes)

    def mask_outputs(self, outputs: Tensor, mask: Tensor) -> Tensor:
        logits, parameters = outputs.split(self._output_sizes, 1)
        return torch.cat([self.categorical.mask_outputs(logits, mask), parameters], 1)

    def sample_noise(self, batch_size: int, rng: Any) -> Array:
        gumbel = self.categorical.sample_noise(batch_size, rng).reshape(batch_size, -1)
        normal = self.gaussian.sample_noise(batch_size, rng)
        return get_namespace(gumbel).concatenate([gumbel, normal], axis=1)

    def compute_mode(self, outputs: Tensor) -> Tensor:
        logits, parameters = outputs.split(self._output_sizes, 1)
        choices = self.categorical.compute_mode(logits)
        return torch.cat([choices.float(), self.gaussian.compute_mode(parameters)], 1)

    def sample_action(self, outputs: Tensor, noise: Tensor) -> Tensor:
        logits, parameters = outputs.split(self._output_sizes, 1)
        gumbel, normal = noise.split([self.categorical.output_size, self.gaussian.size], 1)
        choices = self.categorical.sample_action(logits, gumbel.view(-1, *self.categorical.shape))
        return torch.cat([choices.float(), self.gaussian.sample_action(parameters, normal)], 1)

    def compute_log_prob_and_entropy(
        self, outputs: Tensor, action: Tensor
    ) -> tuple[Tensor, Tensor]:
        logits, parameters = outputs.split(self._output_sizes, 1)
        choices, values = action.split([self.categorical.shape[0], self.gaussian.size], 1)
        discrete = self.categorical.compute_log_prob_and_entropy(logits, choices.long())
        continuous = self.gaussian.compute_log_prob_and_entropy(parameters, values)
        return discrete[0] + continuous[0], discrete[1] + continuous[1]


def create_distribution(
    actions: ActionSpec, decoder: ActionDecoder, log_sigma: float | None, tanh_mean: bool
) -> Categorical | Gaussian | MixedDistribution:
    counts = actions.counts
    if not actions.has_continuous:
        return Categorical(counts)
    gaussian = Gaussian(decoder.scale[len(counts) :], log_sigma, tanh_mean)
    return MixedDistribution(Categorical(counts), gaussian) if counts else gaussian
