"""A run's budget, with the earlier budgets that its schedules followed before a resume."""

from typing import NamedTuple

import numpy as np

from rlrun.core.settings import TrainSettings


class EarlierBudget(NamedTuple):
    steps: int | None
    episodes: int | None
    # None if it was completed: the step at which that happens can depend on the seed.
    replaced_at_step: int | None


class Budget(NamedTuple):
    steps: int | None
    episodes: int | None
    history: tuple[EarlierBudget, ...]

    def __str__(self) -> str:
        limits = _format_limits(self.steps, self.episodes)
        return f"{limits}, {self.format_history()}" if self.history else limits

    def format_history(self) -> str:
        return ", then ".join(
            f"extended from {_format_limits(steps, episodes)}"
            if step is None
            else f"changed from {_format_limits(steps, episodes)} at step {step:,}"
            for steps, episodes, step in self.history
        )


def create_budget(train: TrainSettings, step_count: float, episode_steps: np.ndarray) -> Budget:
    """The budgets that applied before `step_count`. Episodes ended at `episode_steps`."""
    history = []
    for period in train.budget_history:
        if period.until_step >= step_count:
            break
        episode_count = np.count_nonzero(episode_steps <= period.until_step)
        is_completed = period.until_step >= (period.steps or np.inf) or episode_count >= (
            period.episodes or np.inf
        )
        step = None if is_completed else period.until_step
        history.append(EarlierBudget(period.steps, period.episodes, step))
    return Budget(train.steps, train.episodes, tuple(history))


def _format_limits(steps: int | None, episodes: int | None) -> str:
    limits = {"steps": steps, "episodes": episodes}
    return " or ".join(f"{count:,} {unit}" for unit, count in limits.items() if count)
