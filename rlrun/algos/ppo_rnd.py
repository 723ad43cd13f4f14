"""PPO with random network distillation (Burda et al., 2018), which rewards novel observations."""

import math
from typing import Annotated

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from rlrun.algos.context import RunContext
from rlrun.algos.ppo import PPO, ActorCritic, PPOSettings, standardize_advantage
from rlrun.buffers.rollout import compute_lambda_returns
from rlrun.core.settings import Fraction, NonNegative, Positive, Size
from rlrun.core.specs import Array, Obs, select_rows
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.distillation import RandomNetworkDistillation
from rlrun.nets.encoder import Inputs
from rlrun.nets.normalization import RunningMeanStd
from rlrun.nets.updater import Loss


class RNDSettings(PPOSettings):
    intrinsic_gamma: Annotated[Fraction, Field(lt=1)]
    intrinsic_coef: Positive
    extrinsic_coef: NonNegative
    predictor_fraction: Annotated[Fraction, Field(gt=0)]
    predictor_hidden: list[Size]
    target_hidden: list[Size]
    embedding_size: Size


class RNDModel(ActorCritic):
    def __init__(self, settings: RNDSettings, builder: NetworkBuilder) -> None:
        super().__init__(settings, builder)
        features = next(self.critic.parameters()).shape[1]
        self.intrinsic_critic = builder.build_head(features, 1, settings.critic_hidden, 0.01)
        self.intrinsic_returns = RunningMeanStd(())
        self.distillation = RandomNetworkDistillation(
            builder, settings.target_hidden, settings.predictor_hidden, settings.embedding_size
        )

    def compute_intrinsic_value(self, inputs: Inputs) -> Tensor:
        torso = self.torso if self.critic_torso is None else self.critic_torso
        return self.intrinsic_critic(torso(inputs)).squeeze(1)


class PPORND(PPO):
    """The intrinsic return continues through a termination, so that dying costs no novelty."""

    settings_class = RNDSettings
    model_class = RNDModel
    saved = ("running_intrinsic_return",)
    settings: RNDSettings
    model: RNDModel

    def __init__(self, settings: RNDSettings, model: RNDModel, context: RunContext) -> None:
        super().__init__(settings, model, context)
        self.running_intrinsic_return = context.device.create_zeros((context.num_envs,), np.float64)
        self._compute_intrinsic_returns = context.executor.capture_array_function(
            self._discount_novelty, copy_inputs=True
        )

    def compute_targets(self) -> tuple[Tensor, ...]:
        action, log_prob, value, _, returns = super().compute_targets()
        settings, rollout, device = self.settings, self.rollout, self.context.device
        distillation = self.model.distillation
        distillation.encoder.observe_frames(distillation.select_frames(rollout.obs))
        distillation.encoder.apply_statistics()
        # The columns are novelty and intrinsic value. A terminal step is followed by the next
        # episode's first observation; at the rollout's end, where that is unknown, by its own.
        current, env_count = self._evaluate_novelty(rollout.obs), self.context.num_envs
        following = torch.cat([current[env_count:], current[-env_count:]])
        if rollout.final_slots:
            slots = device.to_tensor(device.upload_array(np.array(rollout.final_slots)))
            following[slots] = self._evaluate_novelty(rollout.concatenate_final_observations())
        intrinsic_returns = device.to_tensor(
            self._compute_intrinsic_returns(device.to_array(following))
        )
        advantage = settings.extrinsic_coef * (returns - value)
        advantage += settings.intrinsic_coef * (intrinsic_returns - current[:, 1])
        if settings.normalize_advantage == "rollout":
            advantage = standardize_advantage(advantage)
        return action, log_prob, value, advantage, returns, intrinsic_returns

    def loss(self, obs: tuple[Tensor, ...], targets: tuple[Tensor, ...]) -> Loss:
        model, settings = self.model, self.settings
        outputs, features = model.compute_policy_and_features(model.encoder(obs))
        loss = self.compute_clipped_loss(outputs, model.critic(features).squeeze(1), targets[:-1])
        value_loss = (model.intrinsic_critic(features).squeeze(1) - targets[-1]).square().mean()
        # The minibatch is shuffled, so its first rows are a random subset.
        rows = slice(math.ceil(settings.predictor_fraction * len(outputs)))
        novelty = model.distillation(select_rows(model.distillation.select_frames(obs), rows))
        total = loss.total + settings.value_coef * value_loss + novelty.mean()
        return Loss(total, loss.metrics | {"intrinsic_value_loss": value_loss, "novelty": novelty})

    def _evaluate_novelty(self, obs: Obs) -> Tensor:
        model, parts = self.model, []
        for chunk in self.split_into_chunks(obs):
            novelty = model.distillation(model.distillation.select_frames(chunk))
            value = model.compute_intrinsic_value(model.encoder(chunk))
            parts.append(torch.stack([novelty, value], 1))
        return torch.cat(parts)

    def _discount_novelty(self, following: Array) -> Array:
        """Lambda returns of the novelty, divided by the deviation of its discounted sum."""
        rollout, xp, gamma = self.rollout, self.context.device.xp, self.settings.intrinsic_gamma
        novelty, next_value = (following[:, column].reshape(rollout.shape) for column in (0, 1))
        sums, running_sum = xp.asarray(novelty, dtype=xp.float64), self.running_intrinsic_return
        for row in sums:
            row += gamma * running_sum
            running_sum = row
        self.running_intrinsic_return[:] = running_sum
        self.model.intrinsic_returns.update_statistics(sums.reshape(-1))
        reward = novelty / xp.sqrt(
            self.model.intrinsic_returns.compute_mean_and_variance()[1] + 1e-12
        )
        is_truncated = (rollout.done & ~rollout.terminal).reshape(rollout.shape)
        gae_lambda = self.settings.gae_lambda
        return compute_lambda_returns(reward, next_value, is_truncated, gamma, gae_lambda).reshape(
            -1
        )
