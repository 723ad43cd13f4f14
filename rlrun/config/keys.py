"""Suggesting a known key for an unknown one."""

from collections.abc import Iterator
from typing import Any

from rlrun.config.options import GROUPS, OPTIONAL_GROUPS
from rlrun.core.errors import suggest_name


def describe_unknown_key(key: str, values: Any) -> str:
    section, *names = key.split(".")
    if section == "logger" and len(names) > 1 and names[0] not in (values.get("logger") or ()):
        return f"{key} has no effect. It needs logger={names[0]}."
    is_hydra_key = key.startswith("hydra")
    known_keys = {x for x in iterate_dotted_keys(values) if x.startswith("hydra") == is_hydra_key}
    return f"Unknown key {key}. {suggest_name(key, {*known_keys, *GROUPS, *OPTIONAL_GROUPS})}"


def iterate_dotted_keys(values: dict[str, Any]) -> Iterator[str]:
    for name, value in values.items():
        yield str(name)
        if isinstance(value, dict):
            yield from (f"{name}.{key}" for key in iterate_dotted_keys(value))
