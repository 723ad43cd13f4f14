"""The shared memory through which the workers receive actions and return step results."""

import mmap
import tempfile
from pathlib import Path
from typing import IO

import numpy as np

from rlrun.core.errors import InputError
from rlrun.core.specs import Spaces
from rlrun.envs.backend import RESULT_DTYPES

MEMORY_DIRECTORY = Path("/dev/shm")


def create_memory_file() -> IO[bytes]:
    """A file without a name, so that nothing remains of it after a kill."""
    return tempfile.TemporaryFile(dir=MEMORY_DIRECTORY if MEMORY_DIRECTORY.is_dir() else None)


def allocate_rows(file: IO[bytes], spaces: Spaces, num_envs: int) -> None:
    try:
        file.write(bytes(num_envs * _create_row_dtype(spaces).itemsize))
        file.flush()
    except OSError as error:
        raise InputError(
            f"{MEMORY_DIRECTORY} has no room for the observations of {num_envs} envs ({error}). "
            "Enlarge it, or use env.backend=sync."
        ) from error


class SharedRows:
    """Views of the file that `allocate_rows` has filled, with a row for each env in `envs`."""

    def __init__(self, descriptor: int, spaces: Spaces, envs: slice) -> None:
        rows = np.frombuffer(mmap.mmap(descriptor, 0), _create_row_dtype(spaces))[envs]
        self.actions, self.is_active, self.lives = rows["action"], rows["is_active"], rows["lives"]
        self.frames = [rows[f"frame_{index}"] for index in range(len(spaces.leaves))]
        self.results = [rows[name] for name in RESULT_DTYPES]


def _create_row_dtype(spaces: Spaces) -> np.dtype:
    frames = [(f"frame_{i}", x.dtype, x.frame_shape) for i, x in enumerate(spaces.leaves)]
    inputs = [("action", spaces.actions.dtype, spaces.actions.shape), ("is_active", np.bool_)]
    return np.dtype([*inputs, *RESULT_DTYPES.items(), *frames], align=True)
