"""The interface of collectors, which step envs and pass the transitions to an agent."""

from abc import ABC, abstractmethod
from typing import Protocol

import numpy as np

from rlrun.algos.context import RunContext
from rlrun.algos.exploration import BehaviorPolicy
from rlrun.core.specs import Obs
from rlrun.core.state import State, Stateful
from rlrun.core.transition import EpisodeRecord, StepResult, Transition


class Collector(Stateful, ABC):
    is_exact = True  # false once a restore has started new episodes

    @abstractmethod
    def reset(self) -> None:
        """Called once, if there is no checkpoint to load."""

    @abstractmethod
    def collect_step(self) -> list[EpisodeRecord]:
        """Advance `progress.steps`, let the agent learn, and return the episodes that ended."""

    @abstractmethod
    def close(self) -> None: ...

    def get_counters(self) -> State:
        """Totals for the run's summary."""
        return {}


class TransitionConsumer(Protocol):
    """An `Agent`, or an actor that only stores transitions."""

    @property
    def context(self) -> RunContext: ...

    @property
    def policy(self) -> BehaviorPolicy: ...

    def run_pending_updates(self) -> None: ...

    def compute_reward(self, result: StepResult) -> np.ndarray: ...

    def add_transition(self, transition: Transition) -> None: ...

    def truncate_episodes(self, final_obs: Obs) -> None: ...

    def episode_columns(self, env_index: int) -> dict[str, float]: ...
