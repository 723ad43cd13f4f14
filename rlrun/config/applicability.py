"""Detecting keys that the user set but that have no effect under the other settings."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from rlrun.config.layers import LayeredValues, Source
from rlrun.config.options import BUILTIN_DIRECTORY, find_option_file
from rlrun.config.requirements import EnvTraits, find_unmet_requirements, infer_env_traits
from rlrun.core.errors import InputError
from rlrun.core.settings import Config

if TYPE_CHECKING:
    from rlrun.core.specs import Spaces

READ_ONLY_KEYS = (
    "format_version",
    "preset_name",
    "train.budget_history",
    "env.legacy_observations",
)
# Values that turn a feature off, and so are true of a run that lacks the feature.
DISABLING_VALUES: dict[str, Any] = {
    "conv": [],
    "crop": [0, 0],
    "crop_top": 0,
    "decay": None,
    "delay": 0,
    "final_pool": False,
    "fire_reset": False,
    "layer_norm": "none",
    "life_loss": False,
    "max_pool": False,
    "noise_correlation": 0,
    "persistence": 0,
    "residual": [],
    "sample": False,
    "spectral_norm": False,
    "steps": None,
    "tanh_mean": False,
    "uniform_mix": 0,
}


class InapplicableKey(NamedTuple):
    key: str
    message: str
    is_disabled: bool = False  # the value turns a feature off, so it describes the run correctly


def check_keys_apply(keys_by_job: Iterable[Sequence[InapplicableKey]]) -> None:
    """Refuse a key that is inapplicable in every job. Pass each job's `inapplicable_keys`."""
    jobs = list(keys_by_job)
    names_by_job = [{entry.key for entry in entries} for entries in jobs]
    common_names = set.intersection(*names_by_job) if jobs else set()
    for entries in jobs:
        for entry in entries:
            if entry.key in common_names and not entry.is_disabled:
                suffix = " It applies to no job of this sweep." if len(jobs) > 1 else ""
                raise InputError(entry.message + suffix)


def find_inapplicable_keys(
    config: Config, layered: LayeredValues, named_groups: Collection[str] = ()
) -> list[InapplicableKey]:
    """Find the user's keys that have no effect. Overrides chose options of `named_groups`."""
    user_layers = {
        key: layer
        for key, layer in layered.layers.items()
        if layer.source is Source.OVERRIDE
        or (layer.is_from_user and layered.replaced_values[key] != layered.get_value(key))
    }
    found = {entry.key: entry for entry in _find_misused_keys(layered, named_groups)}
    if "network" in named_groups and layered.is_overridden(("network._target_",)):
        option_file = find_option_file(BUILTIN_DIRECTORY, f"network/{config.network.name}")
        if option_file and config.network.target is not None:
            message = _describe_requirement(
                f"network={config.network.name}", "network._target_=null"
            )
            found["network"] = InapplicableKey("network", message)
    for keys, dependencies, description in find_unmet_requirements(
        config, infer_env_traits(config)
    ):
        for group in set(keys) & set(named_groups):
            found[group] = InapplicableKey(
                group, _describe_requirement(f"The {group} option", description)
            )
        for key, layer in user_layers.items():
            if key in found or not _is_within(key, keys):
                continue
            label = key
            if layer.source is Source.USER_FILE:
                # A file serves many runs, and the command line can switch a part of it off.
                other_groups = set(named_groups) - {layer.name.partition("/")[0]}
                if any(
                    name.partition(".")[0] in other_groups or layered.is_overridden((name,))
                    for name in dependencies
                ):
                    continue
                label = f"{key} (set in {layer.name})"
            is_disabled = _is_disabling(key, layered.get_value(key))
            found[key] = InapplicableKey(
                key, _describe_requirement(label, description), is_disabled
            )
    return list(found.values())


def record_user_keys(config: Config, layered: LayeredValues) -> Config:
    """Return `config` with the overridden keys that `check_keys_fit_spaces` checks."""
    return config.with_overridden_keys(
        key
        for key, layer in layered.layers.items()
        if layer.source is Source.OVERRIDE and not _is_disabling(key, layered.get_value(key))
    )


def check_keys_fit_spaces(config: Config, spaces: Spaces) -> None:
    """Refuse an overridden key that has no effect on an env with these `spaces`."""
    traits = EnvTraits(spaces.actions.has_continuous, spaces.has_images)
    for keys, _, description in find_unmet_requirements(config, traits):
        for key in config.overridden_keys:
            if _is_within(key, keys):
                raise InputError(_describe_requirement(key, description))


def _find_misused_keys(
    layered: LayeredValues, named_groups: Collection[str]
) -> Iterator[InapplicableKey]:
    for key in READ_ONLY_KEYS:
        if layered.is_overridden((key,)):
            yield InapplicableKey(key, f"{key} is set by rlrun, and cannot be overridden.")
    is_zero = layered.get_value("schedule.start") == layered.get_value("schedule.end") == 0
    if is_zero and not layered.get_layer("schedule.start").is_from_user:
        key = "schedule.name"
        if layered.is_overridden((key,)):
            yield InapplicableKey(key, _describe_requirement(key, "schedule.start above 0"))
        if "schedule" in named_groups:
            message = _describe_requirement("The schedule option", "schedule.start above 0")
            yield InapplicableKey("schedule", message)
    defines_env = layered.is_overridden(("env.id",)) or layered.is_overridden(("env.game",))
    for group in ("algo", "network") if defines_env else ("algo", "network", "env"):
        key = f"{group}.name"
        name = layered.get_value(key)
        if (
            layered.is_overridden((key,))
            and name != layered.replaced_values.get(key)
            and find_option_file(BUILTIN_DIRECTORY, f"{group}/{name}")
        ):
            message = f"{key} only labels the run. To select that option, use {group}={name}."
            yield InapplicableKey(key, message)


def _describe_requirement(label: str, requirement: str) -> str:
    return f"{label} has no effect. It needs {requirement}."


def _is_within(key: str, sections: Sequence[str]) -> bool:
    return any(key == section or key.startswith(f"{section}.") for section in sections)


def _is_disabling(key: str, value: Any) -> bool:
    name = key.rpartition(".")[2]
    return ".kwargs." not in key and name in DISABLING_VALUES and value == DISABLING_VALUES[name]
