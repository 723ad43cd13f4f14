"""One game on ALE's vector env as a Gymnasium env, whose frames equal those of training."""

from typing import Any

import gymnasium as gym
import numpy as np

from rlrun.core.errors import InputError
from rlrun.core.settings import EnvSettings
from rlrun.envs import atari
from rlrun.rendering.atari_mirror import ATARI_FPS
from rlrun.rendering.frame_sink import FrameBroadcaster, FrameRenderer, FrameSink
from rlrun.rendering.window import Window

ONLY_INDEX, IS_ACTIVE = np.zeros(1, int), np.ones(1, bool)


def uses_native_backend(settings: EnvSettings) -> bool:
    assert settings.game is not None
    atari.check_game(settings.game)
    return settings.backend in ("auto", "native") and atari.supports_native_backend(settings)


class LatestFrame(FrameSink):
    frame: np.ndarray | None = None

    def start_episode(self, fps: float) -> None:
        pass

    def add_frame(self, render_frame: FrameRenderer) -> None:
        self.frame = render_frame()

    def close(self) -> None:
        pass


class SingleAtariEnv(gym.Env[np.ndarray, int]):
    def __init__(self, settings: EnvSettings, render_mode: str | None) -> None:
        if render_mode not in (None, "human", "rgb_array"):
            raise InputError(f"render_mode must be human, rgb_array or None, not {render_mode!r}.")
        self.render_mode, self._latest = render_mode, LatestFrame()
        self.metadata = {"render_modes": ["human", "rgb_array"], "render_fps": ATARI_FPS}
        sink = Window(settings.name, paced=True) if render_mode == "human" else self._latest
        self._broadcaster = FrameBroadcaster([sink]) if render_mode else None
        self._backend = atari.AtariBackend(settings, 1, 1, self._broadcaster)
        spaces = self._backend.spaces
        self.observation_space = gym.spaces.Box(0, 255, spaces.leaves[0].frame_shape, np.uint8)
        self.action_space = gym.spaces.Discrete(spaces.actions.counts[0])
        self._is_seeded = False

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is None and not self._is_seeded:  # the emulator that renders needs the same seed
            seed = int(self.np_random.integers(2**31))
        self._is_seeded = True
        frames, lives = self._backend.reset(ONLY_INDEX, None if seed is None else [seed % 2**31])
        return frames[0][0], {"lives": lives.item()}

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._backend.send(np.array(action, np.int64).reshape(1), IS_ACTIVE)
        step = self._backend.recv()
        flags = step.terminated.item(), step.truncated.item()
        return step.frames[0][0], step.reward.item(), *flags, {"lives": step.lives.item()}

    def render(self) -> Any:
        return self._latest.frame

    def close(self) -> None:
        self._backend.close()
        if self._broadcaster:
            self._broadcaster.close()
