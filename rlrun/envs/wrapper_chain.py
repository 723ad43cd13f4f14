"""Walking through the wrappers around a Gymnasium env."""

from collections.abc import Iterator
from typing import Any

import gymnasium as gym

Env = gym.Env[Any, Any]
Wrapper = gym.Wrapper[Any, Any, Any, Any]


def iterate_wrappers(env: Env) -> Iterator[Wrapper]:
    """Yield the wrappers of `env`, the outermost first."""
    while isinstance(env, gym.Wrapper):
        yield env
        env = env.env


def is_from_gymnasium(env: Env) -> bool:
    return type(env).__module__.startswith("gymnasium.")
