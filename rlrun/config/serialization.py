"""Reading, writing and overriding the configs that runs save.

Reading resolves no interpolation. `resolve_secrets` reads the credentials of a trusted config.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Override

from rlrun.config.adjustments import adjust_dependent_values
from rlrun.config.applicability import check_keys_apply, find_inapplicable_keys, record_user_keys
from rlrun.config.interpolation import resolve_interpolations
from rlrun.config.layers import LayeredValues, Source
from rlrun.config.options import BUILTIN_DIRECTORY, GROUPS, list_options
from rlrun.config.overrides import parse_overrides
from rlrun.config.validate import validate_config
from rlrun.config.yaml_io import check_storable, dump_yaml, read_yaml
from rlrun.core.credentials import find_literal_secrets
from rlrun.core.errors import InputError, suggest_name
from rlrun.core.settings import Config, flatten_dict
from rlrun.core.trees import are_trees_equal
from rlrun.storage.migrations import migrate_config, upgrade_content


def to_yaml(config: Config) -> str:
    """Return the text of config.yaml. It holds credentials if `has_literal_secrets(config)`."""
    return dump_yaml(config.to_stored_dict())


def has_literal_secrets(config: Config) -> bool:
    return bool(find_literal_secrets(config.to_stored_dict()))


def read_config(path: Path) -> Config:
    file = path / "config.yaml" if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"There is no saved config at {file}. Give a run's directory.")
    values, _ = read_yaml(file)
    if isinstance(values, dict) and re.fullmatch(r"\d{1,9}", str(values.get("format_version"))):
        values["format_version"] = int(values["format_version"])  # a tool can quote every number
    values = upgrade_content(values, file, migrate_config)
    try:
        return validate_config(values)
    except InputError as error:
        raise InputError(f"{file}: {error}") from error


def apply_overrides(config: Config, overrides: Sequence[str]) -> Config:
    """Override a saved config. The result's credentials are unresolved."""
    layered, values, key_overrides = LayeredValues(), config.to_stored_dict(), []
    for override in parse_overrides(overrides):
        is_selection = override.key_or_group == "logger" and not override.is_sweep_override()
        if is_selection and not isinstance(override.value(), dict):
            values["logger"] = _select_loggers(values["logger"], override)
        else:
            key_overrides.append(override)
    layered.merge_file(values, Source.FIXED, "config")
    for override in key_overrides:
        if override.key_or_group in GROUPS or override.is_sweep_override() or override.is_delete():
            raise InputError(
                f"{override.input_line} cannot apply to a saved config, which takes only "
                "single keys with single values. Start a new run for that."
            )
        layered.apply_override(override)
    check_storable(layered.values)
    layered.values = resolve_interpolations(layered.values, lambda x: not layered.is_overridden(x))
    adjust_dependent_values(layered)
    result = validate_config(layered.values)
    check_keys_apply([find_inapplicable_keys(result, layered)])
    return record_user_keys(result, layered)


def _select_loggers(stored: dict[str, Any], override: Override) -> dict[str, Any]:
    """Apply `logger=OPTIONS` or `~logger`. A tracker that stays selected keeps its keys."""
    value = override.value()
    names = [] if value is None else list(map(str, value if isinstance(value, list) else [value]))
    if override.is_delete():
        return {name: keys for name, keys in stored.items() if names and name not in names}
    options = list_options([BUILTIN_DIRECTORY], "logger")
    for name in names:
        if name not in options:
            raise InputError(f"There is no logger called {name}. {suggest_name(name, options)}")
    directory = BUILTIN_DIRECTORY / "logger"
    return {name: read_yaml(directory / f"{name}.yaml")[0] | stored.get(name, {}) for name in names}


def check_only_changes(old: Config, new: Config, allowed: Sequence[str], action: str) -> None:
    """Refuse a change outside `allowed`: keys, or sections that end in a dot."""
    before, after = flatten_dict(old.to_stored_dict()), flatten_dict(new.to_stored_dict())
    for key in before | after:
        is_allowed = any(key == x or (x.endswith(".") and key.startswith(x)) for x in allowed)
        if not is_allowed and not are_trees_equal(before.get(key), after.get(key)):
            choices = ", ".join(x + "*" * x.endswith(".") for x in allowed)
            raise InputError(f"{key} cannot change in {action}. These can: {choices}.")
