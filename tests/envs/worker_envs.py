"""Envs that test worker processes. This module does not import torch."""

import ctypes
import fcntl
import os
import random
import subprocess
import sys
import threading
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
from gymnasium import spaces


def get_env_overrides(name, **kwargs):
    keys = [f"env.kwargs.{key}={value}" for key, value in kwargs.items()]
    return ["env=gym", f"env.id=tests.envs.worker_envs:{name}-v0", *keys]


def register_env(entry_point):
    gym.register(f"{entry_point.__name__}-v0", entry_point)
    return entry_point


@register_env
class Cue(gym.Env):
    """Observes 40 or 70 for a whole episode, and pays `reward` for each matching action."""

    observation_space = spaces.Box(0, 100, (1,), np.float64)
    action_space = spaces.Discrete(2)

    def __init__(self, length=5, reward=1.0, continuous=False):
        self.length, self.reward = length, reward
        if continuous:
            self.action_space = spaces.Box(-1, 1, (1,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue, self.step_count = int(self.np_random.integers(2)), 0
        return self.create_observation(self.cue), {}

    def step(self, action):
        self.step_count += 1
        reward = self.reward * float(np.all(action > 0) == self.cue)
        return self.create_observation(self.cue), reward, self.step_count == self.length, False, {}

    def create_observation(self, cue):
        return np.array([40.0 + 30 * cue])


@register_env
class Exclusive(Cue):
    def __init__(self, lock_path):
        super().__init__()
        self.lock_file = Path(lock_path).open("w")  # noqa: SIM115
        try:
            fcntl.flock(self.lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            self.close()
            raise

    def close(self):
        self.lock_file.close()


@register_env
class Counter(gym.Env):
    """Observes its step count, pays the action, and ends after 3 to 6 steps."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012
    observation_space = spaces.Box(-np.inf, np.inf, (1,), np.float64)
    action_space = spaces.Discrete(2)

    def __init__(self, delay=0.0, render_mode=None):
        self.delay, self.render_mode = delay, render_mode

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.step_count, self.length = 0, int(self.np_random.integers(3, 7))
        return self.create_observation(), {}

    def step(self, action):
        if self.delay:
            time.sleep(self.delay)
        self.step_count += 1
        info = {"count": self.step_count, "is_success": bool(action), "lock": threading.Lock()}
        return self.create_observation(), float(action), self.step_count == self.length, False, info

    def create_observation(self):
        return np.array([float(self.step_count)])

    def render(self):
        return np.full((4, 4, 3), self.step_count, np.uint8)

    def inspect_process(self, value):
        return value, os.getpid(), "torch" in sys.modules


@register_env
class GlobalDraws(Counter):
    """Draws from Python's and NumPy's global generators, in its constructor too."""

    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.offset = self.draw_number()

    def create_observation(self):
        return np.array([self.offset + self.draw_number()])

    def draw_number(self):
        return np.random.randn() + random.random() + random.gauss()


@register_env
class FailsInWorker(Counter):
    """Fails in its third step. It first starts a child process, and records both process ids."""

    def __init__(self, fault, directory):
        super().__init__()
        self.fault, self.child = fault, subprocess.Popen(["sleep", "600"])
        for pid in (os.getpid(), self.child.pid):
            Path(directory, str(pid)).touch()

    def step(self, action):
        if self.step_count == 2:
            Path("failing").touch()
            if self.fault == "raise":
                raise KeyError("no calibration")
            if self.fault == "die":
                os.kill(os.getpid(), 9)
            ctypes.PyDLL(None).sleep(600)  # holds the GIL
        return super().step(action)


@register_env
class OnePerProcess(Counter):
    is_open = False

    def __init__(self):
        super().__init__()
        if OnePerProcess.is_open:
            raise RuntimeError("the simulator is running already")
        OnePerProcess.is_open = True

    def close(self):
        OnePerProcess.is_open = False


def inspect_process(env, value):
    return env.unwrapped.inspect_process(value)
