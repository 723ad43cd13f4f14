"""What the vector env needs from a batch of simulators."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rlrun.core.errors import InputError
from rlrun.core.specs import Obs, Spaces

# In the order of `BackendStep`, between its frames and its infos.
RESULT_DTYPES = {
    "reward": np.float64,
    "env_reward": np.float64,
    "terminated": np.bool_,
    "truncated": np.bool_,
    "lives": np.float64,
}


class BackendStep(NamedTuple):
    frames: Obs
    reward: np.ndarray  # as the outermost wrapper returns it
    env_reward: np.ndarray  # the env's own, beneath the wrappers
    terminated: np.ndarray
    truncated: np.ndarray
    lives: np.ndarray
    infos: Sequence[dict[str, Any]]


def create_step(frames: Obs, results: list[np.ndarray], infos: Sequence[Any]) -> BackendStep:
    """`results` has a reused array for each of `RESULT_DTYPES`."""
    reward, env_reward, terminated, truncated, lives = map(np.ndarray.copy, results)
    return BackendStep(frames, reward, env_reward, terminated, truncated, lives, infos)


class Backend(ABC):
    """Envs that return single frames, and start an episode only in `reset`."""

    num_envs: int
    spaces: Spaces
    # Steps before an env is seeded anew: a resume replays about this many, and seeding has a cost.
    reseed_interval: int
    # An upper bound on the length of an episode, if the env declares one.
    step_limit: int | None = None
    has_reward_wrappers = False
    worker_count = 0  # of processes
    # The vector steps since seeding that a resume can replay.
    max_log_rows: float = math.inf
    # If set, row i of the next step repeats the transition of row `source_rows[i]`, and so must be
    # given its action. A row that repeats another ends after that step, and is no episode.
    source_rows: np.ndarray | None = None

    @abstractmethod
    def reset(self, env_indices: np.ndarray, seeds: list[int] | None) -> tuple[Obs, np.ndarray]:
        """Start an episode in each of `env_indices` (ascending). Return their frames and lives."""

    @abstractmethod
    def send(self, actions: np.ndarray, is_active: np.ndarray) -> None: ...

    @abstractmethod
    def recv(self) -> BackendStep:
        """Return the result of `send`. The rows of inactive envs are undefined."""

    @abstractmethod
    def close(self) -> None:
        """May be called more than once."""

    def call_function(self, function: Callable[..., Any], *args: Any) -> Any:
        """Return `function(first_env, *args)`, called in the env's process. All must pickle."""
        raise InputError("A native vector env has no single env to call. Use env.backend=sync.")

    def get_wrapper_state(self, env_index: int) -> list[Any]:
        """Return the state that a seeded reset does not clear."""
        return []

    def set_wrapper_state(self, env_index: int, state: list[Any]) -> None:
        return
