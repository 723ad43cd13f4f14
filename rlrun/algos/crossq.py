"""CrossQ (Bhatt et al., 2024): SAC with batch renormalization in place of a target network."""

from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from rlrun.algos.actor_critic import ActorCriticUpdate, compute_squared_error_loss
from rlrun.algos.context import RunContext
from rlrun.algos.sac import SAC, SACModel, SACSettings
from rlrun.buffers.replay import Batch
from rlrun.core.settings import Count, Fraction, Size
from rlrun.nets.batch_renorm import BatchStatistics, insert_batch_renorm
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.updater import Loss

MOMENTS = "batch_moments"  # a loss returns them among its metrics, since it may change no state


class CrossQSettings(SACSettings):
    batch_size: Annotated[Size, Field(ge=2)]
    renorm_momentum: Annotated[Fraction, Field(gt=0)]
    renorm_warmup: Count


class CrossQModel(SACModel):
    def __init__(self, settings: CrossQSettings, builder: NetworkBuilder) -> None:
        super().__init__(settings, builder)
        insert_batch_renorm(self.actor)
        insert_batch_renorm(self.critics)


class CrossQ(SAC[CrossQSettings]):
    settings_class = CrossQSettings
    model_class = CrossQModel
    has_target_network = False

    def __init__(self, settings: CrossQSettings, model: SACModel, context: RunContext) -> None:
        super().__init__(settings, model, context)
        self.critic_statistics = BatchStatistics(model.critics, settings.renorm_momentum)
        self.actor_statistics = BatchStatistics(model.actor, settings.renorm_momentum)
        self.run_update = CrossQUpdate(self, self.critic_step, self.actor_step)

    def compute_critic_loss(self, batch: Batch, noise: Tensor) -> Loss:
        next_inputs, next_action, bonus = self.sample_next_action(batch, noise)
        # Both halves are one batch, so that the same moments normalize them.
        pairs = zip(self.model.encoder(batch.obs), next_inputs, strict=True)
        inputs, action = tuple(map(torch.cat, pairs)), torch.cat([batch.action, next_action])
        with self.critic_statistics.record_batch():
            q, next_q = self.model.critics(inputs, action).chunk(2)
        target = batch.reward + batch.discount * (next_q.detach().amin(1) + bonus)
        loss = compute_squared_error_loss(q, target, batch.weight, 0.5)
        return _attach_moments(loss, self.critic_statistics)

    def compute_actor_loss(self, obs: tuple[Tensor, ...], noise: Tensor) -> Loss:
        with self.actor_statistics.record_batch():
            loss = super().compute_actor_loss(obs, noise)
        return _attach_moments(loss, self.actor_statistics)


class CrossQUpdate(ActorCriticUpdate):
    """Also updates the running moments, which a loss may not change."""

    agent: CrossQ

    def update_critics(self, batch: Batch, noise: Tensor) -> Loss:
        statistics, warmup = self.agent.critic_statistics, self.agent.settings.renorm_warmup
        torch.gt(self.critic_step.step, warmup, out=statistics.is_warm)
        return _apply_moments(super().update_critics(batch, noise), statistics)

    def update_actor(self, batch: Batch, noise: Tensor) -> Loss:
        statistics, warmup = self.agent.actor_statistics, self.agent.settings.renorm_warmup
        torch.gt(self.actor_step.step, warmup, out=statistics.is_warm)
        return _apply_moments(super().update_actor(batch, noise), statistics)


def _attach_moments(loss: Loss, statistics: BatchStatistics) -> Loss:
    return loss._replace(metrics=loss.metrics | {MOMENTS: statistics.get_batch_moments()})


def _apply_moments(loss: Loss, statistics: BatchStatistics) -> Loss:
    metrics = dict(loss.metrics)
    statistics.update_running_moments(metrics.pop(MOMENTS))
    return loss._replace(metrics=metrics)
