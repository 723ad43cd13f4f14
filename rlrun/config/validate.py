"""Validating a config against the schema, with messages that name the key."""

from typing import Any

from pydantic import ValidationError

from rlrun.config.keys import iterate_dotted_keys
from rlrun.config.yaml_io import check_storable
from rlrun.core.credentials import find_literal_secrets, register_secret
from rlrun.core.errors import InputError, suggest_name
from rlrun.core.settings import Config, Settings
from rlrun.core.trees import format_key_path


def validate_config(values: dict[str, Any]) -> Config:
    check_storable(values)
    for secret in find_literal_secrets(values).values():
        register_secret(secret)
    return validate_section(Config, values)


def validate_section[S: Settings](schema: type[S], values: dict[str, Any], *section: str) -> S:
    try:
        return schema.model_validate(values)
    except ValidationError as failure:
        errors = failure.errors()
        first = errors[0]
        path = _get_error_path(values, first["loc"], is_missing=first["type"] == "missing")
        key = format_key_path((*section, *path))
        if first["type"] == "extra_forbidden":
            extra_keys = {format_key_path((*section, *error["loc"])) for error in errors}
            keys = {format_key_path((*section, name)) for name in iterate_dotted_keys(values)}
            known_keys = {x for x in keys - extra_keys if not x.startswith(f"{key}.")}
            raise InputError(f"Unknown key {key}. {suggest_name(key, known_keys)}") from None
        if first["type"] == "missing":
            raise InputError(f"{key} is missing. Give it a value.") from None
        # A union reports one error for each of its members.
        reasons = dict.fromkeys(
            error["msg"].removeprefix("Value error, ").removeprefix("Input ")
            for error in errors
            if _get_error_path(values, error["loc"]) == path
        )
        value = "" if isinstance(first["input"], dict) else f"={first['input']}"
        raise InputError(f"{key}{value}: {', or '.join(reasons)}.") from None


def _get_error_path(value: Any, location: tuple[Any, ...], is_missing: bool = False) -> list[Any]:
    """Return `location` without the names of union members that pydantic inserts."""
    path = []
    for part in location:
        if (isinstance(value, dict) and part in value) or (
            isinstance(value, list) and part in range(len(value))
        ):
            path.append(part)
            value = value[part]
    return [*path, location[-1]] if is_missing else path
