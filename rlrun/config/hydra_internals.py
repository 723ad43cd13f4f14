"""The only module that uses private APIs of Hydra and OmegaConf."""

import argparse
import contextlib
import dataclasses
import functools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hydra._internal.callbacks import Callbacks
from hydra._internal.config_loader_impl import ConfigLoaderImpl, get_overrides_dirname
from hydra._internal.config_repository import CachingConfigRepository, ConfigRepository
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra._internal.core_plugins.file_config_source import FileConfigSource
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.hydra import Hydra
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.object_type import ObjectType
from hydra.core.override_parser.types import Override
from hydra.core.plugins import Plugins
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.config_source import ConfigResult
from hydra.plugins.search_path_plugin import SearchPathPlugin
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from rlrun.config.experiments import list_selected_groups
from rlrun.config.interpolation import MISSING, drop_null_keys
from rlrun.config.keys import describe_unknown_key
from rlrun.config.options import (
    BUILTIN_DIRECTORY,
    GROUPS,
    OPTIONAL_GROUPS,
    YAML_SUFFIXES,
    find_option_file,
    list_options,
)
from rlrun.config.overrides import format_override
from rlrun.config.root import (
    PRIMARY_NAME,
    Document,
    FileKind,
    RootConfig,
    load_root_config,
    read_document,
)
from rlrun.core.errors import InputError, suggest_name
from rlrun.utils.imports import create_missing_extra_error

__all__ = [
    "Callbacks",
    "ConfigFile",
    "HydraLoader",
    "Selection",
    "get_builtin_loader",
    "get_overrides_dirname",
    "translate_errors",
]


class ConfigFile(NamedTuple):
    """An entry of Hydra's defaults list."""

    name: str  # such as `env/cartpole`
    kind: FileKind
    values: dict[str, Any]  # nested under the file's package; shared, so never modify them
    selected_groups: Sequence[str] = ()  # those in which an experiment selects an option


class Selection(NamedTuple):
    files: list[ConfigFile]  # in merge order
    choices: dict[str, Any]  # the option chosen in each group


@dataclasses.dataclass
class _YamlResult(ConfigResult):
    document: Document | None = None


class _YamlSource(FileConfigSource):
    """Hydra's own source ignores `.yml`, and `# @package` after a BOM, a comment or `---`."""

    def is_config(self, config_path: str) -> bool:
        return find_option_file(Path(self.path), config_path) is not None

    def list(self, config_path: str, results_filter: ObjectType | None) -> list[str]:
        names = super().list(config_path, results_filter)
        return sorted({Path(x).stem if x.endswith(YAML_SUFFIXES) else x for x in names})

    def read_document(self, config_path: str) -> Document:
        file = find_option_file(Path(self.path), config_path)
        assert file is not None
        is_experiment = config_path.startswith("experiment/")
        document = read_document(file, is_experiment)
        if is_experiment and document["kind"] == "complete":
            raise InputError(f"{file} is a complete config. Give its path: rlrun FILE.yaml.")
        if document["kind"] == "experiment":  # Hydra takes one option of a group, but any includes
            entries = map(_include_experiment, document["values"]["defaults"])
            document["values"]["defaults"] = list(filter(None, entries))
        return document

    def load_config(self, config_path: str) -> ConfigResult:
        document = self.read_document(config_path)
        try:
            config = OmegaConf.create(drop_null_keys(document["values"]))
        except OmegaConfBaseException as error:
            raise InputError(f"Cannot read {config_path}: {' '.join(str(error).split())}") from None
        header = {"package": document["package"]}
        return _YamlResult(self.provider, self.full_path(), config, header, document=document)


class _RootSource(_YamlSource):
    def __init__(self, root: RootConfig) -> None:
        super().__init__("rlrun", PRIMARY_NAME)
        self.documents = root.documents

    def __deepcopy__(self, _memo: object) -> _RootSource:
        return self

    def available(self) -> bool:
        return True

    def is_group(self, config_path: str) -> bool:
        return config_path in ("experiment", "logger")  # even if no directory has options

    def is_config(self, config_path: str) -> bool:
        return config_path in self.documents

    def list(self, config_path: str, results_filter: ObjectType | None) -> list[str]:
        return []

    def read_document(self, config_path: str) -> Document:
        return self.documents[config_path]


