"""Wrappers for envs that have image observations."""

from typing import Any, SupportsFloat

import gymnasium as gym
import numpy as np
from PIL import Image

from rlrun.core.errors import InputError
from rlrun.envs.scalars import to_scalar

FILTERS = {
    "area": Image.Resampling.BOX,
    "bilinear": Image.Resampling.BILINEAR,
    "bicubic": Image.Resampling.BICUBIC,
}


class SkipFrames(gym.Wrapper[Any, Any, Any, Any]):
    """Repeat each action a number of times, or a random number within a range."""

    def __init__(self, env: gym.Env[Any, Any], skip: int | tuple[int, int], max_pool: bool) -> None:
        super().__init__(env)
        self.min_skip, self.max_skip = skip if isinstance(skip, tuple) else (skip, skip)
        self.max_pool = max_pool

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        frames, total = [], 0.0
        for _ in range(self.np_random.integers(self.min_skip, self.max_skip + 1)):
            frame, reward, terminated, truncated, info = self.env.step(action)
            frames.append(frame)
            total += to_scalar(reward, "reward")
            if terminated or truncated:
                break
        frame = np.max(frames[-2:], axis=0) if self.max_pool else frame
        return frame, total, terminated, truncated, info


class GrayscaleFrames(gym.ObservationWrapper[np.ndarray, Any, np.ndarray]):
    """Drop the top rows of a frame, convert it to grayscale, and resize it to a square."""

    def __init__(self, env: gym.Env[Any, Any], size: int, crop_top: int, resize: str) -> None:
        super().__init__(env)
        space = env.observation_space
        shape = space.shape or ()
        if space.dtype != np.uint8 or len(shape) < 2 or shape[2:] not in ((), (3,)):
            raise InputError(
                f"env.frame_size needs uint8 grayscale or channels-last RGB frames, not {space}."
            )
        self.size, self.crop_top, self.filter = size, crop_top, FILTERS[resize]
        self.observation_space = gym.spaces.Box(0, 255, (size, size), np.uint8)

    def observation(self, observation: np.ndarray) -> np.ndarray:
        image = Image.fromarray(observation[self.crop_top :]).convert("L")
        return np.asarray(image.resize((self.size, self.size), self.filter))
