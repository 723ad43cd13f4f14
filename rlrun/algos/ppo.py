"""Proximal policy optimization (Schulman et al., 2017), for every kind of action."""

from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch import Tensor, nn

from rlrun.algos.context import RunContext
from rlrun.algos.exploration import SamplingPolicy
from rlrun.algos.on_policy import OnPolicyAgent
from rlrun.algos.settings import OnPolicySettings
from rlrun.core.schedules import evaluate_schedule
from rlrun.core.settings import (
    Auto,
    Correlation,
    NonNegative,
    Positive,
    Real,
    ScheduleSettings,
    Size,
)
from rlrun.core.specs import Array
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.context_encoder import get_action_mask
from rlrun.nets.distributions import Gaussian
from rlrun.nets.encoder import Inputs
from rlrun.nets.mixed_distribution import create_distribution
from rlrun.nets.model import Model
from rlrun.nets.normalization import RunningMeanStd
from rlrun.nets.updater import Loss
from rlrun.utils.devices import get_namespace

MAX_SCALED_REWARD = 10.0


class PPOSettings(OnPolicySettings):
    clip: Positive
    clip_value: Positive | None
    clip_schedule: ScheduleSettings
    value_coef: NonNegative
    entropy_coef: NonNegative
    normalize_advantage: Literal["minibatch", "rollout", "none"]
    normalize_reward: bool
    share_torso: bool | Auto
    actor_hidden: list[Size]
    critic_hidden: list[Size]
    log_sigma: Real | None
    tanh_mean: bool
    noise_correlation: Correlation


