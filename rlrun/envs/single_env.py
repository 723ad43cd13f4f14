"""One Gymnasium env whose observations are those that a run's policy takes."""

import gymnasium as gym

from rlrun.core.settings import EnvSettings
from rlrun.envs.construction import apply_wrappers, make_unwrapped_env
from rlrun.envs.wrapper_chain import Env


def make_single_env(settings: EnvSettings, render_mode: str | None = None) -> Env:
    """Rewards are not clipped, and a lost life does not end an episode."""
    env = _make_frame_env(settings, render_mode)
    if settings.max_steps is not None:
        env = gym.wrappers.TimeLimit(env, settings.max_steps)
    if settings.stack > 1 or settings.frame_size is not None:
        padding = "reset" if settings.padding == "repeat" else "zero"
        env = gym.wrappers.FrameStackObservation(env, settings.stack, padding_type=padding)
    return env


def _make_frame_env(settings: EnvSettings, render_mode: str | None) -> Env:
    if settings.game is not None:
        from rlrun.envs import atari_single

        if atari_single.uses_native_backend(settings):
            return atari_single.SingleAtariEnv(settings, render_mode)
    if render_mode is not None:
        kwargs = settings.kwargs | {"render_mode": render_mode}
        settings = settings.model_copy(update={"kwargs": kwargs})
    return apply_wrappers(make_unwrapped_env(settings), settings).env
