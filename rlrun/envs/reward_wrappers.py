"""An env's own rewards beneath the wrappers that change them, and the state of those wrappers."""

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.wrappers import ClipReward, NormalizeReward

from rlrun.envs.scalars import to_scalar
from rlrun.envs.wrapper_chain import Env, Wrapper, is_from_gymnasium, iterate_wrappers

REWARD_PRESERVING_STEPS = (gym.ObservationWrapper.step, gym.ActionWrapper.step)


class RewardRecorder(Wrapper):
    """Sums the rewards that pass through it, however often an outer wrapper steps it."""

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self.total: float | None = 0.0  # None for vector rewards, which an outer wrapper reduces

    def step(self, action: Any) -> Any:
        result: Any = self.env.step(action)  # an outer wrapper may convert another API
        reward = result[1]
        if self.total is not None and (isinstance(reward, float) or np.size(reward) == 1):
            self.total += to_scalar(reward, "reward")
        else:
            self.total = None
        return result

    def pop_total(self, wrapped_reward: float) -> float:
        total, self.total = self.total, 0.0
        return wrapped_reward if total is None else total


def insert_reward_recorder(env: Env) -> RewardRecorder | None:
    """Record beneath the reward preprocessing that the entry point of `env` applied, if any."""
    found = [x for x in iterate_wrappers(env) if isinstance(x, NormalizeReward | ClipReward)]
    if not found:
        return None
    found[-1].env = recorder = RewardRecorder(found[-1].env)
    return recorder


def preserves_rewards(env: Env, recorder: RewardRecorder) -> bool:
    """Test whether the wrappers between `env` and `recorder` are known to keep the reward."""
    while isinstance(env, gym.Wrapper) and (
        type(env).step in REWARD_PRESERVING_STEPS
        or (is_from_gymnasium(env) and not isinstance(env, gym.RewardWrapper | NormalizeReward))
    ):
        env = env.env
    return env is recorder


class RewardNormalizers:
    """The running statistics of an env's `NormalizeReward` wrappers, which outlast an episode."""

    def __init__(self, env: Env) -> None:
        self._wrappers = [x for x in iterate_wrappers(env) if isinstance(x, NormalizeReward)]

    def get_state(self) -> list[list[float]]:
        return [
            [
                to_scalar(value, "NormalizeReward statistic")
                for value in (x.return_rms.mean, x.return_rms.var, x.return_rms.count)
            ]
            + [x.discounted_reward.item()]
            for x in self._wrappers
        ]

    def set_state(self, state: list[list[float]]) -> None:
        for wrapper, (mean, variance, count, reward) in zip(self._wrappers, state, strict=True):
            statistics = wrapper.return_rms
            statistics.mean, statistics.var = np.array(mean), np.array(variance)
            statistics.count, wrapper.discounted_reward = count, np.array([reward])
