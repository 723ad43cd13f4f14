"""Envs with known answers for recurrent networks and action masks."""

import gymnasium as gym
import numpy as np


class Recall(gym.Env):
    """Shows a cue at the first step, and rewards repeating it at the last. Chance scores 0.5."""

    observation_space = gym.spaces.Box(-1, 1, (2,))

    def __init__(self, length=3, continuous=False):
        self.length = length
        self.action_space = gym.spaces.Box(-1, 1, (1,)) if continuous else gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cue, self.step_count = int(self.np_random.integers(2)), 0
        return np.array([2 * self.cue - 1, 0], np.float32), {}

    def step(self, action):
        self.step_count += 1
        terminated = self.step_count == self.length
        reward = float(terminated and (np.ravel(action)[0] > 0) == self.cue)
        return (
            np.array([0, self.step_count / self.length], np.float32),
            reward,
            terminated,
            False,
            {},
        )


class RandomWalk(gym.Env):
    """Random observations, and episodes of random length that end by termination or truncation."""

    observation_space = gym.spaces.Box(-1, 1, (2,))
    action_space = gym.spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.sample_observation(), {}

    def step(self, action):
        draw = self.np_random.random()
        return self.sample_observation(), draw, draw < 0.15, draw > 0.85, {}

    def sample_observation(self):
        return self.np_random.uniform(-1, 1, 2).astype(np.float32)


class RandomMask(gym.Env):
    """Raises on a masked action. Only `info` shows the mask, which is all false at the end."""

    observation_space = gym.spaces.Box(-1, 1, (1,))

    def __init__(self, counts=(5,)):
        self.counts = list(counts)
        is_single = len(counts) == 1
        self.action_space = (
            gym.spaces.Discrete(counts[0]) if is_single else gym.spaces.MultiDiscrete(counts)
        )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.step_count = 0
        return np.ones(1, np.float32), {"action_mask": self.sample_mask()}

    def step(self, action):
        for mask, choice in zip(self.masks, np.ravel(action), strict=True):
            assert mask[choice], f"action {action} is masked by {self.masks}"
        self.step_count += 1
        terminated = self.step_count == 4
        info = {"action_mask": self.sample_mask() & (not terminated)}
        return np.ones(1, np.float32), float(np.sum(action)), terminated, False, info

    def sample_mask(self):
        self.masks = [self.np_random.permutation(count) <= count // 3 for count in self.counts]
        return np.concatenate(self.masks)


class MaskedTrap(gym.Env):
    """Two steps. At the second, action 1 gives 2 and action 0 gives 1, but action 1 is valid only
    in episodes that start there. So the first step's value is gamma, not twice that.
    """

    observation_space = gym.spaces.Discrete(2)
    action_space = gym.spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position = int(self.np_random.integers(2))
        return self.position, {"action_mask": np.array([True, True])}

    def step(self, action):
        terminated, self.position = self.position == 1, 1
        info = {"action_mask": np.array([not terminated, False])}
        return 1, float(terminated * (1 + action)), terminated, False, info


for env_class in (Recall, RandomWalk, RandomMask, MaskedTrap):
    gym.register(f"{env_class.__name__}-v0", env_class, disable_env_checker=True)


def get_env_overrides(name, **kwargs):
    keys = (f"env.kwargs.{key}={value}" for key, value in kwargs.items())
    return ["env=gym", f"env.id={__name__}:{name}-v0", *keys]
