"""Importing the modules and objects that a config names."""

import functools
import importlib
import pkgutil
import re
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from rlrun.core.errors import InputError

# Their frames lie between an import and the code that requested it.
IMPORT_MACHINERY = ("importlib", "_frozen_importlib", "_frozen_importlib_external", "pkgutil")
# It imports the `entry_point` strings that the user's modules register.
GYMNASIUM_REGISTRY = "gymnasium.envs.registration"


class _UserModuleFinder:
    """Finds in the launch directory the modules that a config names, and those they import.

    The directory is not on `sys.path`, where a library's optional import would run any file in
    it that has the right name.
    """

    def __init__(self) -> None:
        self.directories: dict[str, str] = {}  # by top-level module that was found here

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is not None:
            return None
        importer = _get_importer_name(sys._getframe(1))
        if importer == __name__ and name == _requested_module:
            directories = [str(Path.cwd())]
        elif importer == GYMNASIUM_REGISTRY:
            directories = list(reversed(self.directories.values()))
        else:
            directory = self.directories.get(importer.partition(".")[0])
            directories = [directory] if directory else []
        for directory in directories:
            if spec := PathFinder.find_spec(name, [directory]):
                self.directories[name] = directory
                _share_with_child_processes()
                return spec
        return None


_finder = _UserModuleFinder()
_requested_module: str | None = None


def import_object(name: str, key: str) -> Any:
    """Import the module or object called `name`, which a trusted config gives under `key`."""
    global _requested_module
    if _finder not in sys.meta_path:
        sys.meta_path.append(_finder)  # last, so that an installed module takes precedence
    _requested_module = re.split("[.:]", name)[0]
    try:
        return pkgutil.resolve_name(name)
    except Exception as error:
        raise InputError(
            f"{key}: cannot import {name} ({type(error).__name__}: {error}). "
            "Install its module, or start rlrun in the directory that holds it."
        ) from error
    finally:
        _requested_module = None


def require_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise create_missing_extra_error(extra, purpose) from error


def create_missing_extra_error(extra: str, purpose: str) -> InputError:
    command = f'pip install ".[{extra}]"'
    if extra == "box2d":  # it has no wheel, and its build does not find swig when isolated
        command = f"pip install swig setuptools && {command} --no-build-isolation"
    return InputError(f"{purpose} needs the {extra} extra. In rlrun's checkout, run: {command}")


def _get_importer_name(frame: FrameType | None) -> str:
    while frame is not None:
        name = frame.f_globals.get("__name__") or ""
        if name.partition(".")[0] not in IMPORT_MACHINERY:
            return name
        frame = frame.f_back
    return ""


@functools.cache
def _share_with_child_processes() -> None:
    """Let a process that the user's env starts with `multiprocessing` unpickle its functions."""
    from multiprocessing import spawn

    get_preparation_data = spawn.get_preparation_data

    def add_user_directories(name: str) -> dict[str, Any]:
        data = get_preparation_data(name)
        return data | {"sys_path": [*data["sys_path"], *set(_finder.directories.values())]}

    spawn.get_preparation_data = add_user_directories
