"""Values that change over a run: epsilon, learning rate, clip range, beta."""

import math
from dataclasses import dataclass

import numpy as np

from rlrun.core.settings import ScheduleSettings
from rlrun.core.state import Stateful


@dataclass
class TrainingProgress(Stateful):
    step_budget: int | None = None
    episode_budget: int | None = None
    steps: int = 0
    episodes: int = 0

    saved = ("steps", "episodes")

    @property
    def fraction(self) -> float:
        """The fraction of the budget used, in whichever unit is nearer its end."""
        by_steps = self.steps / self.step_budget if self.step_budget else 0.0
        if not self.episode_budget:
            return by_steps
        return max(by_steps, self.episodes / self.episode_budget)


def evaluate_schedule(schedule: ScheduleSettings | float, progress: TrainingProgress) -> float:
    if isinstance(schedule, float | int):
        return schedule
    start, end = schedule.start, schedule.end
    if schedule.name in ("constant", "ladder") or progress.steps < schedule.delay:
        return start
    elapsed = progress.steps - schedule.delay
    if schedule.name == "exponential" and schedule.decay is not None:
        return max(end, start * schedule.decay**elapsed)
    if schedule.steps is None:
        fraction = progress.fraction * elapsed / max(progress.steps, 1) / schedule.fraction
    else:
        fraction = elapsed / schedule.steps if schedule.steps else 1.0
    if fraction >= 1:
        return end
    if schedule.name == "exponential":
        return start * (end / start) ** fraction
    return start + (end - start) * fraction


def compute_ladder_exponents(schedule: ScheduleSettings, count: int) -> np.ndarray:
    """The exponent of the schedule's value for each of `count` envs or actors."""
    spread = schedule.spread if schedule.name == "ladder" else 0.0
    return 1 + spread * np.linspace(0, 1, count)


def count_elapsed_intervals(before: int, after: int, period: int) -> int:
    """The number of multiples of `period` in (before, after]; 0 if `period` is 0."""
    return after // period - before // period if period else 0


def find_next_multiple(count: int, period: int) -> float:
    """The first multiple of `period` above `count`; infinity if `period` is 0."""
    return (count // period + 1) * period if period else math.inf
