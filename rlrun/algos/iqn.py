"""IQN (Dabney et al., 2018): each action's return as a function of the quantile level."""

import math

import torch
from torch import Tensor, nn

from rlrun.algos.context import RunContext
from rlrun.algos.q_learning import QAgent, of_action
from rlrun.algos.q_model import QModel, build_q_head, mask_q_values
from rlrun.algos.qr_dqn import QRSettings, compute_quantile_huber_loss
from rlrun.buffers.replay import Batch
from rlrun.core.settings import Size
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.encoder import Inputs
from rlrun.nets.updater import Loss


class IQNSettings(QRSettings):
    target_quantiles: Size
    acting_quantiles: Size
    cosines: Size


class ImplicitQuantileHead(nn.Module):
    """From features to `[B, actions, levels]`, by default at the evenly spaced `acting_levels`."""

    frequencies: Tensor
    acting_levels: Tensor

    def __init__(self, settings: IQNSettings, builder: NetworkBuilder, features: int) -> None:
        super().__init__()
        self.embedding = builder.build_head(settings.cosines, features, gain=math.sqrt(2))
        self.head = build_q_head(settings, builder, features)
        frequencies = math.pi * torch.arange(1, settings.cosines + 1)
        levels = (torch.arange(settings.acting_quantiles) + 0.5) / settings.acting_quantiles
        self.register_buffer("frequencies", frequencies, persistent=False)
        self.register_buffer("acting_levels", levels[None], persistent=False)

    def forward(self, features: Tensor, levels: Tensor | None = None) -> Tensor:
        """`levels` has a row for each sample; further rows are ignored."""
        levels = self.acting_levels if levels is None else levels[: len(features)]
        embedding = self.embedding((levels.reshape(-1, 1) * self.frequencies).cos()).relu()
        product = features[:, None] * embedding.unflatten(0, levels.shape)
        return self.head(product.flatten(0, 1)).unflatten(0, (-1, levels.shape[1])).transpose(1, 2)


class IQNModel(QModel[IQNSettings]):
    def build_head(
        self, settings: IQNSettings, builder: NetworkBuilder, features: int
    ) -> nn.Module:
        return ImplicitQuantileHead(settings, builder, features)

    def compute_q_values(self, outputs: Tensor) -> Tensor:
        return outputs.mean(2)


class QuantileLevels:
    """The random levels of a batch, redrawn in place, since a loss may not draw random numbers."""

    def __init__(self, settings: IQNSettings, device: torch.device) -> None:
        self._kappa = settings.kappa
        self.online, self.target = (
            torch.zeros(settings.batch_size, count, device=device)
            for count in (settings.quantiles, settings.target_quantiles)
        )

    def resample_levels(self) -> None:
        self.online.uniform_()
        self.target.uniform_()

    def compute_regression_loss(self, quantiles: Tensor, targets: Tensor, weight: Tensor) -> Loss:
        kappa, levels = self._kappa, self.online[: len(quantiles)]
        losses = compute_quantile_huber_loss(quantiles, targets, kappa, levels) / kappa
        return Loss((weight * losses).mean(), {"q": quantiles}, errors=losses.detach())


class IQN(QAgent[IQNSettings, IQNModel]):
    settings_class = IQNSettings
    model_class = IQNModel

    def __init__(self, settings: IQNSettings, model: IQNModel, context: RunContext) -> None:
        super().__init__(settings, model, context)
        self.levels = QuantileLevels(settings, self.device)

    def update(self, batch: Batch) -> Loss:
        self.levels.resample_levels()
        return super().update(batch)

    def loss(self, batch: Batch) -> Loss:
        with torch.no_grad():
            inputs = self.model.encoder(batch.next_obs)
            features, head = compute_features(self.target, inputs)
            selector_outputs = self.online(inputs) if self.settings.double else head(features)
            action = mask_q_values(selector_outputs.mean(2), inputs).argmax(1)
            following = of_action(head(features, self.levels.target), action)
        features, head = compute_features(self.online, self.model.encoder(batch.obs))
        quantiles = of_action(head(features, self.levels.online), batch.action)
        targets = batch.reward[:, None] + batch.discount[:, None] * following
        return self.levels.compute_regression_loss(quantiles, targets, batch.weight)


def compute_features(network: nn.Module, inputs: Inputs) -> tuple[Tensor, nn.Module]:
    """The input of the network's `ImplicitQuantileHead`, and that head."""
    torso, *layers, head = network.children()
    features = torso(inputs)
    for layer in layers:
        features = layer(features)
    return features, head
