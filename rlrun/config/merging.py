"""Merging the selected files and the overrides of one job."""

from collections.abc import Collection
from typing import Any, NamedTuple

from hydra.core.override_parser.types import Override

from rlrun.config.applicability import InapplicableKey
from rlrun.config.hydra_internals import ConfigFile, HydraLoader, Selection
from rlrun.config.keys import describe_unknown_key
from rlrun.config.layers import LayeredValues, Source, UnknownKeyError
from rlrun.config.overrides import parse_overrides
from rlrun.config.trust import BUILTIN_ALGORITHM
from rlrun.core.trees import copy_tree

# The option of the `env` group that takes any value of each key.
GENERIC_ENV_OPTIONS = {"env.id": "gym", "env.game": "atari"}
# By group, the keys that determine what is built. An option named later replaces them.
IDENTITY_KEYS = {
    "algo": ("name", "_target_"),
    "env": ("name", "id", "game"),
    "network": ("name", "_target_"),
    "buffer": ("name",),
    "schedule": ("name",),
}
SOURCES = {"builtin": Source.DEFAULT, "complete": Source.FIXED}


class Composition(NamedTuple):
    layered: LayeredValues
    selection: Selection
    overrides: list[Override]  # the user's, and those of the options that the user's keys imply
    unknown_keys: list[InapplicableKey]
    command_groups: list[str]  # those in which the command line selects an option
    experiment_groups: list[str]  # those in which only an experiment does


def merge_job(loader: HydraLoader, overrides: list[Override]) -> Composition:
    """Merge, selecting also the options that the user's keys imply, such as `env=gym`."""
    composition = _merge_layers(loader, overrides, [])
    lines = _list_named_options(loader, composition)
    if lines:
        composition = _merge_layers(loader, overrides, lines)
    if env_lines := _list_env_options(composition):
        composition = _merge_layers(loader, overrides, [*lines, *env_lines])
    return composition


def _merge_layers(
    loader: HydraLoader, overrides: list[Override], implied_lines: list[str]
) -> Composition:
    groups = [x.key_or_group for x in overrides if loader.is_group_override(x, overrides)]
    all_overrides = [*overrides, *parse_overrides(implied_lines)]
    selection = loader.select_files(all_overrides)
    files, choices = selection
    defines_env = any(x.key_or_group in GENERIC_ENV_OPTIONS for x in overrides)
    layered, unknown_keys = LayeredValues(), []
    for index, file in enumerate(files):
        values = file.values
        if file.kind == "experiment":
            later_groups = [x for later in files[index + 1 :] for x in later.selected_groups]
            replaced_groups = {*groups, *later_groups, *(["env"] if defines_env else [])}
            values = _remove_replaced_keys(values, replaced_groups, layered)
            for name in _remove_unknown_algorithm_keys(values, layered):
                if not _is_switched_off(loader, name, overrides, groups):
                    message = describe_unknown_key(f"algo.{name}", layered.values)
                    unknown_keys.append(InapplicableKey(f"algo.{name}", f"{file.name}: {message}"))
        layered.merge_file(values, _classify_file(file), file.name)
    for group in ("algo", "env"):
        if isinstance(layered.get_value(group), dict):
            name = layered.get_value(f"{group}.name") or choices.get(group) or group
            layered.values[group]["name"] = name
    for override in overrides:
        if override.is_hydra_override() or loader.is_group_override(override, overrides):
            continue
        try:
            layered.apply_override(override)
        except UnknownKeyError as error:  # another algorithm of a sweep can have the key
            unknown_keys.append(InapplicableKey(override.key_or_group, str(error)))
    experiment_groups = [x for file in files for x in file.selected_groups if x not in groups]
    return Composition(layered, selection, all_overrides, unknown_keys, groups, experiment_groups)


def _classify_file(file: ConfigFile) -> Source:
    if file.kind == "builtin" and file.name.startswith("preset/"):
        return Source.FIXED
    return SOURCES.get(file.kind, Source.USER_FILE)


