"""Atari games, on ALE's native vector env wherever it can run the protocol."""

from typing import Any

import ale_py
import gymnasium as gym
import numpy as np
from ale_py import roms
from ale_py.vector_env import AtariVectorEnv

from rlrun.core.errors import InputError, RunError, suggest_name
from rlrun.core.settings import EnvSettings
from rlrun.core.specs import Obs, Spaces
from rlrun.envs.backend import Backend, BackendStep
from rlrun.envs.pixels import SkipFrames
from rlrun.envs.spaces import describe_actions, describe_observations
from rlrun.envs.wrapper_chain import Env
from rlrun.rendering.atari_mirror import ATARI_FPS, RgbMirrorEnv
from rlrun.rendering.frame_sink import FrameBroadcaster
from rlrun.rendering.wrappers import RenderWrapper

# Seeding reloads the game, which takes as long as 300 steps.
RESEED_INTERVAL = 10_000

ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)


def check_game(game: str) -> None:
    games = roms.get_all_rom_ids()
    if game not in games:
        raise InputError(f"env.game: ALE has no game {game}. {suggest_name(game, games)}")
    # ALE ends the process on these two-player games, rather than raise.
    if not ale_py.ALEInterface.isSupportedROM(roms.get_rom_path(game)):
        raise InputError(f"env.game: {game} has no one-player mode in ALE. Choose another game.")


def supports_native_backend(settings: EnvSettings) -> bool:
    return (
        isinstance(settings.frame_skip, int)
        and settings.frame_size is not None
        and settings.resize == "area"
        and not settings.crop_top
        and not settings.wrappers
        and set(settings.kwargs) <= {"full_action_space"}
    )


class AtariBackend(Backend):
    """Emulates on its own threads between `send` and `recv`."""

    reseed_interval = RESEED_INTERVAL

    def __init__(
        self,
        settings: EnvSettings,
        num_envs: int,
        thread_count: int,
        broadcaster: FrameBroadcaster | None,
    ) -> None:
        self.num_envs = num_envs
        # Stacks, lives, clipping and time limits are left to the vector env: ALE's versions
        # hide the raw score, restart the game at a lost life, and give a stale last frame.
        options = {
            "game": settings.game,
            "max_num_frames_per_episode": 2**31 - 1,
            "repeat_action_probability": settings.sticky,
            "img_height": settings.frame_size,
            "img_width": settings.frame_size,
            "stack_num": 1,
            "frameskip": settings.frame_skip,
            "maxpool": settings.max_pool,
            "noop_max": settings.noops,
            "reward_clipping": False,
            "use_fire_reset": settings.fire_reset,
            **settings.kwargs,
        }
        self.ale = AtariVectorEnv(
            num_envs=num_envs, num_threads=min(thread_count, num_envs), **options
        )
        self._mirror = broadcaster and RgbMirrorEnv(options, broadcaster)
        frame = gym.spaces.Box(0, 255, self.ale.single_observation_space.shape[1:], np.uint8)
        leaves = describe_observations(frame, settings)
        self.spaces = Spaces(tuple(leaves), describe_actions(self.ale.single_action_space))
        self._is_stepping = False

    def reset(self, env_indices: np.ndarray, seeds: list[int] | None) -> tuple[Obs, np.ndarray]:
        mask = np.isin(np.arange(self.num_envs), env_indices)
        frames, info = self.ale.reset(
            seed=None if seeds is None else np.array(seeds), options={"reset_mask": mask}
        )
        if self._mirror and mask[0]:
            self._mirror.reset(None if seeds is None else seeds[0])
        return (frames[env_indices, 0],), info["lives"][env_indices]

    def send(self, actions: np.ndarray, is_active: np.ndarray) -> None:
        if actions.min() < 0 or actions.max() > self.spaces.actions.high[0]:
            raise RunError(f"Illegal Atari action among {actions}.")  # ALE would hang
        self.ale.send(actions)
        self._is_stepping = True
        if self._mirror and is_active[0]:
            self._mirror.step(actions[:1])

    def recv(self) -> BackendStep:
        self._is_stepping = False
        frames, reward, terminated, truncated, info = self.ale.recv()
        infos: list[dict[str, Any]] = [{}] * self.num_envs
        reward = reward.astype(float)
        return BackendStep(
            (frames[:, 0],), reward, reward, terminated, truncated, info["lives"], infos
        )

    def close(self) -> None:
        if self._is_stepping:
            self.recv()
        self.ale.close()


def make_game(settings: EnvSettings, broadcaster: FrameBroadcaster | None = None) -> Env:
    """One game as a Gymnasium env, for protocols and wrappers that the native env lacks."""
    try:
        env = ale_py.AtariEnv(
            settings.game,
            frameskip=1,
            repeat_action_probability=settings.sticky,
            **settings.kwargs | ({"render_mode": "rgb_array"} if broadcaster else {}),
        )
    except (TypeError, RuntimeError, gym.error.Error) as error:
        raise InputError(f"env.kwargs={settings.kwargs}: {error}") from error
    env = RandomStart(env, settings.noops, settings.fire_reset)
    if broadcaster:
        env = RenderWrapper(env, broadcaster, ATARI_FPS)
    return SkipFrames(env, settings.frame_skip, settings.max_pool)


class RandomStart(gym.Wrapper[Any, Any, Any, Any]):
    """Begin a game as the native env does: FIRE, then a random number of no-op frames."""

    def __init__(self, env: Any, noops: int, fire: bool) -> None:
        super().__init__(env)
        meanings = env.get_action_meanings()
        self.first_actions = [meanings.index("FIRE")] if fire and "FIRE" in meanings else []
        self.noops = noops

    def reset(self, **kwargs: Any) -> tuple[Any, dict[str, Any]]:
        frame, info = self.env.reset(**kwargs)
        noop_count = int(self.np_random.integers(max(self.noops, 1))) - len(self.first_actions)
        for action in self.first_actions + [0] * noop_count:
            frame, _, _, _, info = self.env.step(action)
        return frame, info
