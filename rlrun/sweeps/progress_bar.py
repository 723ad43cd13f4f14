"""The progress bar of a sweep."""

import contextlib
import threading
from collections import Counter
from collections.abc import Iterator

from rlrun.callbacks.progress_bar import ProgressDisplay, print_status
from rlrun.config.serialization import apply_overrides, read_config
from rlrun.core.errors import InputError
from rlrun.core.schedules import TrainingProgress
from rlrun.storage.run_directory import Run
from rlrun.sweeps.manifest import Sweep
from rlrun.sweeps.search import count_jobs_per_trial

REFRESH_SECONDS = 1


class SweepProgressBar:
    """One bar for all jobs. It reads their directories, so it works under every launcher."""

    def __init__(self) -> None:
        self.sweep: Sweep | None = None
        self._budgets: dict[Run, tuple[int | None, int | None]] = {}

    @contextlib.contextmanager
    def display_sweep(self, sweep: Sweep) -> Iterator[None]:
        self.sweep = sweep
        print_status(f"Sweeping {_count_jobs(sweep)} jobs in {sweep.path}")
        bar, finished = ProgressDisplay(), threading.Event()

        def refresh_bar() -> None:
            with contextlib.suppress(InputError, OSError):  # a job reports its own damaged files
                bar.show_progress(*self._read_progress(sweep))

        def refresh_periodically() -> None:
            while not finished.wait(REFRESH_SECONDS):
                refresh_bar()

        thread = threading.Thread(target=refresh_periodically, daemon=True)
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()
            refresh_bar()
            bar.close()

    def _read_progress(self, sweep: Sweep) -> tuple[float, str]:
        """The completed fraction of the sweep, and the number of jobs with each status."""
        counts, completed, job_count = Counter[str](), 0.0, _count_jobs(sweep)
        for run in sweep.runs:
            status = run.status
            counts["pruned" if run.is_pruned else status] += 1
            completed += 1 if status in ("finished", "failed") else self._read_fraction(sweep, run)
        counts["not started"] += job_count - counts.total()
        description = ", ".join(f"{count} {status}" for status, count in counts.items() if count)
        return completed / max(job_count, 1), description

    def _read_fraction(self, sweep: Sweep, run: Run) -> float:
        if not (row := run.read_latest_progress()):
            return 0
        if run not in self._budgets:
            train = apply_overrides(read_config(run.path), sweep.overrides).train
            self._budgets[run] = (train.steps, train.episodes)
        steps, episodes = int(row["step"]), int(row["episodes"])
        return min(TrainingProgress(*self._budgets[run], steps, episodes).fraction, 0.99)


def _count_jobs(sweep: Sweep) -> int:
    spec = sweep.search
    return max(spec["n_trials"] * count_jobs_per_trial(spec) if spec else 0, len(sweep.jobs))
