"""TD3 (Fujimoto et al., 2018). With one critic, no delay and no target noise, it is DDPG."""

import torch
from torch import Tensor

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
from rlrun.core.settings import NonNegative, Positive
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.encoder import Inputs
from rlrun.nets.updater import Loss


class TD3Settings(ActorCriticSettings):
    action_noise: NonNegative
    target_noise: NonNegative
    target_noise_clip: Positive


class TD3Model(ActorCriticModel):
    def __init__(self, settings: TD3Settings, builder: NetworkBuilder) -> None:
        super().__init__(settings, builder)
        self.action_noise = settings.action_noise

    def compute_q(self, inputs: Inputs, action: Tensor) -> Tensor:
        return self.critics(inputs, action, count=1).squeeze(1)

    def sample_action(self, inputs: Inputs, noise: Tensor) -> Tensor:
        return (self.compute_greedy_action(inputs) + self.action_noise * noise).clamp(-1, 1)


class TD3(OffPolicyAgent[TD3Settings, TD3Model]):
    settings_class = TD3Settings
    model_class = TD3Model
    action_kinds = ("continuous",)

    def __init__(self, settings: TD3Settings, model: TD3Model, context: RunContext) -> None:
        super().__init__(settings, model, context)
        self.target = self.add_target_network(model.critics)
        self.target_actor = self.add_target_network(model.actor)
        self.critic_step = self.add_train_step(model.critics, self.compute_critic_loss)
        self.actor_step = self.add_train_step(model.actor, self.compute_actor_loss)
        self.run_update = ActorCriticUpdate(self, self.critic_step, self.actor_step)

    def create_policy(self) -> SamplingPolicy:
        return create_sampling_policy(self)

    def update(self, batch: Batch) -> Loss:
        return self.run_update(batch)

    def compute_critic_loss(self, batch: Batch, noise: Tensor) -> Loss:
        settings, limit = self.settings, self.settings.target_noise_clip
        with torch.no_grad():
            next_inputs = self.model.encoder(batch.next_obs)
            smoothing = (settings.target_noise * noise).clamp(-limit, limit)
            next_action = (self.target_actor(next_inputs).tanh() + smoothing).clamp(-1, 1)
            target = batch.reward + batch.discount * self.target(next_inputs, next_action).amin(1)
        q = self.model.critics(self.model.encoder(batch.obs), batch.action)
        return compute_squared_error_loss(q, target, batch.weight, 1.0)

    def compute_actor_loss(self, obs: tuple[Tensor, ...], _noise: Tensor) -> Loss:
        inputs = self.model.encoder(obs)
        total = -self.model.compute_q(inputs, self.model.compute_greedy_action(inputs)).mean()
        return Loss(total, {"actor_loss": total})
