"""Translating an experiment, which is a partial config, into a config that Hydra can compose."""

from typing import Any

from rlrun.config.options import GROUPS
from rlrun.core.errors import InputError

HYDRA_GROUPS = (
    "output", "launcher", "sweeper", "help", "hydra_help", "hydra_logging", "job_logging",
    "callbacks", "env",
)  # fmt: skip
# The groups that the root config already lists, which Hydra lets a later file only override.
ROOT_GROUPS = (*GROUPS, "logger", "suite", "protocol", *(f"hydra/{x}" for x in HYDRA_GROUPS))
# YAML reads a section as null when all its keys are commented out.
REQUIRED_SECTIONS = ("algo", "env", "train", "eval", "cluster", "callbacks", "hydra")
OVERRIDE_PREFIX = "override /"


def normalize_experiment(values: dict[Any, Any]) -> dict[str, Any]:
    """Return `values` with dotted keys nested, and `GROUP: OPTION` in the defaults list."""
    values = {x: y for x, y in values.items() if y is not None or x not in REQUIRED_SECTIONS}
    defaults = values.pop("defaults", None) or []
    if not isinstance(defaults, list):
        raise InputError("defaults must be a list, such as `defaults: [base, {algo: ppo}]`.")
    selections = [{key: values.pop(key)} for key in list(values) if _is_selection(key, values[key])]
    for group in GROUPS:
        if any(isinstance(selection.get(group), list) for selection in selections):
            raise InputError(f"{group} takes one option. A sweep goes in hydra.sweeper.params.")
    entries: list[Any] = []
    overrides: dict[str, Any] = {}
    for entry in (*selections, *defaults):
        if not isinstance(entry, dict) or len(entry) != 1:
            entries.append(entry)
            continue
        [(key, option)] = entry.items()
        key = str(key)
        group = key.removeprefix("override ").lstrip("/")
        if group in ROOT_GROUPS or (key.startswith("override ") and group != "experiment"):
            if overrides.setdefault(OVERRIDE_PREFIX + group, option) != option:
                raise InputError(f"two options of {group} are selected. Remove one.")
        else:
            entries.append({"/experiment" if group == "experiment" else key: option})
    if "_self_" not in entries:
        entries.append("_self_")
    entries += [{key: option} for key, option in overrides.items()]
    values = _expand_dotted_keys(values)
    if "logger" in values:
        values["logger"] = {name: {} if x is None else x for name, x in values["logger"].items()}
    return {"defaults": entries, **values}


def list_selected_groups(experiment: dict[str, Any]) -> list[str]:
    """Return the groups in which a normalized `experiment` selects an option."""
    return [
        key.removeprefix(OVERRIDE_PREFIX)
        for entry in experiment["defaults"]
        if isinstance(entry, dict)
        for key, option in entry.items()
        if key.startswith(OVERRIDE_PREFIX) and option is not None
    ]


def _is_selection(key: Any, value: Any) -> bool:
    return key in (*ROOT_GROUPS, "experiment") and not isinstance(value, dict)


def _expand_dotted_keys(values: dict[Any, Any]) -> dict[str, Any]:
    """Expand the keys at the top level and in a section. Deeper ones can be a user's own."""
    result: dict[str, Any] = {}
    for key, value in values.items():
        path = _split_key(key)
        if len(path) == 1 and isinstance(value, dict):
            for name, child in value.items():
                _insert_value(result, _split_key(f"{key}.{name}"), child)
        else:
            _insert_value(result, path, value)
    return result


def _split_key(key: Any) -> list[str]:
    """The keys of `hydra.sweeper.params` are overrides, which keep their dots."""
    return str(key).split(".", 3 if str(key).startswith("hydra.sweeper.params.") else -1)


def _insert_value(node: dict[Any, Any], path: list[Any], value: Any, depth: int = 0) -> None:
    name, is_leaf = path[depth], depth == len(path) - 1
    if is_leaf and name not in node:
        node[name] = value
    elif not isinstance(node.get(name, {}), dict) or (is_leaf and not isinstance(value, dict)):
        raise InputError(f"{'.'.join(map(str, path[: depth + 1]))} is set twice. Remove one.")
    else:
        node[name] = dict(node.get(name, {}))  # a YAML alias or the caller can share the mapping
        children = [([*path, x], y) for x, y in value.items()] if is_leaf else [(path, value)]
        for child_path, child in children:
            _insert_value(node[name], child_path, child, depth + 1)
