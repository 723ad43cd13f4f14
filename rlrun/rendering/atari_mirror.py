"""RGB frames for ALE's native vector env, which cannot render."""

from typing import Any

import numpy as np
from ale_py.vector_env import AtariVectorEnv

from rlrun.rendering.frame_sink import FrameBroadcaster

ATARI_FPS = 60


class RgbMirrorEnv:
    """A second emulator, which gets the seeds and actions of the first env and renders them."""

    def __init__(self, options: dict[str, Any], broadcaster: FrameBroadcaster) -> None:
        self._broadcaster, self._frame_skip = broadcaster, options["frameskip"]
        every_frame = {"frameskip": 1, "maxpool": False, "grayscale": False}
        size = {"img_height": 210, "img_width": 160, "num_envs": 1, "num_threads": 1}
        self._ale = AtariVectorEnv(**options | every_frame | size)

    def reset(self, seed: int | None) -> None:
        frames, _ = self._ale.reset(seed=None if seed is None else np.array([seed]))
        self._broadcaster.start_episode(ATARI_FPS)
        self._broadcast_frame(frames)

    def step(self, action: np.ndarray) -> None:
        for _ in range(self._frame_skip):
            frames, _, terminated, _, _ = self._ale.step(action)
            self._broadcast_frame(frames)
            if terminated[0]:
                break

    def _broadcast_frame(self, frames: np.ndarray) -> None:
        self._broadcaster.add_frame(lambda: frames[0, 0])
