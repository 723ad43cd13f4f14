"""Soft actor-critic with a learned temperature (Haarnoja et al., 2018), for bounded actions."""

import math
from typing import ClassVar

import torch
from torch import Tensor, nn

from rlrun.algos.actor_critic import (
    ActorCriticModel,
    ActorCriticSettings,
    ActorCriticUpdate,
    compute_squared_error_loss,
    create_sampling_policy,
)
from rlrun.algos.context import RunContext
from rlrun.algos.exploration import SamplingPolicy
from rlrun.algos.off_policy import OffPolicyAgent
from rlrun.buffers.replay import Batch
from rlrun.core.settings import Auto, Positive, Real
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.distributions import sample_squashed_normal
from rlrun.nets.encoder import Inputs
from rlrun.nets.updater import Loss


class SACSettings(ActorCriticSettings):
    temperature: Positive
    learn_temperature: bool
    target_entropy: Real | Auto


class SACModel(ActorCriticModel):
    def __init__(
        self, settings: SACSettings, builder: NetworkBuilder, critic_outputs: int = 1
    ) -> None:
        super().__init__(settings, builder, 2, critic_outputs)
        self.log_temperature = nn.ParameterList([torch.tensor(math.log(settings.temperature))])
        self.log_temperature.requires_grad_(settings.learn_temperature)

    def sample_action(self, inputs: Inputs, noise: Tensor) -> Tensor:
        return sample_squashed_normal(self.actor(inputs), noise)[0]


class SAC[S: SACSettings](OffPolicyAgent[S, SACModel]):
    settings_class: ClassVar[type[SACSettings]] = SACSettings
    model_class: ClassVar[type[SACModel]] = SACModel
    action_kinds = ("continuous",)
    has_target_network: ClassVar[bool] = True

    def __init__(self, settings: S, model: SACModel, context: RunContext) -> None:
        super().__init__(settings, model, context)
        entropy = settings.target_entropy
        self.target_entropy = -model.spaces.actions.size if entropy == "auto" else entropy
        if self.has_target_network:
            self.target = self.add_target_network(model.critics)
        self.critic_step = self.add_train_step(model.critics, self.compute_critic_loss)
        actor_and_temperature = nn.ModuleList([model.actor, model.log_temperature])
        self.actor_step = self.add_train_step(actor_and_temperature, self.compute_actor_loss)
        self.run_update = ActorCriticUpdate(self, self.critic_step, self.actor_step)

    def create_policy(self) -> SamplingPolicy:
        return create_sampling_policy(self)

    def update(self, batch: Batch) -> Loss:
        return self.run_update(batch)

    def compute_critic_loss(self, batch: Batch, noise: Tensor) -> Loss:
        with torch.no_grad():
            next_inputs, next_action, bonus = self.sample_next_action(batch, noise)
            soft_value = self.target(next_inputs, next_action).amin(1) + bonus
            target = batch.reward + batch.discount * soft_value
        q = self.model.critics(self.model.encoder(batch.obs), batch.action)
        return compute_squared_error_loss(q, target, batch.weight, 0.5)

    def compute_actor_loss(self, obs: tuple[Tensor, ...], noise: Tensor) -> Loss:
        """The actor's loss plus the temperature's. Each reaches only its own parameters."""
        model = self.model
        inputs, log_temperature = model.encoder(obs), model.log_temperature[0]
        action, log_prob = sample_squashed_normal(model.actor(inputs), noise)
        temperature, entropy = self._compute_temperature(), -log_prob.detach().mean()
        actor = (temperature * log_prob - model.compute_q(inputs, action)).mean()
        total = actor + log_temperature * (entropy - self.target_entropy)
        return Loss(total, {"actor_loss": actor, "entropy": entropy, "temperature": temperature})

    @torch.no_grad()
    def sample_next_action(self, batch: Batch, noise: Tensor) -> tuple[Inputs, Tensor, Tensor]:
        """The encoded next observations, the policy's actions there, and their entropy bonus."""
        next_inputs = self.model.encoder(batch.next_obs)
        action, log_prob = sample_squashed_normal(self.model.actor(next_inputs), noise)
        return next_inputs, action, -self._compute_temperature() * log_prob

    def _compute_temperature(self) -> Tensor:
        """A fixed temperature is in the env's units, and a learned one in the model's."""
        temperature = self.model.log_temperature[0].detach().exp()
        if self.settings.learn_temperature:
            return temperature
        return self.reward_scaler.scale_rewards(temperature)
