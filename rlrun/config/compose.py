"""Composing a config from the YAML groups and the user's overrides.

Hydra selects the files. They are merged as plain values, which is much faster than OmegaConf's
merge, keeps every key type, and records which layer set each key.
"""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hydra.core.override_parser.types import Override
from omegaconf import DictConfig

from rlrun.config.adjustments import adjust_dependent_values
from rlrun.config.applicability import (
    InapplicableKey,
    check_keys_apply,
    find_inapplicable_keys,
    record_user_keys,
)
from rlrun.config.hydra_hooks import HydraHooks
from rlrun.config.hydra_internals import HydraLoader, get_builtin_loader, translate_errors
from rlrun.config.hydra_settings import HydraSettings, collect_file_values
from rlrun.config.interpolation import (
    ResolverCache,
    escape_interpolations,
    resolve_hydra_key,
    resolve_interpolations,
)
from rlrun.config.merging import Composition, merge_job
from rlrun.config.options import get_config_directories
from rlrun.config.overrides import parse_overrides
from rlrun.config.root import PartialConfig, RootConfig, load_root_config
from rlrun.config.run_names import create_run_path, create_unique_path
from rlrun.config.secrets import resolve_secrets
from rlrun.config.validate import validate_config
from rlrun.config.yaml_io import check_storable
from rlrun.core.credentials import redact_text
from rlrun.core.errors import InputError
from rlrun.core.settings import Config
from rlrun.core.trees import iterate_leaves

_HYDRA_REFERENCE = re.compile(r"\$\{.*\bhydra[.:]")


class Job(NamedTuple):
    config: Config
    directory: Path
    inapplicable_keys: Sequence[InapplicableKey] = ()
    choices: Mapping[str, Any] = {}  # the option of each group
    hooks: HydraHooks = HydraHooks()
    sweep_directory: Path | None = None


class SweepContext(NamedTuple):
    """What a sweep adds to the overrides of one job."""

    job_index: int
    format_default_name: Callable[[Config], str]
    directory: Path | None = None  # of a sweep that has started
    launch_directory: Path | None = None  # if it is not the working directory


