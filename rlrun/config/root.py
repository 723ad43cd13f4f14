"""The root of the defaults list: a complete config, then the user's partial configs."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypedDict

from omegaconf import OmegaConf

from rlrun.config.experiments import normalize_experiment
from rlrun.config.options import BUILTIN_DIRECTORY, find_option_file
from rlrun.config.yaml_io import check_storable, read_yaml
from rlrun.core.errors import InputError
from rlrun.storage.migrations import migrate_config, upgrade_content

type PartialConfig = Mapping[str, Any] | str | os.PathLike[str]
type FileKind = Literal["builtin", "complete", "option", "experiment"]

# The angle brackets keep a document's name distinct from those of the files on the search path.
PRIMARY_NAME = "<rlrun>"
PACKAGE_LINE = re.compile(r"^ *# *@package\s+(\S+)", re.MULTILINE)


class Document(TypedDict):
    kind: FileKind
    package: str | None
    values: dict[str, Any]


@dataclass
class RootConfig:
    """The configs that Hydra reads from memory. `PRIMARY_NAME` lists the others."""

    documents: dict[str, Document] = field(default_factory=dict)
    base_name: str = ""  # of the complete config


def load_root_config(
    config_dir: Path | None, config_name: str, config: PartialConfig | None
) -> RootConfig:
    reader = _RootReader()
    names = [reader.add_file(_find_root_file(config_dir, config_name))]
    if isinstance(config, Mapping):
        values = _convert_mapping(config)
        names.append(reader.add_document("config", create_document(values, None, "config"), None))
    elif isinstance(config, str | os.PathLike):
        if not (file := Path(config).expanduser()).exists():
            raise InputError(f"There is no config file {file}.")
        names.append(reader.add_file(file))
    elif config is not None:
        raise InputError(f"config must be a mapping or a path, not {type(config).__name__}.")
    return reader.create_root(list(filter(None, names)))


def read_document(file: Path, is_experiment: bool) -> Document:
    values, text = read_yaml(file)
    if not isinstance(values, dict):
        raise InputError(f"{file} must hold a mapping, with lines such as `key: value`.")
    match = PACKAGE_LINE.search(text)
    document = create_document(values, match and match[1], str(file), is_experiment)
    if file.is_relative_to(BUILTIN_DIRECTORY) and document["kind"] != "experiment":
        document["kind"] = "builtin"
    return document


def create_document(
    values: dict[str, Any], package: str | None, label: str, is_experiment: bool = True
) -> Document:
    algo = values.get("algo")
    is_saved = "format_version" in values and isinstance(algo, dict) and "_target_" in algo
    try:
        check_storable(values)
        if is_saved or {"format_version", "defaults"} <= values.keys():
            values = upgrade_content(values, Path(label), migrate_config) if is_saved else values
            return {"kind": "complete", "package": package, "values": values}
        if is_experiment and package in (None, "_global_"):
            values = normalize_experiment(values)
            return {"kind": "experiment", "package": "_global_", "values": values}
    except InputError as error:
        raise InputError(f"Cannot read {label}: {error}") from None
    return {"kind": "option", "package": package, "values": values}


class _RootReader:
    def __init__(self) -> None:
        self.root = RootConfig()
        self._open_files: list[Path] = []

    def add_file(self, file: Path) -> str | None:
        """Return the document's name, or None for a complete config, which becomes the base."""
        if file.resolve() in self._open_files:
            raise InputError(f"{file} includes itself through a defaults list.")
        self._open_files.append(file.resolve())
        name = self.add_document(file.name, read_document(file, is_experiment=True), file.parent)
        self._open_files.pop()
        return name

    def add_document(self, label: str, document: Document, directory: Path | None) -> str | None:
        is_base = document["kind"] in ("builtin", "complete")
        if document["kind"] == "experiment":
            entries = (self._add_entry(x, directory) for x in document["values"]["defaults"])
            document["values"]["defaults"] = [x for x in entries if x is not None]
        name = "<{}>".format(re.sub(r"[^\w.-]", "_", label))
        while name in self.root.documents or name == PRIMARY_NAME:
            name = f"<{name}>"
        self.root.documents[name] = document
        if is_base:
            self.root.base_name = name
        return None if is_base else name

    def create_root(self, names: list[str]) -> RootConfig:
        if not self.root.base_name:
            self.add_file(BUILTIN_DIRECTORY / "config.yaml")
        contents = [document["values"] for document in self.root.documents.values()]
        defaults: list[Any] = ["_self_", self.root.base_name, {"logger": None}, *names]
        entries = [entry for values in contents for entry in values.get("defaults") or ()]
        if not any(isinstance(entry, dict) and "/experiment" in entry for entry in entries):
            defaults.append({"experiment": None})
        primary: dict[str, Any] = {"defaults": defaults}
        for values in contents:  # Hydra reads the search path only from the primary config
            if isinstance(hydra := values.get("hydra"), dict) and "searchpath" in hydra:
                primary["hydra"] = {"searchpath": hydra.pop("searchpath")}
        self.root.documents[PRIMARY_NAME] = {"kind": "builtin", "package": None, "values": primary}
        return self.root

    def _add_entry(self, entry: Any, directory: Path | None) -> Any:
        """Read an entry of a defaults list that names a file relative to `directory`."""
        if not isinstance(entry, str) or entry == "_self_":
            return entry
        file = None if directory is None else find_option_file(directory, entry.lstrip("/"))
        if file is not None and not entry.startswith("/"):
            return self.add_file(file)
        return None if entry.lstrip("/") == "config" else entry  # the base is always included


def _find_root_file(config_dir: Path | None, config_name: str) -> Path:
    for directory in filter(None, (config_dir, BUILTIN_DIRECTORY)):
        if file := find_option_file(directory, config_name):  # an absolute name ignores directory
            return file
    raise InputError(f"There is no config called {config_name}. Check --config-dir.")


def _convert_mapping(value: Any) -> Any:
    """Copy the containers of a Python config as the dicts and lists that YAML would give."""
    if OmegaConf.is_config(value):
        return OmegaConf.to_container(value)
    if isinstance(value, Mapping):
        return {key: _convert_mapping(child) for key, child in value.items()}
    if isinstance(value, list | tuple):
        return [_convert_mapping(child) for child in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return _convert_mapping(value.tolist()) if hasattr(value, "tolist") else value  # NumPy
