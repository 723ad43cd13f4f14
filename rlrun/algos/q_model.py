"""Networks of action values."""

from functools import partial

import torch
from torch import Tensor, nn

from rlrun.algos.settings import QSettings
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.context_encoder import get_action_mask
from rlrun.nets.dense import Dense
from rlrun.nets.encoder import Inputs
from rlrun.nets.layers import Dueling, NoisyLinear, ScaleGradient, SharedBiasLinear
from rlrun.nets.model import Model


def mask_q_values(q_values: Tensor, inputs: Inputs) -> Tensor:
    """`[B, actions]` values, with minus infinity for the actions that `env.action_mask` forbids.

    A row with no valid action is left unmasked, so that its maximum is finite.
    """
    if (mask := get_action_mask(inputs)) is None:
        return q_values
    return q_values.masked_fill(~mask & mask.any(1, keepdim=True), -torch.inf)


class ActionValueModel(Model):
    """`net` gives an output for each action, which `compute_q_values` reduces to its value."""

    net: nn.Module
    supports_action_mask = True

    def compute_q_values(self, outputs: Tensor) -> Tensor:
        """`[B, actions]`: the values that the policy maximizes."""
        return outputs

    def compute_greedy_action(self, inputs: Inputs) -> Tensor:
        return mask_q_values(self.compute_q_values(self.net(inputs)), inputs).argmax(1)

    def compute_values(self, inputs: Inputs) -> dict[str, Tensor]:
        return {"q": self.compute_q_values(self.net(inputs))}


class QModel[S: QSettings](ActionValueModel):
    def __init__(self, settings: S, builder: NetworkBuilder) -> None:
        super().__init__(settings, builder)
        torso, features = builder.build_torso()
        scaling = [ScaleGradient(settings.torso_gradient)] * (settings.torso_gradient != 1)
        self.net = nn.Sequential(torso, *scaling, self.build_head(settings, builder, features))

    def build_head(self, settings: S, builder: NetworkBuilder, features: int) -> nn.Module:
        return build_q_head(settings, builder, features)


def build_q_head(
    settings: QSettings, builder: NetworkBuilder, features: int, atoms: int = 1
) -> nn.Module:
    """From features to `[B, actions * atoms]`."""
    [actions] = builder.spaces.actions.counts
    build_stream = partial(
        builder.build_head,
        features,
        hidden=settings.head_hidden,
        linear=partial(NoisyLinear, sigma=settings.noisy) if settings.noisy else Dense,
        output_linear=SharedBiasLinear if settings.shared_bias else None,
    )
    if settings.dueling:
        return Dueling(build_stream(atoms), build_stream(actions * atoms), actions)
    return build_stream(actions * atoms)
