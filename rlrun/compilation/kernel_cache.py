"""Compiled libraries in the user's cache directory. An entry that fails a check is rebuilt."""

import contextlib
import hashlib
import io
import os
import platform
import re
import stat
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import platformdirs
import torch
from filelock import FileLock

from rlrun.compilation.cpp_compiler import get_compiler_identity
from rlrun.compilation.kernel_library import KernelLibrary
from rlrun.core.errors import RunError
from rlrun.storage.atomic import write_atomically

MAX_ENTRY_COUNT = 500  # an entry takes about 0.5 MB
CHECKSUM_BYTES = 32
COMPILER_VARIABLES = r"TORCHINDUCTOR_(?!CACHE_DIR)|ATEN_CPU_CAPABILITY"


def get_cache_directory() -> Path:
    return platformdirs.user_cache_path("rlrun") / "kernels"


def load_or_build_library(
    function_key: str, build_library: Callable[[], KernelLibrary]
) -> KernelLibrary:
    """Concurrent runs wait for the one that builds. An unwritable cache only costs time."""
    key = hashlib.sha256(f"{function_key} {_describe_toolchain()}".encode()).hexdigest()
    path = get_cache_directory() / f"{key}.bin"
    with _lock_entry(path):
        if (library := _read_entry(path)) is None:
            library = build_library()
            with contextlib.suppress(OSError, RunError):
                _write_entry(path, library)
                _evict_entries(path.parent)
    return library


def _describe_toolchain() -> str:
    """Everything but the function itself that decides the library's machine code."""
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    variables = sorted(x for x in os.environ.items() if re.match(COMPILER_VARIABLES, x[0]))
    versions = torch.__version__, torch.version.git_version, sys.version, platform.libc_ver()
    capabilities = sorted(torch.cpu.get_capabilities().items())
    return repr((sources, variables, versions, capabilities, get_compiler_identity()))


@contextlib.contextmanager
def _lock_entry(path: Path) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(path.with_suffix(".lock")))
        yield


def _read_entry(path: Path) -> KernelLibrary | None:
    try:
        with path.open("rb") as file:
            status, checksum = os.fstat(file.fileno()), file.read(CHECKSUM_BYTES)
            payload = file.read()
    except OSError:
        return None
    # The entry is machine code, so nobody else may have been able to write it.
    is_private = status.st_uid == os.getuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    if not is_private or checksum != _compute_checksum(path, payload):
        return None
    with contextlib.suppress(OSError):
        path.touch()  # eviction goes by the last use
    binary, closure, constants = torch.load(io.BytesIO(payload), weights_only=True)
    return KernelLibrary(binary.numpy().tobytes(), closure, constants)


def _write_entry(path: Path, library: KernelLibrary) -> None:
    binary = torch.frombuffer(bytearray(library.binary), dtype=torch.uint8)
    torch.save((binary, library.closure, library.constants), buffer := io.BytesIO())
    payload = buffer.getvalue()
    write_atomically(path, _compute_checksum(path, payload) + payload, mode=0o600)


def _compute_checksum(path: Path, payload: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + payload).digest()


def _evict_entries(directory: Path) -> None:
    paths = sorted(directory.glob("*.bin"), key=lambda path: path.stat().st_mtime)
    for path in paths[:-MAX_ENTRY_COUNT]:
        path.unlink()
        path.with_suffix(".lock").unlink(missing_ok=True)
