"""Death-aware DQN.

Q is the return, D the discounted probability of dying, and U = Q - b D the utility that the agent
maximizes. Each has a head of its own.
"""

from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from rlrun.algos.context import RunContext
from rlrun.algos.q_learning import QAgent
from rlrun.algos.q_model import QModel, build_q_head
from rlrun.algos.settings import QSettings
from rlrun.buffers.replay import Batch
from rlrun.core.settings import Real
from rlrun.core.transition import StepResult
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.encoder import Inputs
from rlrun.nets.updater import Loss

HEADS = ("q", "d", "u")


class QDUSettings(QSettings):
    death_weight: Real
    death: Literal["terminated", "life_loss", "info"]
    death_key: str


class StackedHeads(nn.ModuleDict):
    def forward(self, features: Tensor) -> Tensor:
        return torch.stack([head(features) for head in self.values()], 2)


class QDUModel(QModel[QDUSettings]):
    """The network gives `[B, actions, 3]`: Q, D and U."""

    def build_head(
        self, settings: QDUSettings, builder: NetworkBuilder, features: int
    ) -> nn.Module:
        heads = StackedHeads({name: build_q_head(settings, builder, features) for name in HEADS})
        for name in ("d", "u"):
            for stream in heads[name].modules():
                if isinstance(stream, nn.Sequential):
                    nn.init.ones_(stream[-1].get_parameter("bias"))
        return heads

    def compute_q_values(self, outputs: Tensor) -> Tensor:
        return outputs[:, :, 2]

    def compute_values(self, inputs: Inputs) -> dict[str, Tensor]:
        return dict(zip(HEADS, self.net(inputs).unbind(2), strict=True))


class QDU(QAgent[QDUSettings, QDUModel]):
    settings_class = QDUSettings
    model_class = QDUModel
    reward_shape = (2,)  # replay discounts deaths just as it does rewards

    def __init__(self, settings: QDUSettings, model: QDUModel, context: RunContext) -> None:
        super().__init__(settings, model, context)
        # The weight is a term of U.
        self.reward_scaler.observe_rewards(np.array([settings.death_weight]), np.array([False]))

    def compute_reward(self, result: StepResult) -> np.ndarray:
        return np.column_stack([result.reward, self._detect_deaths(result)])

    def loss(self, batch: Batch) -> Loss:
        next_values = self.following(batch)[:, :2]
        y_q, y_d = (batch.reward + batch.discount[:, None] * next_values).unbind(1)
        penalty = self.settings.death_weight * y_d * self.reward_scaler.factor[0]
        target = torch.stack([y_q, y_d, y_q - penalty], 1)
        qdu = self.taken(batch)
        losses = (batch.weight[:, None] * F.huber_loss(qdu, target, reduction="none")).mean(0)
        names = (*HEADS, *(f"loss_{name}" for name in HEADS))
        metrics = dict(zip(names, (*qdu.detach().unbind(1), *losses.detach()), strict=True))
        return Loss(losses.sum(), metrics, errors=(qdu.detach() - target)[:, 2])

    def _detect_deaths(self, result: StepResult) -> np.ndarray:
        if self.settings.death == "info":
            return np.array([bool(info.get(self.settings.death_key)) for info in result.infos])
        return result.life_lost if self.settings.death == "life_loss" else result.terminal
