"""Running a sweep in the terminal, and printing its results."""

import shlex
import sys
from collections.abc import Callable

from rlrun.callbacks.progress_bar import format_duration
from rlrun.cli.output import print_table, quote_path
from rlrun.core.errors import Interrupted
from rlrun.core.formatting import format_score
from rlrun.sweeps.job_names import format_value
from rlrun.sweeps.manifest import Sweep
from rlrun.sweeps.progress_bar import SweepProgressBar
from rlrun.sweeps.runner import SweepDisplay, SweepKilled
from rlrun.sweeps.search import BEST_TRIAL_NAME, find_best_trial


def run_sweep_command(execute_sweep: Callable[[SweepDisplay], Sweep]) -> int:
    """Return the exit status."""
    progress_bar = SweepProgressBar()
    try:
        sweep = execute_sweep(progress_bar.display_sweep)
    except Interrupted as interruption:
        if progress_bar.sweep is not None:
            outcome = "without saving" if isinstance(interruption, SweepKilled) else "and saved"
            directory = quote_path(progress_bar.sweep.path)
            print(f"Stopped {outcome}. Continue with:\n  rlrun resume {directory}")
        raise
    _print_jobs(sweep)
    if sweep.search and (best := find_best_trial(sweep)) and best.score is not None:
        values = shlex.join(f"{key}={value}" for key, value in best.values.items())
        print(f"\nBest trial, with a score of {format_score(best.score)}: {values}")
    directory, failures = quote_path(sweep.path), sweep.failures
    print(
        f"\nSaved in {directory}\n\nNext:\n  rlrun report {directory}\n"
        f"  tensorboard --logdir {directory}",
        flush=True,
    )
    if sweep.search and (best_file := sweep.path / BEST_TRIAL_NAME).exists():
        print(f"  rlrun {quote_path(best_file)}", flush=True)
    can_resume = any(run in failures or run.status != "finished" for run in sweep.valid_runs)
    if can_resume:
        print(f"  rlrun resume {directory}", flush=True)
    for run, error in failures.items():
        print(f"\nrlrun: {quote_path(run.path)} failed. {error}", end="", file=sys.stderr)
    return 1 if failures or can_resume else 0


def _print_jobs(sweep: Sweep) -> None:
    keys = list(dict.fromkeys(key for job in sweep.jobs for key in job["values"]))
    rows = []
    for index, (job, run) in enumerate(zip(sweep.jobs, sweep.runs, strict=True)):
        summary = run.summary
        scores = (None if run.is_pruned else run.final_score, run.best_score)
        rows.append(
            [
                str(index),
                *(format_value(job["values"].get(key, "")) for key in keys),
                "pruned" if run.is_pruned else run.status,
                *("" if score is None else format_score(score) for score in scores),
                format_duration(summary["seconds"]) if summary else "",
            ]
        )
    print_table(["job", *keys, "status", "final", "best", "time"], rows)
