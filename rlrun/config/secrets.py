"""Supplying the credentials that stored configs leave out."""

import os
from collections.abc import Collection
from typing import Any

from rlrun.config.validate import validate_config
from rlrun.core.credentials import (
    ENVIRONMENT_REFERENCE,
    REDACTED,
    find_secret_references,
    register_secret,
)
from rlrun.core.errors import InputError
from rlrun.core.settings import Config
from rlrun.core.trees import KeyPath, format_key_path, iterate_leaves, map_leaves


def resolve_secrets(config: Config, sections: Collection[str] = Config.model_fields) -> Config:
    """Read the credentials in `sections` from the environment. `config` must be trusted."""
    values = config.to_stored_dict()
    for path, value in iterate_leaves(values):
        if value == REDACTED and path[0] in sections:
            key = format_key_path(path)
            raise InputError(
                f"{key} is a credential, so it was not stored. "
                f"Supply it as '{key}=${{oc.env:VARIABLE}}' or {key}=VALUE."
            )
    references = {
        path: reference
        for path, reference in find_secret_references(values).items()
        if path[0] in sections or path in config.secret_references
    }
    if references == config.secret_references:
        return config

    def resolve_leaf(path: KeyPath, value: Any) -> Any:
        if path not in references:
            return value
        return ENVIRONMENT_REFERENCE.sub(lambda match: _read_variable(path, match[1]), value)

    resolved = validate_config(map_leaves(values, resolve_leaf))
    return resolved.with_secret_references(references).with_overridden_keys(config.overridden_keys)


def _read_variable(path: KeyPath, name: str) -> str:
    if name not in os.environ:
        raise InputError(
            f"{format_key_path(path)} reads the environment variable {name}, which is not set. "
            f"Run `export {name}=VALUE` first."
        )
    register_secret(os.environ[name])
    return os.environ[name]
