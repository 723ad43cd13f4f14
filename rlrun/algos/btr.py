"""The learner of Beyond The Rainbow (Clark et al., 2025): IQN with Munchausen targets."""

import torch

from rlrun.algos.context import RunContext
from rlrun.algos.iqn import IQNModel, IQNSettings, QuantileLevels, compute_features
from rlrun.algos.munchausen_dqn import MunchausenSettings, compute_munchausen_targets
from rlrun.algos.q_learning import QAgent, of_action
from rlrun.buffers.replay import Batch
from rlrun.nets.updater import Loss


class BTRSettings(MunchausenSettings, IQNSettings):
    pass


class BTR(QAgent[BTRSettings, IQNModel]):
    settings_class = BTRSettings
    model_class = IQNModel

    def __init__(self, settings: BTRSettings, model: IQNModel, context: RunContext) -> None:
        super().__init__(settings, model, context)
        self.levels = QuantileLevels(settings, self.device)

    def update(self, batch: Batch) -> Loss:
        self.levels.resample_levels()
        return super().update(batch)

    def loss(self, batch: Batch) -> Loss:
        inputs, next_inputs = self.model.encoder(batch.obs), self.model.encoder(batch.next_obs)
        features, head = compute_features(self.online, inputs)
        outputs = head(features, self.levels.online)
        with torch.no_grad():  # unlike in Munchausen DQN, the online network gives the bonus
            next_features, target_head = compute_features(self.target, next_inputs)
            next_outputs = target_head(next_features, self.levels.target)
            targets = compute_munchausen_targets(
                self.settings, batch, inputs, outputs.mean(2), next_inputs, next_outputs
            )
        quantiles = of_action(outputs, batch.action)
        errors = (targets[:, None] - quantiles.detach()[:, :, None]).abs().mean(2).sum(1)
        loss = self.levels.compute_regression_loss(quantiles, targets, batch.weight)
        return loss._replace(errors=errors)
