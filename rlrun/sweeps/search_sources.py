"""What a search composes its trials from, stored so that later edits cannot change a trial."""

import contextlib
import json
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from rlrun.config.compose import Composer
from rlrun.config.options import BUILTIN_DIRECTORY, GROUPS, OPTIONAL_GROUPS, YAML_SUFFIXES
from rlrun.config.overrides import parse_overrides
from rlrun.config.root import RootConfig
from rlrun.config.yaml_io import dump_yaml, parse_yaml, read_yaml
from rlrun.core.credentials import (
    find_embedded_secret,
    is_credential_key,
    is_credential_variable,
    redact_embedded_secret,
)
from rlrun.core.errors import InputError
from rlrun.core.trees import iterate_leaves
from rlrun.storage.atomic import get_partial_path, translate_write_errors
from rlrun.storage.migrations import FORMAT_VERSION, check_format

SOURCES_NAME = "search_sources.json"
MAX_FILE_BYTES = 2**20
# A directory that contains one of these files is a run, a sweep or a virtual environment.
FOREIGN_DIRECTORY_MARKERS = {"summary.json", "sweep.json", "pyvenv.cfg"}
ENVIRONMENT_INTERPOLATION = re.compile(r"""\$\{\s*oc\.env:\s*['"]?(\w+)""")


@dataclass
class SearchSources:
    config_name: str
    overrides: list[str]  # those that every trial shares
    user_files: dict[str, str]  # YAML text by path in the config directory
    builtin_files: dict[str, str]
    environment: dict[str, str | None]  # the variables that `oc.env` reads, except credentials
    launch_directory: str
    root: str | None = None  # the `RootConfig` as YAML, which keeps the types of keys
    # Only for a search that format 1 started: see `search.recover_sources`.
    pinned_values: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def from_spec(cls, spec: dict[str, Any], root: RootConfig | None = None) -> Self:
        root_text = None if root is None else dump_yaml(asdict(root))
        builtin_files = _read_yaml_files(BUILTIN_DIRECTORY)
        overrides = [*spec["fixed"], *spec["space"]]
        user_files = _select_referenced_files(
            _read_yaml_files(Path(spec["config_dir"])) if spec["config_dir"] else {},
            "\n".join(
                [
                    root_text or spec["config_name"],
                    *overrides,
                    *builtin_files,
                    *builtin_files.values(),
                ]
            ),
        )
        trees = [{x.key_or_group: x.input_line} for x in parse_overrides(overrides)]
        trees += [x["values"] for x in root.documents.values()] if root else []
        for name in user_files:
            with contextlib.suppress(InputError):  # composition reports it, if the file is needed
                trees.append(read_yaml(Path(spec["config_dir"], name))[0])
        names = _find_public_variables(trees)
        environment = {
            name: os.environ.get(name)
            for name in names
            if not find_embedded_secret(os.environ.get(name, ""))
        }
        if url := spec.get("storage"):  # trials do not need its password
            redacted_url = redact_embedded_secret(url)
            user_files = {x: text.replace(url, redacted_url) for x, text in user_files.items()}
            root_text = root_text and root_text.replace(url, redacted_url)
        return cls(
            spec["config_name"],
            list(spec["fixed"]),
            user_files,
            builtin_files,
            environment,
            str(Path.cwd()),
            root_text,
        )

    @classmethod
    def load(cls, sweep_directory: Path) -> Self:
        file = sweep_directory / SOURCES_NAME
        try:
            content = json.loads(file.read_bytes())
            check_format(content, file)
            del content["format_version"]
            return cls(**content)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"Cannot read {file}, which new trials need: {error}") from error

    def write_file(self, sweep_directory: Path) -> None:
        """Only the owner can read the file, since a YAML file may contain a credential."""
        file = sweep_directory / SOURCES_NAME
        partial_file = get_partial_path(file)
        with translate_write_errors(file):
            partial_file.touch(0o600)
            partial_file.write_text(json.dumps({"format_version": FORMAT_VERSION, **asdict(self)}))
            partial_file.replace(file)

    @contextlib.contextmanager
    def open_composer(self) -> Iterator[Composer]:
        """A composer that reads the stored files and variables instead of the current ones."""
        current_files = _read_yaml_files(BUILTIN_DIRECTORY)
        stored_files = dict.fromkeys(current_files, "") | self.builtin_files
        changed_files = {
            x: text for x, text in stored_files.items() if current_files.get(x) != text
        }
        with (
            tempfile.TemporaryDirectory(prefix="rlrun-search-") as directory,
            _override_environment(self.environment),
        ):
            for name, text in (changed_files | self.user_files).items():
                file = Path(directory, name)
                if not file.resolve().is_relative_to(Path(directory).resolve()):
                    raise InputError(f"{SOURCES_NAME} is damaged: {name} is not a relative path.")
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text.encode(errors="surrogateescape"))
            root = RootConfig(**parse_yaml(self.root, SOURCES_NAME)) if self.root else None
            yield Composer(Path(directory), self.config_name, root)


@contextlib.contextmanager
def _override_environment(variables: dict[str, str | None]) -> Iterator[None]:
    """None unsets a variable."""

    def assign_variables(values: dict[str, str | None]) -> None:
        for name, value in values.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    previous_values = {name: os.environ.get(name) for name in variables}
    assign_variables(variables)
    try:
        yield
    finally:
        assign_variables(previous_values)


def _find_public_variables(trees: list[Any]) -> list[str]:
    """The environment variables that `trees` interpolate, except any that may be a credential."""
    names, secret_names = set(), set()
    for path, value in iterate_leaves(trees):
        found = ENVIRONMENT_INTERPOLATION.findall(str(value))
        names.update(found)
        words = re.findall(r"[\w-]+", f"{path} {value}")
        if found and ("://" in str(value) or any(map(is_credential_key, words))):
            secret_names.update(found)
    return sorted(name for name in names - secret_names if not is_credential_variable(name))


def _read_yaml_files(root: Path) -> dict[str, str]:
    texts = {}
    for parent, directories, names in os.walk(root, followlinks=True):
        directory = Path(parent)
        is_cycle = any(directory.samefile(ancestor) for ancestor in directory.parents)
        if directory != root and (is_cycle or FOREIGN_DIRECTORY_MARKERS.intersection(names)):
            directories.clear()
            continue
        directories[:] = [name for name in directories if not name.startswith(".")]
        for file in (directory / name for name in names if name.endswith(YAML_SUFFIXES)):
            with contextlib.suppress(OSError):  # composition reports it, if the file is needed
                if file.is_file() and file.stat().st_size <= MAX_FILE_BYTES:
                    text = file.read_bytes().decode(errors="surrogateescape")
                    texts[file.relative_to(root).as_posix()] = text
    return texts


def _select_referenced_files(files: dict[str, str], references: str) -> dict[str, str]:
    """The files of rlrun's groups, and others whose names occur in `references` or in those.

    The config directory may be a project's root, with YAML files of other programs.
    """
    selected: dict[str, str] = {}
    while found := {
        name: text
        for name, text in files.items()
        if name not in selected
        and (
            Path(name).parts[0] in (*GROUPS, *OPTIONAL_GROUPS, "tuned")
            or Path(name).stem in references
        )
    }:
        selected |= found
        references = "\n".join(found.values())
    return selected
