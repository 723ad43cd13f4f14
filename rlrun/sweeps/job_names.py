"""The names of a sweep's jobs: the paths of their directories within the sweep's."""

from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Any

from rlrun.config.run_names import sanitize_name
from rlrun.storage.run_directory import SWEEP_MANIFEST_NAME

MAX_NAME_LENGTH = 200
MAX_COMPONENT_BYTES = 255  # of one directory name, on Linux file systems


def format_job_name(index: int, values: dict[str, Any]) -> str:
    parts = [f"{key}_{format_value(value)}" for key, value in values.items()]
    return sanitize_name("-".join([str(index), *parts]))[:MAX_NAME_LENGTH]


def format_value(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def is_valid_job_name(name: str) -> bool:
    """Test for a relative path without `..` or a hidden directory, which reports would skip."""
    return all(
        0 < len(part.encode(errors="replace")) <= MAX_COMPONENT_BYTES
        and not part.startswith(".")
        and part != SWEEP_MANIFEST_NAME
        and "\0" not in part
        for part in name.split("/")
    )


class JobNames:
    """A set of names, none of whose directories equals or contains another's."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._names: set[PurePosixPath] = set()
        self._parents: set[PurePosixPath] = set()
        for name in names:
            self.claim_name(name)

    def claim_name(self, name: str) -> bool:
        """Add `name`, or return False if it conflicts with an earlier one."""
        path = PurePosixPath(name)
        if path in self._parents or not self._names.isdisjoint((path, *path.parents)):
            return False
        self._names.add(path)
        self._parents.update(path.parents)
        return True