class _Repository(ConfigRepository):
    def __init__(self, search_path: ConfigSearchPath, root: RootConfig) -> None:
        self.root_source = _RootSource(root)
        super().__init__(search_path)

    def initialize_sources(self, config_search_path: ConfigSearchPath) -> None:
        super().initialize_sources(config_search_path)
        sources = (
            _YamlSource(x.provider, x.path) if x.scheme() == "file" else x for x in self.sources
        )
        self.sources = [self.root_source, *sources]


class HydraLoader:
    """Hydra over `directories`. `select_files` reads each file once in the loader's lifetime."""

    def __init__(self, directories: Sequence[Path], root: RootConfig) -> None:
        search_path = ConfigSearchPathImpl()
        for directory in directories:
            search_path.append("main", f"file://{directory}")
        search_path.append("hydra", "pkg://hydra.conf")
        for plugin in Plugins.instance().discover(SearchPathPlugin):
            plugin().manipulate_search_path(search_path)  # type: ignore[attr-defined]
        search_path.append("schema", "structured://")
        self.root = root
        self.config_loader = ConfigLoaderImpl(search_path)
        self.config_loader.repository = _Repository(search_path, root)
        self.hydra = Hydra("rlrun", self.config_loader)
        self._repositories: dict[tuple[str, ...], CachingConfigRepository] = {}
        self._is_group = functools.cache(CachingConfigRepository.group_exists)
        self._selections: dict[tuple[str, ...], Selection] = {}

    def is_group_override(self, override: Override, overrides: Sequence[Override]) -> bool:
        """Test whether `override`, one of `overrides`, selects an option of a config group."""
        if "." in override.key_or_group or override.is_sweep_override():
            return False
        is_group = self._is_group(self._get_repository(overrides), override.key_or_group)
        return is_group and not isinstance(override.value(), dict)

    def list_options(self, group: str, overrides: Sequence[Override]) -> list[str]:
        return self._get_repository(overrides).get_group_options(group)

    def list_selection_lines(self, overrides: Sequence[Override]) -> list[str]:
        """Return those of `overrides` that determine the defaults list."""
        groups = [x for x in overrides if self.is_group_override(x, overrides)]
        return [*_get_search_path_lines(overrides), *map(format_override, groups)]

    def select_files(
        self, overrides: Sequence[Override], name: str = PRIMARY_NAME, skip_missing: bool = False
    ) -> Selection:
        """Compute the defaults list of the config called `name`, without Hydra's own files."""
        groups = [x for x in overrides if self.is_group_override(x, overrides)]
        for group in groups:
            if not group.is_delete() and not isinstance(group.value(), str | list):
                raise InputError(f"{group.input_line} names no option. See `rlrun list`.")
        cache_key = (name, *self.list_selection_lines(overrides))
        if cache_key in self._selections:
            return self._selections[cache_key]
        repository = self._get_repository(overrides)
        try:
            defaults = create_defaults_list(repository, name, groups, True, skip_missing)
        except ValueError as error:  # a malformed entry
            raise InputError(str(error)) from error
        except RecursionError:
            raise InputError("A config includes itself through a defaults list.") from None
        files = (_load_file(repository, str(x.config_path), x.package) for x in defaults.defaults)
        selection = Selection(list(filter(None, files)), dict(defaults.overrides.known_choices))
        if MISSING not in selection.choices.values():
            self._selections[cache_key] = selection
        return selection

    def load_config(self, overrides: Sequence[Override]) -> DictConfig:
        """Compose with Hydra alone, applying only the overrides of groups and of `hydra` keys."""
        lines = self.list_selection_lines(overrides)
        try:
            config = self.config_loader.load_configuration(PRIMARY_NAME, lines, RunMode.MULTIRUN)
        except KeyError as error:
            raise InputError(f"hydra.job.env_copy names {error}, which is not set.") from None
        keys = [
            x
            for x in overrides
            if x.is_hydra_override() and not self.is_group_override(x, overrides)
        ]
        ConfigLoaderImpl._apply_overrides_to_config(keys, config)
        return config

    def run_shell_completion(self, request: list[str]) -> None:
        from unittest.mock import patch

        # Hydra's parser has a help object that Python 3.14's argparse refuses.
        try:
            with patch.object(argparse.ArgumentParser, "_check_help", lambda *_: None):
                self.hydra.shell_completion(PRIMARY_NAME, request)
        except (ValueError, HydraException) as error:
            raise InputError('Install completion with: eval "$(rlrun -sc install=bash)"') from error

    def _get_repository(self, overrides: Sequence[Override]) -> CachingConfigRepository:
        lines = _get_search_path_lines(overrides)
        if lines not in self._repositories:
            create = self.config_loader._parse_overrides_and_create_caching_repo
            _, self._repositories[lines] = create(PRIMARY_NAME, list(lines))
        return self._repositories[lines]


