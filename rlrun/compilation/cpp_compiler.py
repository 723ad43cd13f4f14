"""Finding the C++ compiler that Inductor will use."""

import functools
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

# <barrier> came with g++ 11, the oldest that builds torch's headers. Finding the headers is
# much faster than compiling them.
PROBE_SOURCE = b"""
#if !__has_include(<Python.h>) || !__has_include(<omp.h>) || !__has_include(<barrier>)
#error
#endif
"""


def has_cpp_compiler() -> bool:
    compiler = _find_compiler()
    return compiler is not None and _has_headers(compiler)


def get_compiler_identity() -> str:
    """A text that changes when the compiler does."""
    if (compiler := _find_compiler()) is None:
        return ""
    status = (path := Path(compiler).resolve()).stat()
    return f"{path} {status.st_size} {status.st_mtime_ns}"


def _find_compiler() -> str | None:
    return shutil.which(os.environ.get("CXX", "g++"))


@functools.cache
def _has_headers(compiler: str) -> bool:
    flags = ["-std=c++20", "-fopenmp", "-E", f"-I{sysconfig.get_path('include')}"]
    command = [compiler, *flags, "-x", "c++", "-"]
    result = subprocess.run(command, input=PROBE_SOURCE, capture_output=True, check=False)
    return result.returncode == 0
