"""A run's wall-clock time, summed over its resumes."""

import contextlib
import time
from collections.abc import Iterator
from typing import Literal

from rlrun.core.state import State

# Overhead is start-up, compilation and evaluation.
type Category = Literal["overhead", "checkpoints"]


class Timer:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {"overhead": 0.0, "checkpoints": 0.0}
        self._start_time = time.perf_counter()
        self._earlier_seconds = 0.0

    @property
    def total_seconds(self) -> float:
        return self._earlier_seconds + time.perf_counter() - self._start_time

    @property
    def train_seconds(self) -> float:
        return self.total_seconds - self.seconds["overhead"]

    def end_startup(self) -> None:
        self.seconds["overhead"] += time.perf_counter() - self._start_time

    @contextlib.contextmanager
    def measure_seconds(self, category: Category) -> Iterator[None]:
        """Nested measurements of one category count once."""
        start_time, before = time.perf_counter(), self.seconds[category]
        try:
            yield
        finally:
            self.seconds[category] = before + time.perf_counter() - start_time

    def state_dict(self) -> State:
        return {"total": self.total_seconds, **self.seconds}

    def load_state_dict(self, state: State) -> None:
        self._earlier_seconds = state["total"]
        self.seconds = {category: state[category] for category in self.seconds}
