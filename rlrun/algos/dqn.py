"""DQN (Mnih et al., 2015). Double Q-learning, dueling and n-step returns are switches."""

from typing import ClassVar, Literal

from torch import Tensor
from torch.nn import functional as F

from rlrun.algos.q_learning import QAgent
from rlrun.algos.q_model import QModel
from rlrun.algos.settings import QSettings
from rlrun.buffers.replay import Batch
from rlrun.nets.updater import Loss

LossName = Literal["huber", "mse", "huber_after_weight"]


class DQNSettings(QSettings):
    loss: LossName


def td_loss(q: Tensor, target: Tensor, weight: Tensor, name: LossName) -> Tensor:
    """Each sample's weighted loss."""
    if name == "huber_after_weight":  # the prioritized replay paper clips weight x error
        return F.huber_loss(weight * q, weight * target, reduction="none") / weight
    penalty = F.huber_loss if name == "huber" else F.mse_loss
    return weight * penalty(q, target, reduction="none")


class DQN(QAgent[DQNSettings, QModel[DQNSettings]]):
    settings_class: ClassVar[type[DQNSettings]] = DQNSettings
    model_class = QModel

    def loss(self, batch: Batch) -> Loss:
        target = batch.reward + batch.discount * self.following(batch)
        q = self.taken(batch)
        losses = td_loss(q, target, batch.weight, self.settings.loss)
        return Loss(losses.mean(), {"q": q}, errors=q.detach() - target)
