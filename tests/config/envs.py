"""Small envs whose rewards reveal the arguments that they received."""

import hashlib
from pathlib import Path

import gymnasium as gym
import numpy as np


class SingleStepEnv(gym.Env):
    observation_space = gym.spaces.Box(0, 1, (1,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self, **kwargs):
        self.kwargs = kwargs

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return np.zeros(1, np.float32), {}

    def step(self, action):
        return np.zeros(1, np.float32), self.compute_reward(), True, False, {}


class Lookup(SingleStepEnv):
    """Pays `table[3]`, limited to `limit`."""

    def compute_reward(self):
        return min(self.kwargs["table"].get(3, 0), self.kwargs["limit"])


class Checksum(SingleStepEnv):
    """Pays a checksum of its arguments' `repr`."""

    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        if kwargs.get("fail"):
            raise ConnectionError(f"The server refused {kwargs}.")

    def compute_reward(self):
        return compute_checksum(self.kwargs)


def compute_checksum(kwargs):
    return int(hashlib.sha256(repr(sorted(kwargs.items())).encode()).hexdigest()[:5], 16)


class Sensitive(gym.Env):
    """Has random observations, lives and deaths, and rewards that depend on the action."""

    def __init__(self, continuous=False, images=False, scale=3.0):
        self.scale, self.images = scale, images
        self.action_space = gym.spaces.Box(-1, 1, (2,)) if continuous else gym.spaces.Discrete(3)
        self.observation_space = (
            gym.spaces.Box(0, 255, (12, 12), np.uint8) if images else gym.spaces.Box(-9, 9, (3,))
        )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.step_count = 0
        return self.sample_observation(), {"lives": 3}

    def step(self, action):
        self.step_count += 1
        reward = self.scale * (np.sum(action) * self.np_random.random() - 0.5)
        info = {"lives": 3 - self.step_count // 3, "death": self.step_count == 2}
        info["playing"] = self.step_count % 2 == 0
        return self.sample_observation(), float(reward), self.step_count >= 7, False, info

    def sample_observation(self):
        if self.images:
            return self.np_random.integers(256, size=(12, 12), dtype=np.uint8)
        return self.np_random.uniform(-9, 9, 3).astype(np.float32)


for env_class in (Lookup, Checksum, Sensitive):
    gym.register(f"config/{env_class.__name__}-v0", env_class)


def get_env_overrides(name):
    return ["env=gym", f"env.id=tests.config.envs:config/{name}-v0"]


SHORT_RUN = [
    "train.steps=8",
    "env.num_envs=1",
    "eval.every=0",
    "eval.episodes=1",
    "network.hidden=[4]",
    "buffer.capacity=1000",
    "algo.learning_starts=4",
    "algo.update_every=4",
    "algo.updates=1",
]


def write_file(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path
