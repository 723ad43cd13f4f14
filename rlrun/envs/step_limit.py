"""The number of steps after which an env truncates an episode."""

import gymnasium as gym
import numpy as np

from rlrun.core.settings import EnvSettings
from rlrun.envs.native_env import SingleNativeEnv
from rlrun.envs.wrapper_chain import Env, iterate_wrappers

DEFAULT_STEP_LIMIT, DEFAULT_ATARI_STEP_LIMIT = 10_000, 27_000


def read_step_limit(env: Env) -> int | None:
    """Return an upper bound on the length of an episode, if `env` declares one."""
    # Under frame skipping, the limits of several wrappers count different units.
    limits = [
        wrapper._max_episode_steps
        for wrapper in iterate_wrappers(env)
        if isinstance(wrapper, gym.wrappers.TimeLimit)
    ]
    if isinstance(env.unwrapped, SingleNativeEnv) and env.unwrapped.step_limit:
        limits.append(env.unwrapped.step_limit)
    kwargs = spec.kwargs if (spec := env.unwrapped.spec) else {}
    if not limits and (frame_count := kwargs.get("max_num_frames_per_episode")):  # ALE's ids
        return -(-frame_count // int(np.min(kwargs.get("frameskip", 1))))
    return max(limits, default=None)


def get_default_step_limit(settings: EnvSettings) -> int:
    return DEFAULT_STEP_LIMIT if settings.game is None else DEFAULT_ATARI_STEP_LIMIT


def select_step_limit(settings: EnvSettings, declared_limit: int | None) -> int:
    """Return the value of `eval.max_steps=auto`."""
    return settings.max_steps or declared_limit or get_default_step_limit(settings)
