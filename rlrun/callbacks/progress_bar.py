"""Progress: a bar in a terminal or a notebook, and plain lines on stderr in a pipe."""

import html
import math
import sys
import time
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING

from rlrun.core.formatting import format_score
from rlrun.core.transition import EpisodeRecord
from rlrun.training.callback import Callback

if TYPE_CHECKING:
    from rlrun.training.evaluator import Evaluation
    from rlrun.training.trainer import Trainer

REFRESH_SECONDS, LINE_SECONDS = 0.1, 10
RATE_WINDOW_SIZE = 200  # refreshes
MIN_ESTIMATE_SAMPLES = 10  # with fewer refreshes, compilation would dominate the estimate


def is_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def should_show_progress(is_requested: bool | None) -> bool:
    return (is_notebook() or sys.stderr.isatty()) if is_requested is None else is_requested


def print_status(text: str) -> None:
    """Print to stderr, except in a notebook, which would show that as an error."""
    print(text, file=sys.stdout if is_notebook() else sys.stderr)


class ProgressDisplay:
    def __init__(self) -> None:
        self._history: deque[tuple[float, float]] = deque(maxlen=RATE_WINDOW_SIZE)
        self._last_line_time = time.monotonic()
        self._bar = None
        self._notebook_output = None
        if is_notebook():
            from IPython.display import display

            self._notebook_output = display(_render_html(0, ""), raw=True, display_id=True)
        elif sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TextColumn
            from rich.table import Column

            self._bar = Progress(
                BarColumn(bar_width=None),
                TextColumn("{task.description}", table_column=Column(no_wrap=True)),
                console=Console(stderr=True),
                auto_refresh=False,  # a refresh thread would compete with training for the GIL
                redirect_stdout=False,
                expand=True,
            )
            self._task = self._bar.add_task("", total=1)
            self._bar.start()

    def show_progress(self, fraction: float, text: str) -> None:
        now = time.monotonic()
        self._history.append((now, fraction))
        start_time, start_fraction = self._history[0]
        text = f"{min(fraction, 1):4.0%}  {text}"
        if start_fraction < fraction < 1 and len(self._history) > MIN_ESTIMATE_SAMPLES:
            seconds_left = (1 - fraction) * (now - start_time) / (fraction - start_fraction)
            text += f"  {format_duration(seconds_left)} left"
        if self._notebook_output is not None:
            self._notebook_output.update(_render_html(fraction, text), raw=True)
        elif self._bar is not None:
            self._bar.update(self._task, completed=fraction, description=text, refresh=True)
        elif now >= self._last_line_time + LINE_SECONDS * (fraction < 1):
            self._last_line_time = now if fraction < 1 else math.inf
            print(text, file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()


def _render_html(fraction: float, text: str) -> dict[str, str]:
    bar = f'<progress value="{min(fraction, 1):.3f}"></progress> <code>{html.escape(text)}</code>'
    return {"text/html": bar, "text/plain": text}


class ProgressBar(Callback):
    def __init__(self) -> None:
        self.run_directory: Path | None = None  # set when training starts
        self._display: ProgressDisplay | None = None
        self._history: deque[tuple[float, int]] = deque(maxlen=RATE_WINDOW_SIZE)
        self._results: dict[str, tuple[float, float | None]] = {}  # scores and success rates
        self._next_refresh_time = 0.0

    def on_train_start(self, trainer: Trainer) -> None:
        config, self.run_directory = trainer.config, trainer.run.path
        threads = f"{config.threads} thread{'s' * (config.threads != 1)}"
        print_status(
            f"Training {config.preset_name or config.algo.name} on {config.env.name} "
            f"(seed {config.seed}, {config.device}, {threads}) in {self.run_directory}"
        )
        self._display = ProgressDisplay()
        self._history.append((time.monotonic(), trainer.progress.steps))

    def on_step(self, trainer: Trainer) -> None:
        if time.monotonic() >= self._next_refresh_time and trainer.progress.fraction < 1:
            self._refresh_display(trainer)

    def on_episode_end(self, trainer: Trainer, episode: EpisodeRecord) -> None:
        columns = episode.columns
        self._results["recent"] = columns["return_mean100"], columns.get("success_rate_mean100")

    def on_evaluation(self, trainer: Trainer, evaluation: Evaluation) -> None:
        self._results["eval"] = evaluation.mean, evaluation.success_rate

    def on_train_end(self, trainer: Trainer) -> None:
        if trainer.status == "finished":
            self._refresh_display(trainer)
        self.close()

    def close(self) -> None:
        if self._display is not None:
            self._display.close()

    def _refresh_display(self, trainer: Trainer) -> None:
        assert self._display is not None
        now, steps = time.monotonic(), trainer.progress.steps
        self._next_refresh_time = now + REFRESH_SECONDS
        self._history.append((now, steps))
        start_time, start_steps = self._history[0]
        parts = [f"{steps:,} steps"]
        if steps > start_steps:
            parts.append(f"{(steps - start_steps) / (now - start_time):,.0f}/s")
        for name, (score, success_rate) in self._results.items():
            suffix = "" if success_rate is None else f" ({success_rate:.0%} success)"
            parts.append(f"{name} {format_score(score)}{suffix}")
        fraction = 1 if trainer.status == "finished" else trainer.progress.fraction
        self._display.show_progress(fraction, "  ".join(parts))


def format_duration(total_seconds: float) -> str:
    minutes, seconds = divmod(round(total_seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
