"""TQC (Kuznetsov et al., 2020): SAC whose critics' pooled quantiles are truncated at the top."""

from typing import Self

import torch
from pydantic import model_validator
from torch import Tensor

from rlrun.algos.qr_dqn import compute_quantile_huber_loss
from rlrun.algos.sac import SAC, SACModel, SACSettings
from rlrun.buffers.replay import Batch
from rlrun.core.settings import Count, Size
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.encoder import Inputs
from rlrun.nets.updater import Loss


class TQCSettings(SACSettings):
    quantiles: Size
    dropped_quantiles: Count

    @model_validator(mode="after")
    def _check_quantiles(self) -> Self:
        if self.dropped_quantiles >= self.quantiles:
            raise ValueError("algo.dropped_quantiles must be below algo.quantiles")
        return self


class TQCModel(SACModel):
    def __init__(self, settings: TQCSettings, builder: NetworkBuilder) -> None:
        super().__init__(settings, builder, settings.quantiles)

    def compute_q(self, inputs: Inputs, action: Tensor) -> Tensor:
        return self.critics(inputs, action).mean(1)


class TQC(SAC[TQCSettings]):
    settings_class = TQCSettings
    model_class = TQCModel

    def compute_critic_loss(self, batch: Batch, noise: Tensor) -> Loss:
        critic_count, count = self.settings.critics, self.settings.quantiles
        with torch.no_grad():
            next_inputs, next_action, bonus = self.sample_next_action(batch, noise)
            pooled = self.target(next_inputs, next_action).sort(1).values
            kept = pooled[:, : critic_count * (count - self.settings.dropped_quantiles)]
            targets = batch.reward[:, None] + batch.discount[:, None] * (kept + bonus[:, None])
        quantiles = self.model.critics(self.model.encoder(batch.obs), batch.action)
        levels = (torch.arange(critic_count * count, device=quantiles.device) % count + 0.5) / count
        losses = compute_quantile_huber_loss(quantiles, targets, 1.0, levels) / len(levels)
        total = (batch.weight * losses).mean()
        return Loss(total, {"q": quantiles, "critic_loss": total}, losses.detach())
