"""Executing one job, under any launcher. A job reports only through its run directory."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rlrun.config.serialization import apply_overrides, read_config
from rlrun.core.credentials import redact_text
from rlrun.core.errors import Interrupted, format_error
from rlrun.core.settings import Config
from rlrun.experiment import launch
from rlrun.storage.atomic import write_atomically
from rlrun.storage.run_directory import Run
from rlrun.sweeps.definitions import export_definitions, import_definitions
from rlrun.sweeps.manifest import is_sweep
from rlrun.sweeps.pruning import create_pruning_callbacks
from rlrun.sweeps.stop_file import StopFile
from rlrun.sweeps.worker import WorkerDiedError, WorkerPool, parent_exited


@dataclass(frozen=True)
class JobRequest:
    """What a launcher sends to the process that executes a job."""

    run: Run
    overrides: Sequence[str]
    core_count: int | None  # None where a scheduler restricts the cores
    definitions: bytes
    sweep_directory: Path

    @property
    def stop_file(self) -> StopFile:
        return StopFile(self.sweep_directory)

    def read_config(self) -> Config:
        return apply_overrides(read_config(self.run.path), self.overrides)


def create_job_request(path: Path, overrides: Sequence[str], core_count: int | None) -> JobRequest:
    definitions = export_definitions(read_config(path))
    return JobRequest(
        Run(path), overrides, core_count, definitions, next(filter(is_sweep, path.parents))
    )


def execute_job(
    request: JobRequest, should_stop: Callable[[], bool] = parent_exited.is_set
) -> bool:
    """Train in this process. Return False if the job was interrupted, and can continue."""
    stop_file = request.stop_file
    if stop_file.exists():
        return False
    if request.core_count is not None:
        os.environ["OMP_NUM_THREADS"] = str(request.core_count)
    try:
        import_definitions(request.definitions)
        callbacks = create_pruning_callbacks(request.sweep_directory, request.run)
        if callbacks is None:
            return True
        launch.resume_run(
            request.run.path,
            request.overrides,
            callbacks,
            should_stop=lambda: should_stop() or stop_file.poll_request(),
        )
    except Interrupted:
        return False
    except Exception as error:
        record_failure(request.run, format_error(error))
    return True


def execute_job_in_worker(request: JobRequest, gpus: str | None = None) -> None:
    """Train in a new child process, whose CUDA_VISIBLE_DEVICES is `gpus` unless that is None."""
    with WorkerPool() as pool:
        worker = pool.get_worker(core_count=request.core_count or 1, gpus=gpus)
        try:
            worker.call_function(execute_job, request)
        except WorkerDiedError as error:
            record_lost_job(request, str(error))


def record_failure(run: Run, message: str) -> None:
    write_atomically(run.error_file, f"{redact_text(message)}\n".encode(errors="replace"))


def record_lost_job(request: JobRequest, message: str) -> None:
    """Record the death of a job's process, unless the sweep was being stopped."""
    if not (request.stop_file.exists() or request.run.error_file.exists()):
        record_failure(request.run, message)
