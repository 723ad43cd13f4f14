"""What TD3, SAC and their descendants share: critics of bounded actions, and delayed updates."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rlrun.algos.exploration import SamplingPolicy
from rlrun.algos.off_policy import OffPolicyAgent
from rlrun.algos.settings import OffPolicySettings
from rlrun.buffers.replay import Batch
from rlrun.core.errors import InputError
from rlrun.core.settings import Correlation, Size
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.encoder import Inputs
from rlrun.nets.model import Model
from rlrun.nets.updater import Loss, TrainStep


class ActorCriticSettings(OffPolicySettings):
    noise_correlation: Correlation
    # The defaults are SAC's, whose config lacks these keys.
    critics: Size = 2
    policy_delay: Size = 1
    actor_hidden: list[Size] = []  # noqa: RUF012 (pydantic copies it)
    critic_hidden: list[Size] = []  # noqa: RUF012

    def estimate_update_count(self, steps: int) -> float:
        # The critics and the actor have separate train steps.
        return (1 + 1 / self.policy_delay) * super().estimate_update_count(steps)


class Critics(nn.Module):
    """Q networks with `outputs` each. The action joins the flat part of the observation."""

    def __init__(
        self, settings: ActorCriticSettings, builder: NetworkBuilder, outputs: int
    ) -> None:
        super().__init__()
        shapes = builder.encoder.shapes
        self.image_count = sum(len(shape) == 3 for shape in shapes)
        flat = sum(shape[0] for shape in shapes[self.image_count :]) + builder.spaces.actions.size
        joined_shapes = [*shapes[: self.image_count], (flat,)]
        torsos = [builder.build_torso(joined_shapes) for _ in range(settings.critics)]
        self.nets = nn.ModuleList(
            nn.Sequential(torso, builder.build_head(width, outputs, settings.critic_hidden))
            for torso, width in torsos
        )

    def forward(self, inputs: Inputs, action: Tensor, count: int | None = None) -> Tensor:
        """`[B, critics * outputs]`, of the first `count` critics if that is given."""
        joined = (*inputs[: self.image_count], torch.cat([*inputs[self.image_count :], action], 1))
        return torch.cat([net(joined) for net in [*self.nets][:count]], 1)


class ActorCriticModel(Model):
    """The actor's first outputs are the greedy action before its tanh."""

    def __init__(
        self,
        settings: ActorCriticSettings,
        builder: NetworkBuilder,
        outputs_per_action: int = 1,
        critic_outputs: int = 1,
    ) -> None:
        super().__init__(settings, builder)
        actions = self.spaces.actions
        if not np.isfinite([actions.low, actions.high]).all():
            raise InputError(
                f"algo={settings.name} needs finite action bounds, and this env's are "
                f"{list(actions.low)} to {list(actions.high)}. Bound them, or use algo=ppo."
            )
        torso, features = builder.build_torso()
        outputs = outputs_per_action * actions.size
        head = builder.build_head(features, outputs, settings.actor_hidden, gain=0.01)
        self.actor = nn.Sequential(torso, head)
        self.critics = Critics(settings, builder, critic_outputs)

    def compute_q(self, inputs: Inputs, action: Tensor) -> Tensor:
        """`[B]`: the value that the actor maximizes."""
        return self.critics(inputs, action).amin(1)

    def compute_greedy_action(self, inputs: Inputs) -> Tensor:
        return self.actor(inputs)[:, : self.spaces.actions.size].tanh()

    def compute_values(self, inputs: Inputs) -> dict[str, Tensor]:
        return {"v": self.compute_q(inputs, self.compute_greedy_action(inputs))}


class ActorCriticUpdate:
    """Updates the critics, and after every `policy_delay` of those updates the actor.

    Each loss also takes normal noise, shaped like an action.
    """

    def __init__(
        self, agent: OffPolicyAgent[Any, Any], critic_step: TrainStep, actor_step: TrainStep
    ) -> None:
        self.agent, self.critic_step, self.actor_step = agent, critic_step, actor_step
        self._delay = agent.update_period = agent.settings.policy_delay
        self._actor_metrics: dict[str, Tensor] = {}

    def __call__(self, batch: Batch) -> Loss:
        critic_noise, actor_noise = self.agent.sample_noise(2, *batch.action.shape)
        critics = self.update_critics(batch, critic_noise)
        if self._delay == 1:
            actor = self.update_actor(batch, actor_noise)
            return Loss(
                critics.total + actor.total, critics.metrics | actor.metrics, critics.errors
            )
        if (self.agent.update_count + 1) % self._delay == 0:
            # Kept in place, so that any update or graph can report the actor's latest metrics.
            for name, value in self.update_actor(batch, actor_noise).metrics.items():
                self._actor_metrics.setdefault(name, torch.empty_like(value)).copy_(value.detach())
        return critics._replace(metrics=critics.metrics | self._actor_metrics)

    def update_critics(self, batch: Batch, noise: Tensor) -> Loss:
        return self.critic_step(batch, noise)

    def update_actor(self, batch: Batch, noise: Tensor) -> Loss:
        with self.critic_step.freeze_parameters():
            return self.actor_step(batch.obs, noise)


def create_sampling_policy(agent: OffPolicyAgent[Any, Any]) -> SamplingPolicy:
    correlation, warmup_steps = agent.settings.noise_correlation, agent.settings.learning_starts
    return SamplingPolicy(agent.model, agent.context, correlation, warmup_steps)


def compute_squared_error_loss(q: Tensor, target: Tensor, weight: Tensor, scale: float) -> Loss:
    """`scale` times the squared error of `q`, summed over the critics in its columns."""
    errors = q - target[:, None]
    total = scale * (weight * errors.square().sum(1)).mean()
    return Loss(total, {"q": q, "critic_loss": total}, errors.detach().abs().mean(1))
