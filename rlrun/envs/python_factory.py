"""Envs that a Python callable builds. Each callable gets an `env.id` in Gymnasium's registry."""

import hashlib
import inspect
import io
import logging
import pickle
import re
import uuid
from collections.abc import Callable
from types import CodeType
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from rlrun.core.errors import InputError
from rlrun.envs.wrapper_chain import Env

ID_PREFIX = "factory/"
RETURNED_MARKER = "_rlrun_was_returned"

log = logging.getLogger(__name__)
_fingerprints: dict[str, str | None] = {}  # by `env.id`, at the time of registration


def register_factory(factory: Callable[..., Env], env_id: str | None = None) -> str:
    """Return the `env.id` that builds envs with `factory` in this process and its children.

    The default id depends on the factory's code and the values that it captures.
    """
    if isinstance(factory, gym.Env) or not callable(factory):
        raise InputError(
            f"env must be a function that returns a new Gymnasium env, not {factory!r}. "
            'For example: env=lambda: gym.make("CartPole-v1").'
        )
    fingerprint = _compute_fingerprint(factory)
    if env_id is None:
        function = getattr(factory, "func", factory)  # of a `functools.partial`
        name = re.sub(r"\W", "", getattr(function, "__name__", type(function).__name__))
        env_id = f"{ID_PREFIX}{name}_{fingerprint or uuid.uuid4().hex[:8]}"
    gym.registry[env_id] = EnvSpec(env_id, factory)
    _fingerprints[env_id] = fingerprint
    return env_id


def warn_of_changed_factory(env_id: str | None) -> None:
    """A function reads its variables when it is called, so a loop can change an earlier env."""
    if env_id is None or env_id not in gym.registry or not _fingerprints.get(env_id):
        return
    if _compute_fingerprint(find_factory(env_id)) != _fingerprints[env_id]:
        log.warning(
            "A variable that env.id=%s reads has changed since that factory was given, so it may "
            "build another env. Pass env= again, and bind values with functools.partial.",
            env_id,
        )


def is_factory_id(env_id: str | None) -> bool:
    return env_id is not None and env_id.startswith(ID_PREFIX)


def find_factory(env_id: str) -> Callable[..., Any]:
    if env_id not in gym.registry:
        raise InputError(
            f"env.id={env_id} is a Python factory, which this process lacks. Call rlrun from "
            "Python with env=FACTORY. For a sweep or Ape-X, the factory must be picklable."
        )
    factory: Any = gym.registry[env_id].entry_point
    return factory


def call_factory(factory: Callable[..., Any], kwargs: dict[str, Any], renders: bool) -> Env:
    """With `renders`, a factory that has a `render_mode` parameter is given `rgb_array`."""
    if renders and "render_mode" in inspect.signature(factory).parameters:
        kwargs = kwargs | {"render_mode": "rgb_array"}
    env = factory(**kwargs)
    if not isinstance(env, gym.Env):
        raise InputError(f"The env factory returned {type(env).__name__}, not a Gymnasium env.")
    if vars(env.unwrapped).get(RETURNED_MARKER):
        raise InputError("The env factory returned one env twice. It must build a new one.")
    vars(env.unwrapped)[RETURNED_MARKER] = True
    if renders and env.render_mode != "rgb_array":
        env.close()
        raise InputError(
            'Rendering needs an env with render_mode="rgb_array". Set it in the env factory, '
            "or give the factory a render_mode parameter."
        )
    return env


class _FingerprintPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Omits line numbers, and the random id that cloudpickle gives a class."""

    def persistent_id(self, value: object) -> object:
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names
        if not isinstance(value, type):
            return None
        members = vars(value).values() if value.__module__ == "__main__" else ()
        return value.__qualname__, [x.__code__ for x in members if inspect.isfunction(x)]


def _compute_fingerprint(factory: Callable[..., Env]) -> str | None:
    """None if `factory` cannot be pickled."""
    buffer = io.BytesIO()
    try:
        _FingerprintPickler(buffer).dump(factory)
    except pickle.PicklingError, TypeError, RuntimeError:
        return None
    return hashlib.sha256(buffer.getvalue()).hexdigest()[:8]
