"""The `algo` keys of each family of algorithms."""

from typing import Self

from pydantic import model_validator

from rlrun.core.settings import (
    AlgoSettings,
    AutoRewardUnit,
    Count,
    Fraction,
    NonNegative,
    Positive,
    Size,
)


class RewardUnitSettings(AlgoSettings):
    reward_unit: Positive | AutoRewardUnit = 1.0  # the default serves configs that lack the key

    def get_reward_unit(self) -> float | AutoRewardUnit:
        return self.reward_unit


class OffPolicySettings(RewardUnitSettings):
    learning_starts: Count
    update_every: Size
    updates: Size
    target_every: Size
    tau: Fraction
    n_step: Size

    def estimate_update_count(self, steps: int) -> float:
        return (steps - self.learning_starts) * self.updates / self.update_every

    def compute_first_update_step(self, num_envs: int) -> int:
        return max(self.learning_starts + self.update_every, (self.n_step + 2) * num_envs)

    @model_validator(mode="after")
    def _check_tau(self) -> Self:
        if self.tau == 0:
            raise ValueError("algo.tau=0 never updates the target network; 1 copies it")
        return self


class QSettings(OffPolicySettings):
    double: bool
    dueling: bool
    head_hidden: list[Size]
    noisy: NonNegative
    shared_bias: bool
    torso_gradient: Positive

    @model_validator(mode="after")
    def _check_head(self) -> Self:
        if self.noisy and self.shared_bias:
            raise ValueError("algo.noisy and algo.shared_bias do not combine; turn one off")
        return self


class OnPolicySettings(AlgoSettings):
    rollout: Size
    epochs: Size
    gae_lambda: Fraction

    def estimate_update_count(self, steps: int) -> float:
        return steps * self.epochs / self.batch_size

    def compute_min_batch_size(self, num_envs: int) -> int:
        return self.rollout * num_envs % self.batch_size or self.batch_size

    def compute_first_update_step(self, num_envs: int) -> int:
        return self.rollout * num_envs
