"""Resolving `eval.max_steps=auto`, and keeping it in step with the env of a stored config."""

import contextlib

from rlrun.config.trust import find_env_code
from rlrun.core.errors import InputError
from rlrun.core.settings import Auto, Config
from rlrun.core.trees import are_trees_equal
from rlrun.envs.factory import make_backend
from rlrun.envs.step_limit import get_default_step_limit, select_step_limit
from rlrun.utils.process import seed_global_generators

KEYS_THAT_SET_THE_LIMIT = ("id", "game", "kwargs", "wrappers", "max_steps")


def resolve_evaluation_limit(config: Config, declared_limit: int | None) -> Config:
    if config.eval.max_steps != "auto":
        return config
    return _replace_limit(config, select_step_limit(config.env, declared_limit))


def reset_evaluation_limit(stored: Config, config: Config) -> Config:
    """Restore `auto` if it gave the stored number, and the overrides in `config` change the env."""
    old, new = (x.to_stored_dict()["env"] for x in (stored, config))
    if "eval.max_steps" in config.overridden_keys or all(
        are_trees_equal(old[key], new[key]) for key in KEYS_THAT_SET_THE_LIMIT
    ):
        return config
    return _replace_limit(config, "auto") if _has_automatic_limit(stored, config) else config


def _has_automatic_limit(stored: Config, config: Config) -> bool:
    env, limit = stored.env, stored.eval.max_steps
    if limit in ("auto", env.max_steps, get_default_step_limit(env)):
        return True
    if env.max_steps is not None:
        return False
    if find_env_code(stored) <= find_env_code(config):  # no other code is trusted
        with (
            contextlib.suppress(InputError),
            seed_global_generators(0),
            contextlib.closing(make_backend(env, 1, 1)) as backend,
        ):
            return limit == backend.step_limit
    return True


def _replace_limit(config: Config, limit: int | Auto) -> Config:
    return config.model_copy(update={"eval": config.eval.model_copy(update={"max_steps": limit})})