class Composer:
    """Composes from `config_dir`, then the built-in groups. It reads each file only once.

    `config` is a partial config, which takes precedence over every option.
    """

    def __init__(
        self,
        config_dir: Path | None = None,
        config_name: str = "config",
        config: PartialConfig | RootConfig | None = None,
    ) -> None:
        self.config_dir, self.config_name = config_dir, config_name
        if config_dir is None and config is None and config_name == "config":
            self.loader = get_builtin_loader()
        else:
            directories = get_config_directories(config_dir)
            if not isinstance(config, RootConfig):
                config = load_root_config(config_dir, config_name, config)
            self.loader = HydraLoader(directories, config)
        self.resolver_cache: ResolverCache = {}  # `${now:...}` has one value in all jobs
        self._hydra_settings: dict[str, HydraSettings] = {}

    def compose_job(
        self,
        overrides: Sequence[str],
        allow_inapplicable: bool = False,
        sweep: SweepContext | None = None,
    ) -> Job:
        """Compose one job. A key that has no effect is refused, unless `allow_inapplicable`.

        A sweep allows them, and passes every job's `inapplicable_keys` to `check_keys_apply`.
        """
        with translate_errors():
            job = self.preview_job(overrides, allow_inapplicable, sweep)
            if sweep is None and not allow_inapplicable:
                self.get_hydra_settings(overrides).check_mode(is_sweep=False)
        return job

    def preview_job(
        self,
        overrides: Sequence[str],
        allow_inapplicable: bool = False,
        sweep: SweepContext | None = None,
    ) -> Job:
        """Like `compose_job`, but accept the `hydra` keys of both a single run and a sweep."""
        parsed = _parse_single_values(overrides)
        with translate_errors():
            composition = merge_job(self.loader, parsed)
            self._check_preset_algorithm(composition)
            composition.layered.values.pop("hydra", None)
            check_storable(composition.layered.values)
            settings, choices = self.get_hydra_settings(overrides), composition.selection.choices
            references = [
                value
                for _, value in iterate_leaves(composition.layered.values)
                if isinstance(value, str) and _HYDRA_REFERENCE.search(value)
            ]
            node = None
            if references or settings.affects_jobs:
                node = self.create_hydra_node(overrides, choices, sweep)
                node["runtime"]["output_dir"] = ""
            config, keys = self._create_config(composition, node, allow_inapplicable)
            directory, sweep_directory = self._get_directories(config, settings, node, sweep)
            if node is None:
                return Job(config, directory, keys, choices, sweep_directory=sweep_directory)
            node["runtime"]["output_dir"] = escape_interpolations(str(directory.absolute()))
            if sweep_directory is None:
                node["run"]["dir"] = escape_interpolations(str(directory))
            else:
                node["sweep"]["dir"] = escape_interpolations(str(sweep_directory))
            if references:  # again, since the directories derive from the config
                composition = merge_job(self.loader, parsed)
                config, keys = self._create_config(composition, node, allow_inapplicable)
        hooks = HydraHooks.from_job(config.to_dict(), node) if settings.has_hooks else HydraHooks()
        return Job(config, directory, keys, choices, hooks, sweep_directory)

    def resolve_run_directory(self, config: Config, overrides: Sequence[str]) -> Path:
        """Return the directory that `overrides` give a run of a saved `config`."""
        settings = self.get_hydra_settings(overrides)
        node = self.create_hydra_node(overrides, {}, None) if settings.affects_jobs else None
        return self._get_directories(config, settings, node, None)[0]

    def compose_hydra_config(self, overrides: Sequence[str]) -> DictConfig:
        """Compose with Hydra alone, for the `hydra` node. `compose_job` checks the other keys."""
        with translate_errors():
            return self.loader.load_config(parse_overrides(overrides))

    def get_hydra_settings(self, overrides: Sequence[str]) -> HydraSettings:
        """Swept groups among `overrides` keep their defaults, as they do for Hydra's sweeper."""
        parsed = parse_overrides(overrides)
        with translate_errors():
            file_values = collect_file_values(self.loader, parsed)
        key = repr((file_values, [x.input_line for x in parsed if x.is_hydra_override()]))
        if key not in self._hydra_settings:
            self._hydra_settings[key] = HydraSettings(self.loader, parsed, file_values)
        return self._hydra_settings[key]

    def is_multirun(self, overrides: Sequence[str]) -> bool:
        """Test whether `hydra.mode` asks for a sweep."""
        settings = self.get_hydra_settings(overrides)
        return "hydra.mode" in settings.user_values and settings.values["mode"] == "MULTIRUN"

    def create_hydra_node(
        self, overrides: Sequence[str], choices: Mapping[str, Any], sweep: SweepContext | None
    ) -> dict[str, Any]:
        settings, job_index = self.get_hydra_settings(overrides), sweep and sweep.job_index
        node = settings.create_job_node(parse_overrides(overrides), choices, job_index)
        launch_directory = (sweep and sweep.launch_directory) or Path.cwd()
        node["runtime"]["cwd"] = escape_interpolations(str(launch_directory))
        node["job"]["config_name"] = self.config_name
        return node

    @functools.cached_property
    def _default_sweep_directory(self) -> Path:
        return create_unique_path("sweep")

    def _create_config(
        self, composition: Composition, node: dict[str, Any] | None, allow_inapplicable: bool
    ) -> tuple[Config, list[InapplicableKey]]:
        layered, unknown_keys = composition.layered, composition.unknown_keys
        if not allow_inapplicable:
            check_keys_apply([unknown_keys])
        layered.values = resolve_interpolations(
            layered.values | {"hydra": node},
            is_requested=lambda path: path[0] != "hydra",
            cache=self.resolver_cache,
        )
        del layered.values["hydra"]
        adjust_dependent_values(layered)
        preset_name = composition.selection.choices.get("preset")
        config = validate_config({"preset_name": preset_name, **layered.values})
        inapplicable_keys = [*unknown_keys, *_find_inapplicable_keys(config, composition)]
        if not allow_inapplicable:
            check_keys_apply([inapplicable_keys])
            config = record_user_keys(config, layered)
        return resolve_secrets(config), inapplicable_keys

    def _get_directories(
        self,
        config: Config,
        settings: HydraSettings,
        node: dict[str, Any] | None,
        sweep: SweepContext | None,
    ) -> tuple[Path, Path | None]:
        """Return the directory of the job, and that of its sweep."""

        def resolve_path(key: str) -> str:
            if node is None:
                return redact_text(settings.user_values.get(key, ""))
            value = resolve_hydra_key(key, config.to_stored_dict(), node, self.resolver_cache)
            return redact_text(str(value))

        if sweep is None:
            return Path(resolve_path("hydra.run.dir") or create_run_path(config)).expanduser(), None
        parent = sweep.directory or resolve_path("hydra.sweep.dir") or self._default_sweep_directory
        parent = Path(parent).expanduser()
        return parent / (
            resolve_path("hydra.sweep.subdir") or sweep.format_default_name(config)
        ), parent

    def _check_preset_algorithm(self, composition: Composition) -> None:
        preset, algo = map(composition.selection.choices.get, ("preset", "algo"))
        if not preset or "algo" not in (
            *composition.command_groups,
            *composition.experiment_groups,
        ):
            return
        overrides = [x for x in composition.overrides if x.key_or_group == "hydra.searchpath"]
        overrides += parse_overrides([f"preset={preset}"])
        _, choices = self.loader.select_files(overrides, self.loader.root.base_name)
        if algo != choices["algo"]:
            raise InputError(
                f"preset={preset} is a setting of algo={choices['algo']}, not of "
                f"algo={algo}. Leave one of the two out."
            )


def _find_inapplicable_keys(config: Config, composition: Composition) -> list[InapplicableKey]:
    layered, groups = composition.layered, composition.command_groups
    keys = find_inapplicable_keys(config, layered, groups)
    if (named := composition.experiment_groups) and "algo" not in groups:
        keys += [x for x in find_inapplicable_keys(config, layered, named) if x.key in named]
    return keys


def _parse_single_values(overrides: Sequence[str]) -> list[Override]:
    parsed = parse_overrides(overrides)
    for override in parsed:
        if override.is_sweep_override():
            raise InputError(
                f"{override.input_line} gives several values. Add -m to sweep over them, "
                "or write a list in brackets."
            )
        if override.key_or_group == "hydra" and isinstance(override.value(), dict):
            raise InputError("hydra takes dotted keys, such as hydra.run.dir=DIR, not a mapping.")
    return parsed
