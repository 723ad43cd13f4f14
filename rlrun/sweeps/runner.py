"""Starting and resuming a sweep."""

import contextlib
import itertools
from collections.abc import Callable, Sequence
from pathlib import Path
from types import FrameType

from hydra.core.override_parser.types import Override

from rlrun.config.compose import Composer
from rlrun.config.hydra_hooks import HydraHooks
from rlrun.config.overrides import parse_overrides
from rlrun.core.errors import InputError, Interrupted
from rlrun.experiment.resume_plan import has_pending_work
from rlrun.storage.run_directory import Run
from rlrun.sweeps.launchers import launch_jobs
from rlrun.sweeps.manifest import Sweep
from rlrun.sweeps.plan import check_launcher, plan_sweep, set_slot_count
from rlrun.sweeps.search import record_search_results, sample_next_jobs
from rlrun.sweeps.search_storage import replace_storage
from rlrun.sweeps.stop_file import StopFile
from rlrun.sweeps.worker import WorkerPool
from rlrun.utils.signals import STOP_SIGNALS, handle_signals

# Returns a context manager that displays the sweep while it runs.
type SweepDisplay = Callable[[Sweep], contextlib.AbstractContextManager[object]]


class SweepKilled(Interrupted):
    """A second signal stopped the sweep without waiting for its jobs to save."""


def start_sweep(composer: Composer, overrides: Sequence[str], display: SweepDisplay) -> Sweep:
    with WorkerPool() as pool:
        with handle_signals(STOP_SIGNALS, _raise_interrupted):
            sweep, jobs, search_sources, hooks = plan_sweep(composer, overrides, pool)
        with Run(sweep.path).acquire_lock():
            Run(sweep.path).check_unused()  # again, now that no other process can write there
            if search_sources is not None:
                search_sources.write_file(sweep.path)
            hooks.write_file(sweep.path)
            _execute_sweep(sweep, sweep.add_jobs(jobs), pool, display)
    return sweep


def resume_sweep(path: Path, overrides: Sequence[str], display: SweepDisplay) -> Sweep:
    """Retry the failed jobs, and skip the finished ones unless their budget is raised."""
    Sweep.load(path)  # before the lock, which creates a file
    with Run(path).acquire_lock(), WorkerPool() as pool:
        sweep, parsed = Sweep.load(path), parse_overrides(overrides)
        job_overrides = [
            line
            for line, override in zip(overrides, parsed, strict=True)
            if not _apply_sweep_override(sweep, override)
        ]
        if job_overrides and sweep.search:
            key = job_overrides[0].partition("=")[0]
            raise InputError(f"{key} cannot change in a search, whose trials must be comparable.")
        sweep.overrides += job_overrides
        check_launcher(sweep, (x.key_or_group for x in parsed))
        if sweep.backend == "local":  # this machine may have another number of cores
            set_slot_count(sweep, max(sweep.launcher.get("n_jobs", 1), 1))
        runs = [run for run in sweep.valid_runs if has_pending_work(run, sweep.overrides)]
        if job_overrides and not runs:
            raise InputError(
                f"Every job of {path} has finished, so {job_overrides[0].partition('=')[0]} has "
                "no effect. Raise train.steps to extend them."
            )
        sweep.write_manifest()
        for run in runs:
            run.error_file.unlink(missing_ok=True)
        _execute_sweep(sweep, runs, pool, display)
    return sweep


def _apply_sweep_override(sweep: Sweep, override: Override) -> bool:
    """Return False if `override` is for the jobs instead."""
    key, value = override.key_or_group, override.value()
    section, _, name = key.rpartition(".")
    if override.is_sweep_override():
        raise InputError(f"{key} takes one value in a resumed sweep.")
    is_count = key in ("hydra.launcher.n_jobs", "hydra.sweeper.n_trials")
    if is_count and not (type(value) is int and value >= 1):
        raise InputError(f"{key}={value}: should be an integer of at least 1.")
    if key == "cluster.address":
        sweep.cluster = None if value is None else str(value)
    elif section == "hydra.launcher" and name in sweep.launcher:
        sweep.launcher[name] = value
    elif key == "hydra.sweeper.n_trials" and sweep.search:
        sweep.search[name] = value
    elif key == "hydra.sweeper.storage" and sweep.search:
        replace_storage(sweep.search, None if value is None else str(value))
    else:
        return False
    return True


def _execute_sweep(sweep: Sweep, runs: list[Run], pool: WorkerPool, display: SweepDisplay) -> None:
    stop_file = StopFile(sweep.path)
    stop_file.clear_request()
    received_signals: list[int] = []

    def request_stop(signal_number: int, _frame: FrameType | None) -> None:
        received_signals.append(signal_number)
        if len(received_signals) == 1:
            stop_file.request_stop()
        elif len(received_signals) == 2:  # a third must not interrupt killing the jobs
            raise SweepKilled(signal_number)

    with HydraHooks.read_file(sweep.path).notify_sweep(sweep.path):
        with handle_signals(STOP_SIGNALS, request_stop), display(sweep), pool:
            for batch in itertools.batched(
                runs, sweep.max_batch_size or len(runs) or 1, strict=False
            ):
                launch_jobs(sweep, batch, pool)
            record_search_results(sweep)
            while not received_signals and (jobs := sample_next_jobs(sweep)):
                launch_jobs(sweep, sweep.add_jobs(jobs), pool)
                record_search_results(sweep)
        if received_signals:
            raise Interrupted(received_signals[0])
    if sweep.overrides and not any(
        has_pending_work(run, sweep.overrides) for run in sweep.valid_runs
    ):
        sweep.overrides = []  # every job's config contains them now
        sweep.write_manifest()


def _raise_interrupted(signal_number: int, _frame: FrameType | None) -> None:
    raise Interrupted(signal_number)