@functools.cache
def get_builtin_loader() -> HydraLoader:
    return HydraLoader([BUILTIN_DIRECTORY], load_root_config(None, "config", None))


@contextlib.contextmanager
def translate_errors() -> Iterator[None]:
    """Turn an error of Hydra or OmegaConf into a one-line `InputError`."""
    try:
        yield
    except MissingConfigException as error:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        if group == "hydra/launcher" and name.startswith("submitit"):
            raise create_missing_extra_error("slurm", f"{group}={name}") from error
        options = error.options or (
            list_options([BUILTIN_DIRECTORY], group) if group in OPTIONAL_GROUPS else ()
        )
        hint = suggest_name(name, options) if options else "Check --config-dir."
        if group == "env" and re.search(r"-v\d+$", name):
            hint = f"For a Gymnasium id, write env.id={name}. {hint}"
        if group == "experiment" and not error.options:
            hint = f"Add -cd DIR, where DIR holds experiment/{name}.yaml."
        raise InputError(f"There is no {group or 'config'} called {name}. {hint}") from error
    except (HydraException, OmegaConfBaseException) as error:
        cause = error.__cause__ or error.__context__
        if isinstance(cause, InputError):
            raise cause from None
        if match := re.search(r"Key '(\w+)' not in 'BasicSweeperConf'", f"{error} {cause}"):
            raise InputError(
                f"A grid sweep has no key hydra.sweeper.{match[1]}. The keys of a search need "
                "hydra/sweeper=optuna."
            ) from error
        if match := re.match(r"Could not override '(hydra\..+?)'", str(error)):
            raise InputError(describe_unknown_key(match[1], _get_error_root(cause))) from error
        if (match := re.search(r"override '(\w+)'. No match", str(error))) and match[1] in GROUPS:
            raise InputError(
                f"A complete config has no {match[1]} option to replace. Set its keys instead."
            ) from error
        lines = [
            str(x).strip().splitlines()[0].rstrip(":")
            for x in (error, cause)
            if x and str(x).strip()
        ]
        key = getattr(error, "full_key", None)
        raise InputError(": ".join(dict.fromkeys([*filter(None, [key]), *lines]))) from error


def _get_error_root(error: BaseException | None) -> Any:
    """Return the values of the config in which OmegaConf raised `error`."""
    node = getattr(error, "parent_node", None)
    return {} if node is None else OmegaConf.to_container(node._get_root())


def _include_experiment(entry: Any) -> Any:
    if isinstance(entry, dict) and "/experiment" in entry:
        return entry["/experiment"] and f"/experiment/{entry['/experiment']}"
    return None if entry == "/config" else entry  # the base is always included


def _get_search_path_lines(overrides: Sequence[Override]) -> tuple[str, ...]:
    return tuple(str(x.input_line) for x in overrides if x.key_or_group == "hydra.searchpath")


def _load_file(
    repository: CachingConfigRepository, name: str, package: str | None
) -> ConfigFile | None:
    result = repository.load_config(name)
    assert result is not None
    content: Any
    if isinstance(result, _YamlResult) and result.document is not None:
        kind, content = result.document["kind"], result.document["values"]
    elif name.startswith("hydra/"):
        return None
    else:
        kind, content = "option", OmegaConf.to_container(result.config)
    values = {key: value for key, value in content.items() if key != "defaults"}
    for key in reversed(package.split(".") if package else []):
        values = {key: values}
    groups = list_selected_groups(content) if kind == "experiment" else ()
    return ConfigFile(name, kind, values, groups)
