"""Every random stream of a run derives from its one seed."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    GLOBAL = 0
    TRAIN_ENVS = 1
    EVALUATION = 2
    AGENT = 3
    BUFFER = 4
    ACTORS = 5
    STANDALONE_EVALUATION = 6


def derive_seed(seed: int, *path: int) -> int:
    """A 31-bit seed, which every env accepts, for the stream at `path`."""
    return int(np.random.SeedSequence(seed, spawn_key=path).generate_state(1)[0] >> 1)


def create_generator(seed: int, *path: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=path))
