"""Writing a file so that it is complete or absent at any instant."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from rlrun.core.errors import RunError


@contextlib.contextmanager
def translate_write_errors(path: Path) -> Iterator[None]:
    """Name the file when the disk is full: the system's error does not."""
    try:
        yield
    except OSError as error:
        raise RunError(f"Cannot write {path}: {error.strerror}.") from error


def get_partial_path(path: Path) -> Path:
    return path.with_name(f".{path.name}.partial")


def write_atomically(path: Path, data: bytes | memoryview, mode: int = 0o666) -> None:
    partial = get_partial_path(path)
    with translate_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.unlink(missing_ok=True)  # one left by a killed process has its own mode
            partial.touch(mode)
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def append_bytes(path: Path, data: bytes, durable: bool) -> int:
    """Return the new size. Appending is not atomic, so a resume truncates such files."""
    with translate_write_errors(path), path.open("ab") as file:
        file.write(data)
        file.flush()
        if durable:
            os.fsync(file.fileno())
        return file.tell()
