"""QR-DQN (Dabney et al., 2018): each action's return as evenly spaced quantiles."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rlrun.algos.q_learning import QAgent
from rlrun.algos.q_model import QModel, build_q_head
from rlrun.algos.settings import QSettings
from rlrun.buffers.replay import Batch
from rlrun.core.settings import Positive, Size
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.updater import Loss


class QRSettings(QSettings):
    quantiles: Size
    kappa: Positive


class QRModel(QModel[QRSettings]):
    """The network gives `[B, actions, quantiles]`."""

    def build_head(self, settings: QRSettings, builder: NetworkBuilder, features: int) -> nn.Module:
        head = build_q_head(settings, builder, features, settings.quantiles)
        return nn.Sequential(head, nn.Unflatten(1, (-1, settings.quantiles)))

    def compute_q_values(self, outputs: Tensor) -> Tensor:
        return outputs.mean(2)


def compute_quantile_huber_loss(
    quantiles: Tensor, targets: Tensor, kappa: float, levels: Tensor | None = None
) -> Tensor:
    """Each sample's loss: summed over its quantiles, averaged over its targets.

    `levels` broadcasts to `quantiles`, and is evenly spaced by default.
    """
    if levels is None:
        count = quantiles.shape[1]
        levels = (torch.arange(count, device=quantiles.device) + 0.5) / count
    levels = levels[..., None]
    estimate, target = torch.broadcast_tensors(quantiles[:, :, None], targets[:, None, :])
    huber = F.huber_loss(estimate, target, reduction="none", delta=kappa)
    return (torch.where(target < estimate, 1 - levels, levels) * huber).mean(2).sum(1)


class QRDQN(QAgent[QRSettings, QRModel]):
    settings_class = QRSettings
    model_class = QRModel

    def loss(self, batch: Batch) -> Loss:
        targets = batch.reward[:, None] + batch.discount[:, None] * self.following(batch)
        quantiles = self.taken(batch)
        losses = compute_quantile_huber_loss(quantiles, targets, self.settings.kappa)
        return Loss((batch.weight * losses).mean(), {"q": quantiles}, errors=losses)
