"""What a vector step produces."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rlrun.core.specs import Array, Obs


class StepResult(NamedTuple):
    """The envs' output on the host, with a row for each env. The arrays are never reused."""

    frames: Obs  # the true successors, even where an episode ended; not stacked
    reward: np.ndarray  # clipped if env.clip_reward is set
    raw_reward: np.ndarray  # the env's own, beneath its wrappers
    terminal: np.ndarray  # the return ends: termination, or a lost life under env.life_loss
    done: np.ndarray  # the episode ends, by termination or truncation
    life_lost: np.ndarray
    infos: Sequence[dict[str, Any]]


class Transition(NamedTuple):
    """One step of every env, in the arrays of the run's `Device`. The next step may reuse them."""

    obs: Obs  # the stacked observations that `action` was selected on
    action: Array  # as the network encodes it
    reward: Array
    terminal: Array
    done: Array
    result: StepResult


class EpisodeRecord(NamedTuple):
    env_index: int
    number: int  # in order of starting
    score: float  # the raw return
    length: int
    capped: bool  # ended by env.max_steps, not by the env
    columns: dict[str, float]  # further columns of episodes.csv
    step: int = 0  # the run's step count at the episode's end
