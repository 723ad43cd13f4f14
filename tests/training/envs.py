"""Envs for the tests of a run's lifecycle. Use one as `env.id=tests.training.envs:NAME`."""

import ctypes
import time
from pathlib import Path

import gymnasium as gym
import numpy as np


def register_env(cls):
    gym.register(cls.__name__, cls)
    return cls


def get_env_overrides(name, **kwargs):
    overrides = [f"env.kwargs.{key}={value}" for key, value in kwargs.items()]
    return ["env=gym", f"env.id={__name__}:{name}", *overrides]


@register_env
class StepCounter(gym.Env):
    """The observation and the reward are the step's number in an episode of 7 steps, from 1."""

    observation_space = gym.spaces.Box(0, 8, (1,), np.float32)
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.number = 1
        return np.ones(1, np.float32), {}

    def step(self, action):
        reward, self.number = self.compute_reward(), self.number + 1
        return np.full(1, self.number, np.float32), reward, False, self.number == 8, {}

    def compute_reward(self):
        return float(self.number)


@register_env
class RewardFromFile(StepCounter):
    def __init__(self):
        self.reward = float(Path("reward.txt").read_text())

    def compute_reward(self):
        return self.reward


@register_env
class FailsAfterClose(StepCounter):
    """Once an instance is closed, stepping another raises, unless a file `repaired` exists."""

    def compute_reward(self):
        if Path("closed").exists() and not Path("repaired").exists():
            raise OSError("the simulator is gone")
        return 1.0

    def close(self):
        if hasattr(self, "number"):
            Path("closed").touch()


@register_env
class FileLocked(StepCounter):
    def __init__(self):
        Path("simulator.lock").touch(exist_ok=False)

    def close(self):
        Path("simulator.lock").unlink(missing_ok=True)


@register_env
class Hanging(StepCounter):
    def __init__(self, mode):
        self.mode, self.step_count = mode, 0

    def compute_reward(self):
        self.step_count += 1
        if self.step_count == 30:
            Path("hanging").touch()
            while self.mode == "python":
                time.sleep(0.01)
            # Locking a mutex twice blocks through signals, and PyDLL keeps the GIL.
            libc, mutex = ctypes.PyDLL(None), ctypes.create_string_buffer(64)
            libc.pthread_mutex_lock(mutex)
            libc.pthread_mutex_lock(mutex)
        return 1.0


@register_env
class AlternatingSuccess(StepCounter):
    """An instance's even episodes succeed. Only those report `is_success` and `Bonus`."""

    def __init__(self, bonus=5):
        self.bonus, self.episode_count = bonus, 0

    def step(self, action):
        *result, truncated, _ = super().step(action)
        self.episode_count += truncated
        has_succeeded = truncated and self.episode_count % 2 == 0
        return (
            *result,
            truncated,
            {"is_success": True, "Bonus": self.bonus} if has_succeeded else {},
        )
