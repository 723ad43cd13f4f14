"""The statistics that loggers write."""

from statistics import fmean
from typing import TYPE_CHECKING

from rlrun.core.schedules import find_next_multiple
from rlrun.core.transition import EpisodeRecord
from rlrun.envs.info_columns import SUCCESS_KEY
from rlrun.training.callback import Callback

if TYPE_CHECKING:
    from rlrun.training.trainer import Trainer

WINDOW_SIZE = 100
RESERVED_COLUMNS = frozenset(("step", "return", "length", "env"))


class EpisodeStatistics(Callback):
    """Adds moving averages to each episode's columns."""

    saved = ("windows",)

    def __init__(self) -> None:
        self.windows: dict[str, list[float]] = {"return": [], "max_q": []}

    def on_episode_end(self, trainer: Trainer, episode: EpisodeRecord) -> None:
        columns, windows = episode.columns, self.windows
        _normalize_columns(columns)
        values = {"return": episode.score, "max_q": columns.get("max_q")}
        if SUCCESS_KEY in columns or "success_rate" in windows:
            # An env may set the key only on success, so an episode without it has failed.
            windows.setdefault("success_rate", [0.0] * len(windows["return"]))
            values["success_rate"] = float(bool(columns.get(SUCCESS_KEY)))
        for name, value in values.items():
            if value is not None:
                windows[name] = [*windows[name][1 - WINDOW_SIZE :], value]
                columns[f"{name}_mean{WINDOW_SIZE}"] = fmean(windows[name])


def _normalize_columns(columns: dict[str, float]) -> None:
    """An agent's columns may be tensors or NumPy scalars, and must not replace the score."""
    for name, value in columns.items():
        if type(value) not in (float, int):
            columns[name] = float(value)
    for name in sorted(RESERVED_COLUMNS.intersection(columns)):
        columns[f"agent_{name}"] = columns.pop(name)


class MetricsReporter(Callback):
    """Calls `on_metrics` every `train.log_every` steps, and after the last step."""

    def __init__(self) -> None:
        self._next_step: float = 0
        self._last_step = 0
        self._last_seconds = 0.0

    def on_train_start(self, trainer: Trainer) -> None:
        self._start_interval(trainer, trainer.timer.train_seconds)

    def on_step(self, trainer: Trainer) -> None:
        if trainer.progress.steps >= self._next_step or trainer.progress.fraction >= 1:
            self._report_metrics(trainer)

    def on_budget_reached(self, trainer: Trainer) -> None:
        if self._last_step != trainer.progress.steps:  # after `request_finish`
            self._report_metrics(trainer)

    def _report_metrics(self, trainer: Trainer) -> None:
        metrics = {f"train/{name}": value for name, value in trainer.agent.metrics.items()}
        metrics |= {f"custom/{name}": float(value) for name, value in trainer.metrics.items()}
        progress, seconds = trainer.progress, trainer.timer.train_seconds
        rate = (progress.steps - self._last_step) / max(seconds - self._last_seconds, 1e-6)
        metrics |= {
            "time/seconds": round(trainer.timer.total_seconds, 3),
            "time/train_seconds": round(seconds, 3),
            "time/steps_per_second": round(rate, 1),
            "time/updates": trainer.agent.update_count,
            "time/episodes": progress.episodes,
        }
        self._start_interval(trainer, seconds)
        trainer.callbacks.call_hook("on_metrics", trainer, metrics)

    def _start_interval(self, trainer: Trainer, seconds: float) -> None:
        self._last_step, self._last_seconds = trainer.progress.steps, seconds
        self._next_step = find_next_multiple(self._last_step, trainer.config.train.log_every)
