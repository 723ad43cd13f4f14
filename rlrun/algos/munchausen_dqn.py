"""Munchausen DQN (Vieillard et al., 2020): soft Q-learning with log-policy added to the reward."""

from typing import Self

import torch
from pydantic import model_validator
from torch import Tensor

from rlrun.algos.dqn import DQNSettings, td_loss
from rlrun.algos.q_learning import QAgent, of_action
from rlrun.algos.q_model import QModel, mask_q_values
from rlrun.algos.settings import QSettings
from rlrun.buffers.replay import Batch
from rlrun.core.settings import Fraction, Positive
from rlrun.nets.encoder import Inputs
from rlrun.nets.updater import Loss


class MunchausenSettings(QSettings):
    temperature: Positive
    munchausen_scale: Fraction
    munchausen_clip: Positive

    @model_validator(mode="after")
    def _check_double(self) -> Self:
        if self.double:
            raise ValueError("algo.double has no effect, since a soft target selects no action")
        return self


class MunchausenDQNSettings(MunchausenSettings, DQNSettings):
    pass


def compute_munchausen_targets(
    settings: MunchausenSettings,
    batch: Batch,
    inputs: Inputs,
    q_values: Tensor,
    next_inputs: Inputs,
    next_samples: Tensor,
) -> Tensor:
    """`[B, K]` targets, from `[B, actions]` values and `[B, actions, K]` next returns."""
    temperature = settings.temperature
    log_policy = (mask_q_values(q_values, inputs) / temperature).log_softmax(1)
    bonus = (temperature * of_action(log_policy, batch.action)).clamp(min=-settings.munchausen_clip)
    next_policy = (mask_q_values(next_samples.mean(2), next_inputs) / temperature).softmax(1)
    entropy = torch.special.entr(next_policy).sum(1, keepdim=True)
    soft_values = (next_policy[:, :, None] * next_samples).sum(1) + temperature * entropy
    reward = batch.reward + settings.munchausen_scale * bonus
    return reward[:, None] + batch.discount[:, None] * soft_values


class MunchausenDQN(QAgent[MunchausenDQNSettings, QModel[MunchausenDQNSettings]]):
    settings_class = MunchausenDQNSettings
    model_class = QModel

    def loss(self, batch: Batch) -> Loss:
        inputs, next_inputs = self.model.encoder(batch.obs), self.model.encoder(batch.next_obs)
        with torch.no_grad():
            q_values, next_values = self.target(inputs), self.target(next_inputs)[:, :, None]
            target = compute_munchausen_targets(
                self.settings, batch, inputs, q_values, next_inputs, next_values
            ).squeeze(1)
        q = of_action(self.online(inputs), batch.action)
        losses = td_loss(q, target, batch.weight, self.settings.loss)
        return Loss(losses.mean(), {"q": q}, errors=q.detach() - target)