class ActorCritic(Model):
    supports_action_mask = True

    def __init__(self, settings: PPOSettings, builder: NetworkBuilder) -> None:
        super().__init__(settings, builder)
        self.distribution = create_distribution(
            self.spaces.actions, self.decoder, settings.log_sigma, settings.tanh_mean
        )
        share = self.spaces.has_images if settings.share_torso == "auto" else settings.share_torso
        self.torso, features = builder.build_torso()
        self.critic_torso: nn.Module | None = None if share else builder.build_torso()[0]
        self.actor = builder.build_head(
            features, self.distribution.output_size, settings.actor_hidden, 0.01
        )
        self.critic = builder.build_head(features, 1, settings.critic_hidden)
        self.returns = RunningMeanStd(())  # of discounted reward, where rewards are normalized

    def compute_reward_scale(self) -> Array:
        """The standard deviation of the discounted return; 1 before any is observed."""
        _, variance = self.returns.compute_mean_and_variance()
        xp = get_namespace(variance)
        scale = xp.where(self.returns.count > 0, xp.sqrt(variance + 1e-8), 1.0)
        return xp.asarray(scale, dtype=xp.float32)

    def compute_policy(self, inputs: Inputs) -> Tensor:
        return self._mask_outputs(self.actor(self.torso(inputs)), inputs)

    def compute_policy_and_value(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        outputs, features = self.compute_policy_and_features(inputs)
        return outputs, self.critic(features).squeeze(1)

    def compute_policy_and_features(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """The policy's outputs, and the critic's inputs."""
        features = self.torso(inputs)
        critic_features = features if self.critic_torso is None else self.critic_torso(inputs)
        return self._mask_outputs(self.actor(features), inputs), critic_features

    def compute_greedy_action(self, inputs: Inputs) -> Tensor:
        return self.distribution.compute_mode(self.compute_policy(inputs))

    def sample_noise(self, batch_size: int, rng: Any) -> Array:
        return self.distribution.sample_noise(batch_size, rng)

    def sample_action(self, inputs: Inputs, noise: Tensor) -> Tensor:
        return self.distribution.sample_action(self.compute_policy(inputs), noise)

    def compute_values(self, inputs: Inputs) -> dict[str, Tensor]:
        return {"v": self.compute_policy_and_value(inputs)[1] * float(self.compute_reward_scale())}

    def _mask_outputs(self, outputs: Tensor, inputs: Inputs) -> Tensor:
        if (mask := get_action_mask(inputs)) is None:
            return outputs
        assert not isinstance(self.distribution, Gaussian)  # the env refuses such a mask
        return self.distribution.mask_outputs(outputs, mask)


def standardize_advantage(advantage: Tensor) -> Tensor:
    if len(advantage) == 1:
        return advantage
    return (advantage - advantage.mean()) / (advantage.std() + 1e-8)


class PPO(OnPolicyAgent[PPOSettings, ActorCritic]):
    settings_class: ClassVar[type[PPOSettings]] = PPOSettings
    model_class: ClassVar[type[ActorCritic]] = ActorCritic
    action_kinds = ("discrete", "multi_discrete", "continuous", "mixed")
    saved = ("running_return",)

    def __init__(self, settings: PPOSettings, model: ActorCritic, context: RunContext) -> None:
        super().__init__(settings, model, context)
        self.running_return = context.device.create_zeros((context.num_envs,), np.float64)
        self.clip_factor = torch.ones((), device=self.device)
        self._normalize = context.executor.capture_array_function(self._normalize_rewards)

    def create_policy(self) -> SamplingPolicy:
        return SamplingPolicy(self.model, self.context, self.settings.noise_correlation)

    def compute_targets(self) -> tuple[Tensor, ...]:
        model, rollout = self.model, self.rollout
        self.clip_factor.fill_(evaluate_schedule(self.settings.clip_schedule, self.progress))
        evaluate = model.compute_policy_and_value
        outputs = self.apply_in_chunks(rollout.obs, lambda x: torch.column_stack(evaluate(x)))
        action, value = self.context.device.to_tensor(rollout.action), outputs[:, -1]
        log_prob, _ = model.distribution.compute_log_prob_and_entropy(outputs[:, :-1], action)
        reward = self._normalize() if self.settings.normalize_reward else rollout.reward
        returns = self.compute_returns(reward, value, lambda x: evaluate(x)[1])
        advantage = returns - value
        if self.settings.normalize_advantage == "rollout":
            advantage = standardize_advantage(advantage)
        return action, log_prob, value, advantage, returns

    def loss(self, obs: tuple[Tensor, ...], targets: tuple[Tensor, ...]) -> Loss:
        outputs, value = self.model.compute_policy_and_value(self.model.encoder(obs))
        return self.compute_clipped_loss(outputs, value, targets)

    def compute_clipped_loss(
        self, outputs: Tensor, value: Tensor, targets: tuple[Tensor, ...]
    ) -> Loss:
        action, old_log_prob, old_value, advantage, returns = targets
        settings = self.settings
        log_prob, entropy = self.model.distribution.compute_log_prob_and_entropy(outputs, action)

        if settings.normalize_advantage == "minibatch":
            advantage = standardize_advantage(advantage)
        log_ratio = log_prob - old_log_prob
        ratio, clip = log_ratio.exp(), settings.clip * self.clip_factor
        surrogate = torch.minimum(
            ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage
        ).mean()

        errors = (value - returns).square()
        if settings.clip_value is not None:
            clip = settings.clip_value * self.clip_factor
            clipped = value.clamp(old_value - clip, old_value + clip)
            errors = torch.maximum(errors, (clipped - returns).square())
        value_loss = errors.mean()

        total = settings.value_coef * value_loss - surrogate
        if settings.entropy_coef:
            total = total - settings.entropy_coef * entropy.mean()
        kl = ratio.detach() - 1 - log_ratio.detach()
        metrics = {"policy_gain": surrogate, "value_loss": value_loss, "entropy": entropy, "kl": kl}
        return Loss(total, metrics)

    def _normalize_rewards(self) -> Array:
        """The rollout's rewards, divided by the standard deviation of the discounted return."""
        rollout, xp = self.rollout, self.context.device.xp
        returns = xp.asarray(rollout.reward, dtype=xp.float64).reshape(rollout.shape)
        discounts = self.settings.gamma * xp.asarray(~rollout.done, dtype=xp.float64)
        running_return = self.running_return
        for row, discount in zip(returns, discounts.reshape(rollout.shape), strict=True):
            row += running_return
            running_return = row * discount
        self.running_return[:] = running_return
        self.model.returns.update_statistics(returns.reshape(-1))
        scaled = rollout.reward / self.model.compute_reward_scale()
        return scaled.clip(-MAX_SCALED_REWARD, MAX_SCALED_REWARD)
