"""A run's directory: the path of each file, its lock, and its summary."""

import contextlib
import json
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from rlrun.core.errors import InputError
from rlrun.storage.atomic import write_atomically
from rlrun.storage.migrations import FORMAT_VERSION, check_format

LOCK_FILE_NAME = ".lock"
SWEEP_MANIFEST_NAME = "sweep.json"
# A user's copy, such as step_000000001000_backup.pt, is neither loaded nor removed.
CHECKPOINT_PATTERN = f"step_{'[0-9]' * 12}.pt"
MODEL_NAMES = ("best", "half", "final")
PRUNED = "pruned"  # the `finish_reason` of a run that a search ended


@dataclass(frozen=True)
class Run:
    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def config_file(self) -> Path:
        return self.path / "config.yaml"

    @property
    def summary_file(self) -> Path:
        return self.path / "summary.json"

    @property
    def error_file(self) -> Path:
        """Why a sweep's job failed."""
        return self.path / "error.txt"

    @property
    def checkpoint_directory(self) -> Path:
        return self.path / "checkpoints"

    @property
    def has_checkpoint(self) -> bool:
        return any(self.checkpoint_directory.glob(CHECKPOINT_PATTERN))

    def get_model_path(self, name: str = "best") -> Path:
        return self.path / "models" / f"{name}.pt"

    @property
    def summary(self) -> dict[str, Any]:
        """The current content of `summary.json`; empty if the run has not started."""
        if not self.summary_file.exists():
            return {}
        try:
            summary = json.loads(self.summary_file.read_bytes())
        except ValueError as error:
            raise InputError(
                f"{self.summary_file} is damaged ({error}). Delete it, and resume to rewrite it."
            ) from error
        check_format(summary, self.summary_file)
        return summary

    @property
    def status(self) -> str:
        status = self.summary.get("status", "not started")
        return "failed" if status != "finished" and self.error_file.exists() else status

    @property
    def best_score(self) -> float | None:
        return self.summary.get("best_score")

    @property
    def final_score(self) -> float | None:
        return self.summary.get("final_score")

    @property
    def final_success_rate(self) -> float | None:
        return self.summary.get("final_success_rate")

    @property
    def finish_reason(self) -> str | None:
        """Why the run finished before its budget, if it did."""
        return self.summary.get("finish_reason")

    @property
    def is_pruned(self) -> bool:
        return self.finish_reason == PRUNED

    def read_latest_progress(self) -> dict[str, str]:
        """The last complete row of `progress.csv`, if any."""
        with contextlib.suppress(FileNotFoundError, ValueError):
            header, *_, last, _unfinished = (self.path / "progress.csv").read_text().split("\n")
            return dict(zip(header.split(","), last.split(","), strict=True))
        return {}

    def write_summary(self, summary: dict[str, Any]) -> None:
        text = json.dumps({"format_version": FORMAT_VERSION, **summary}, indent=2, default=_to_json)
        write_atomically(self.summary_file, f"{text}\n".encode())

    def write_config(self, text: str, is_private: bool = False) -> None:
        write_atomically(self.config_file, text.encode(), 0o600 if is_private else 0o666)

    def check_unused(self) -> None:
        if self.path.is_file() or any(file.name != LOCK_FILE_NAME for file in self.path.glob("*")):
            raise InputError(
                f"{self.path} is already in use. Choose another directory, "
                "or continue it with `rlrun resume`."
            )

    @contextlib.contextmanager
    def acquire_lock(self) -> Iterator[None]:
        """Keep other processes out. The kernel releases the lock when this one exits."""
        lock = FileLock(self.path / LOCK_FILE_NAME, timeout=0)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(f"{self.path} is in use by another process. Stop it first.") from None
        except OSError as error:
            raise InputError(f"Cannot write in {self.path}: {error.strerror}.") from error
        try:
            yield
        finally:
            lock.release()


def _to_json(value: Any) -> Any:
    """Callbacks can add NumPy values, tensors and paths to the summary."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def find_run(path: Path) -> Run:
    """The run at `path`, which is its directory or its own config.yaml."""
    if (path / SWEEP_MANIFEST_NAME).is_file():
        raise InputError(f"{path} is a sweep. Continue it with rlrun.resume_sweep.")
    run = Run(path if path.is_dir() else path.parent)
    if path.is_dir() or (path == run.config_file and path.exists()):
        is_sweep_job = any((x / SWEEP_MANIFEST_NAME).is_file() for x in run.path.resolve().parents)
        if run.config_file.is_file() and (run.has_checkpoint or is_sweep_job or run.summary):
            return run
    if not (run.config_file if path.is_dir() else path).is_file():
        raise InputError(f"There is no saved config at {path}. Give a run's directory.")
    raise InputError(
        f"{path} is not a run's directory, so there is nothing to resume. "
        f"To train a new run from a saved config: rlrun repeat {shlex.quote(str(path))}"
    )


def find_model(path: Path, name: str = "best") -> Path:
    """The model file at `path`, or the one called `name` if that is a run's directory."""
    file = Run(path).get_model_path(name) if path.is_dir() else path
    if (path / SWEEP_MANIFEST_NAME).is_file():
        raise InputError(
            f"{path} is a sweep. Give a job's directory. To evaluate every job from Python, call "
            "rlrun.evaluate_sweep."
        )
    if not file.is_file():
        raise InputError(f"There is no model at {file}. Give a model file or a run's directory.")
    return file
