"""The config in a model file, which can come from anyone and holds no credential."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rlrun.config.secrets import resolve_secrets
from rlrun.config.serialization import apply_overrides, check_only_changes, read_config
from rlrun.config.trust import (
    find_env_code,
    find_model_code,
    require_trust,
    require_trust_for_secrets,
)
from rlrun.config.validate import validate_config
from rlrun.core.credentials import REDACTED
from rlrun.core.errors import InputError
from rlrun.core.settings import Config
from rlrun.core.trees import are_trees_equal, iterate_leaves, map_leaves

TRAINING_ONLY_KEYS = ("env.num_envs", "env.clip_reward", "env.life_loss", "eval.every")


def load_model_config(values: dict[str, Any], model_file: Path, trust: bool) -> Config:
    """Validate the config `values` of `model_file`, for building the model."""
    config = validate_config(_restore_secrets(values, model_file))
    if code := find_model_code(config):
        require_trust(code, trust)
        return resolve_secrets(config, ("algo", "network"))
    return config


def create_evaluation_config(stored: Config, overrides: Sequence[str], trust: bool) -> Config:
    """Apply an evaluation's `overrides` to a model's config, for building the env."""
    config = apply_overrides(stored, overrides)
    check_only_changes(stored, config, ("env.", "eval.", "seed"), "an evaluation")
    for key in TRAINING_ONLY_KEYS:
        if key in config.overridden_keys:
            raise InputError(f"{key} has no effect on an evaluation. It applies only to training.")
    require_trust(find_env_code(config) & find_env_code(stored), trust)  # overrides are trusted
    require_trust_for_secrets(config, trust)
    return resolve_secrets(config, ("env",))


def _restore_secrets(values: dict[str, Any], model_file: Path) -> dict[str, Any]:
    """Take the redacted values from config.yaml, if the model is still in its run's directory."""
    if all(value != REDACTED for _, value in iterate_leaves(values)):
        return values
    with contextlib.suppress(InputError):
        run_config = read_config(model_file.absolute().parent.parent / "config.yaml")
        # Another run's model must not send this run's credential to its own env.
        if are_trees_equal(run_config.to_dict()["env"], values.get("env")):
            stored = dict(iterate_leaves(run_config.to_stored_dict()))
            return map_leaves(values, lambda path, x: stored.get(path, x) if x == REDACTED else x)
    return values
