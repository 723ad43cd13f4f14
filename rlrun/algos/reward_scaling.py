"""Dividing rewards by a unit, so that values are of a size that a network can fit."""

import bisect
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rlrun.compilation.executor import Executor
from rlrun.core.state import Stateful
from rlrun.core.transition import Transition
from rlrun.nets.reward_unit import RewardUnit
from rlrun.nets.updater import Loss
from rlrun.utils.devices import to_numpy

# Rewards of these magnitudes need no scaling.
MIN_UNSCALED_REWARD, MAX_UNSCALED_REWARD, SMALL_REWARD = 2**-4, 2**8, 2**3
# The typical reward is the lower quartile of the first nonzero magnitudes. It is then constant,
# since a network must relearn its values after each change of unit.
TYPICAL_REWARD_SAMPLE_SIZE = 256
MAX_UNIT_PER_TYPICAL_REWARD = 16  # a larger unit would let one outlier erase the other rewards
# Where at least half of the steps are rewarded, `auto_return` makes a return about this many units.
TYPICAL_RETURN_UNITS, MAX_HORIZON = 4, 256
# The metrics and `Policy.values` entries that are in reward units.
VALUE_NAMES = ("q", "u", "v")


def select_reward_unit(
    min_reward: float, typical_reward: float, max_reward: float, horizon: float
) -> float:
    """The rewards are magnitudes of nonzero ones. A return sums about `horizon` of them."""
    unit = max(max_reward, 1e-30)
    if max_reward >= MIN_UNSCALED_REWARD:
        size = min_reward if max_reward < MAX_UNSCALED_REWARD else typical_reward
        unit = 1 if size < SMALL_REWARD else min(unit, MAX_UNIT_PER_TYPICAL_REWARD * typical_reward)
    if horizon > TYPICAL_RETURN_UNITS:
        unit = max(unit, typical_reward * horizon / TYPICAL_RETURN_UNITS)
    return 2.0 ** round(math.log2(unit))  # a power of two divides without rounding


def get_host_rewards(transition: Transition, compute_reward: Callable[..., Any]) -> np.ndarray:
    """The rewards to learn from. Only those of a user's `compute_reward` need a download."""
    if compute_reward.__module__.startswith("rlrun."):
        return transition.result.reward
    return to_numpy(transition.reward).reshape(len(transition.result.reward), -1)[:, 0]


class RewardScaler(Stateful):
    """Of a reward with several components, it scales the first."""

    saved = ("min_reward", "max_reward", "first_magnitudes", "step_counts")

    def __init__(
        self, unit: RewardUnit, gamma: float, executor: Executor, shape: tuple[int, ...] = ()
    ) -> None:
        self.unit, self._gamma, self.min_reward, self.max_reward = unit, gamma, math.inf, 0.0
        self.first_magnitudes: list[float] = []  # sorted
        self.step_counts = np.zeros(3, int)  # of those first steps: all, rewarded and terminal
        self.factor = torch.ones(shape, device=executor.device.torch_device)
        self._applied_unit = 1.0
        # A graph that was captured while the unit was 1 must follow later changes.
        self._always_multiplies = executor.capture_graphs and unit.is_automatic

    def observe_rewards(self, rewards: np.ndarray, terminal: np.ndarray) -> None:
        if self.unit.is_automatic:
            if free_count := TYPICAL_REWARD_SAMPLE_SIZE - len(self.first_magnitudes):
                counts = len(rewards), np.count_nonzero(rewards), np.count_nonzero(terminal)
                self.step_counts = self.step_counts + counts
                for magnitude in np.abs(rewards[rewards != 0][:free_count]).tolist():
                    bisect.insort(self.first_magnitudes, magnitude)
            for reward in rewards.tolist():
                if not self.min_reward <= (magnitude := abs(reward)) <= self.max_reward and reward:
                    self.min_reward = min(self.min_reward, magnitude)
                    self.max_reward = max(self.max_reward, magnitude)

    def update_unit(self) -> None:
        """Call it before updates, outside any captured function."""
        if self.max_reward:
            typical_reward = self.first_magnitudes[len(self.first_magnitudes) // 4]
            self.unit.value = select_reward_unit(
                self.min_reward, typical_reward, self.max_reward, self._estimate_horizon()
            )
        if self.unit.value != self._applied_unit:
            self._applied_unit = self.unit.value
            self.factor.view(-1)[0].fill_(1 / self.unit.value)

    @property
    def is_active(self) -> bool:
        return self._always_multiplies or self._applied_unit != 1

    def scale_rewards(self, rewards: Tensor) -> Tensor:
        return rewards * self.factor

    def unscale_metrics(self, loss: Loss) -> Loss:
        if self._applied_unit == 1:
            return loss
        values = {x: loss.metrics[x] * self._applied_unit for x in VALUE_NAMES if x in loss.metrics}
        return loss._replace(metrics=loss.metrics | values)

    def _estimate_horizon(self) -> float:
        """The number of rewards in a return; 1 if they are sparse, or returns are not scaled."""
        step_count, rewarded_count, terminal_count = self.step_counts.tolist()
        if not self.unit.scales_returns or 2 * rewarded_count < step_count:
            return 1.0
        continuation = self._gamma * (1 - terminal_count / step_count)
        return 1 / max(1 - continuation, 1 / MAX_HORIZON)
