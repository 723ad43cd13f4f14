"""Rendering an env without changing its episodes."""

import random
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np

from rlrun.core.errors import InputError
from rlrun.rendering.frame_sink import FrameBroadcaster


class RenderWrapper(gym.Wrapper[Any, Any, Any, Any]):
    def __init__(
        self, env: gym.Env[Any, Any], broadcaster: FrameBroadcaster, fps: float | None = None
    ) -> None:
        super().__init__(env)
        self.broadcaster = broadcaster
        self.fps = fps or env.metadata.get("render_fps") or 30

    def reset(self, **kwargs: Any) -> tuple[Any, dict[str, Any]]:
        result = self.env.reset(**kwargs)
        self.broadcaster.start_episode(self.fps)
        self.broadcaster.add_frame(self._render_frame)
        return result

    def step(self, action: Any) -> Any:
        result = self.env.step(action)
        self.broadcaster.add_frame(self._render_frame)
        return result

    def _render_frame(self) -> np.ndarray:
        return render_frame(self.env, lambda env: env.render())


def render_frame(env: Any, render: Callable[[Any], Any]) -> np.ndarray:
    # Rendering must not consume the random numbers of the episode.
    generator = env.np_random.bit_generator
    states = generator.state, np.random.get_state(), random.getstate()
    frame = render(env)
    generator.state = states[0]
    np.random.set_state(states[1])
    random.setstate(states[2])
    if not isinstance(frame, np.ndarray) or frame.shape[2:] != (3,):
        raise InputError("The env's render() must return [height, width, 3].")
    return frame.astype(np.uint8, copy=False)
