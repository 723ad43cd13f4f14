"""The `env=` argument of the Python API: a function that builds the env."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from rlrun.config.overrides import parse_overrides
from rlrun.config.serialization import read_config
from rlrun.core.errors import InputError
from rlrun.envs.python_factory import find_factory, is_factory_id, register_factory

type EnvFactory = Callable[..., Any]


def add_factory_override(overrides: Sequence[str], factory: EnvFactory) -> list[str]:
    """Return `overrides` with the `env.id` of `factory`."""
    for override in parse_overrides(overrides):
        if override.key_or_group in ("env", "env.id", "env.game") and override.value() != "gym":
            raise InputError(
                f"The override {override.input_line} and the argument env= both select the env. "
                "Leave one of the two out."
            )
    return [*overrides, f"env.id={register_factory(factory)}"]


def restore_factory(run_path: Path, factory: EnvFactory | None) -> None:
    """Register `factory` under a stored run's `env.id`, or check that the run needs none."""
    env = read_config(run_path).env
    if env.id is not None and is_factory_id(env.id):
        if factory is not None:
            register_factory(factory, env.id)
        find_factory(env.id)
    elif factory is not None:
        raise InputError(
            f"{run_path} trains on {env.id or env.game}, and its env cannot change. "
            "Leave the argument env= out."
        )