def _remove_replaced_keys(
    values: dict[str, Any], groups: Collection[str], layered: LayeredValues
) -> dict[str, Any]:
    """Copy an experiment's `values` without the keys that would undo a later choice in `groups`."""
    values = copy_tree(values)
    for group in groups:
        if not isinstance(section := values.get(group), dict):
            continue
        names: Collection[str] = IDENTITY_KEYS.get(group, ())
        if group == "logger":
            names = section.keys() - (layered.get_value("logger") or {}).keys()
        for name in names:
            section.pop(name, None)
    return values


def _remove_unknown_algorithm_keys(values: dict[str, Any], layered: LayeredValues) -> list[str]:
    """Remove and return the keys that a built-in algorithm lacks. A user's can have any key."""
    section, known = values.get("algo"), layered.get_value("algo")
    if not (isinstance(section, dict) and isinstance(known, dict)) or "_target_" in section:
        return []
    if not BUILTIN_ALGORITHM.fullmatch(str(known.get("_target_"))):
        return []
    names = [name for name in section if name not in (*known, "name")]
    for name in names:
        del section[name]
    return names


def _is_switched_off(
    loader: HydraLoader, name: str, overrides: list[Override], groups: Collection[str]
) -> bool:
    """Test whether `algo.NAME` is a key of the algorithm that the command line replaced."""
    if "algo" not in groups and "preset" not in groups:
        return False
    files, _ = loader.select_files(
        [x for x in overrides if x.key_or_group not in ("algo", "preset")]
    )
    sections = (file.values.get("algo") for file in files if file.kind != "experiment")
    return any(isinstance(section, dict) and name in section for section in sections)


def _list_named_options(loader: HydraLoader, composition: Composition) -> list[str]:
    """Return overrides for the options that experiments name as `algo.name` or `logger.NAME`."""
    layered, (files, choices) = composition.layered, composition.selection
    experiments = [file for file in files if file.kind == "experiment"]

    def list_keys(group: str) -> list[str]:
        sections = (file.values.get(group) for file in experiments)
        return [key for section in sections if isinstance(section, dict) for key in section]

    if not experiments:
        return []
    lines = []
    for group in ("algo", "env", "network"):
        key = f"{group}.name"
        name, layer = layered.get_value(key), layered.get_layer(key)
        is_label = any(x in list_keys(group) for x in IDENTITY_KEYS[group][1:])
        is_option = name in loader.list_options(group, composition.overrides)
        is_from_experiment = any(layer.name == file.name for file in experiments)
        if is_from_experiment and is_option and not is_label and name != choices.get(group):
            lines.append(f"{group}={name}")
    if "logger" not in composition.command_groups and (loggers := list_keys("logger")):
        selected = [x.name.removeprefix("logger/") for x in files if x.name.startswith("logger/")]
        defined = [
            key for x in files if x.kind != "experiment" for key in x.values.get("logger") or ()
        ]
        if missing := [name for name in dict.fromkeys(loggers) if name not in defined]:
            lines.append(f"logger=[{','.join([*selected, *missing])}]")
    return lines


def _list_env_options(composition: Composition) -> list[str]:
    """Select the generic env option, if the user's id or game replaces a built-in env."""
    layered, (files, choices) = composition.layered, composition.selection
    option = choices.get("env")
    named_groups = [*composition.command_groups, *composition.experiment_groups]
    if any(file.name == f"env/{option}" and file.kind != "builtin" for file in files):
        is_game = layered.get_value("env.game") is not None and choices.get("suite") == "gym"
        return ["suite=atari"] if is_game and "suite" not in named_groups else []
    if option in (None, *GENERIC_ENV_OPTIONS.values()):
        return []
    for key, generic_option in GENERIC_ENV_OPTIONS.items():
        value = layered.get_value(key)
        is_unchanged = "env" in named_groups and value == layered.default_values.get(key)
        if layered.get_layer(key).is_from_user and value is not None and not is_unchanged:
            return [f"env={generic_option}"]
    return []
