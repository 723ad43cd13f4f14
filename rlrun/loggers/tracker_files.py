"""A run's `tracking` directory, through which training and the upload processes communicate."""

import contextlib
import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from rlrun.storage.atomic import write_atomically
from rlrun.storage.run_directory import SWEEP_MANIFEST_NAME, Run

MAX_BYTES_PER_READ = 2**17


class MetricRecord(NamedTuple):
    """One line of metrics.jsonl."""

    step: int
    time: float
    group: str
    values: dict[str, float]


class VideoRecord(NamedTuple):
    step: int
    path: Path


@dataclass
class UploadState:
    """What one tracker has received."""

    launch_directory: str  # where a relative tracking URI points, also after a resume
    run_id: str | None = None
    url: str | None = None
    offset: int = 0  # in metrics.jsonl
    last_steps: dict[str, int] = field(default_factory=dict)  # by group
    videos: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)  # W&B's directories that are complete
    finished_offset: int | None = None  # the offset at which the run was last closed


@dataclass(frozen=True)
class TrackingFiles:
    run: Run

    @property
    def directory(self) -> Path:
        return self.run.path / "tracking"

    @property
    def config_file(self) -> Path:
        """The config without credentials."""
        return self.directory / "config.json"

    @property
    def metrics_file(self) -> Path:
        return self.directory / "metrics.jsonl"

    def get_error_file(self, tracker: str) -> Path:
        """It exists while the tracker's last request has failed."""
        return self.directory / f"{tracker}_error.txt"

    def find_sweep_directory(self) -> Path | None:
        parents = self.run.path.resolve().parents
        return next((x for x in parents if (x / SWEEP_MANIFEST_NAME).is_file()), None)

    def get_default_names(self) -> tuple[str, str | None]:
        """The run's name and its group: its path in its sweep, and that directory's name."""
        path, sweep_directory = self.run.path.resolve(), self.find_sweep_directory()
        if sweep_directory is None:
            return path.name, None
        return str(path.relative_to(sweep_directory)), sweep_directory.name

    def read_config(self) -> dict[str, Any]:
        return json.loads(self.config_file.read_bytes())

    def read_error(self, tracker: str) -> str | None:
        with contextlib.suppress(FileNotFoundError):
            return self.get_error_file(tracker).read_text("utf-8")
        return None

    def read_state(self, tracker: str) -> UploadState:
        with contextlib.suppress(FileNotFoundError):
            return UploadState(**json.loads((self.directory / f"{tracker}.json").read_bytes()))
        return UploadState(str(Path.cwd()))

    def write_state(self, tracker: str, state: UploadState) -> None:
        write_atomically(self.directory / f"{tracker}.json", json.dumps(asdict(state)).encode())

    def is_delivered(self, tracker: str) -> bool:
        """Each resume makes the metrics file longer."""
        return self.read_state(tracker).finished_offset == self.metrics_file.stat().st_size

    def read_metrics(self, offset: int) -> tuple[list[MetricRecord], int]:
        """Return some of the complete lines from `offset` on, and the offset after them."""
        with self.metrics_file.open("rb") as file:
            file.seek(offset)
            lines = [line for line in file.readlines(MAX_BYTES_PER_READ) if line.endswith(b"\n")]
        records = []
        for line in lines:
            with contextlib.suppress(ValueError):  # a kill can cut a line short
                records.append(MetricRecord(*json.loads(line)))
        return records, offset + sum(map(len, lines))

    def list_videos(self) -> list[VideoRecord]:
        paths = (self.run.path / "videos").glob("step_*.mp4")
        matches = ((re.fullmatch(r"step_(\d+)", path.stem), path) for path in paths)
        return [VideoRecord(int(match[1]), path) for match, path in matches if match]
