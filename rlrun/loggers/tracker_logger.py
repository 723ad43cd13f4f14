"""Logging to W&B and MLflow. Training only appends to a file, which other processes upload."""

import json
import logging
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING

from rlrun.loggers.base import Logger, Row
from rlrun.loggers.tracker_files import TrackingFiles
from rlrun.loggers.tracker_process import UploadProcess
from rlrun.loggers.tracker_settings import LoggerSettings
from rlrun.storage.atomic import append_bytes, write_atomically
from rlrun.storage.run_directory import Run

if TYPE_CHECKING:
    from rlrun.training.trainer import Trainer

INTERRUPTED_TIMEOUT_SECONDS = 3  # a scheduler kills a job soon after its SIGTERM
INDEX_COLUMNS = ("env", "actor")  # their means say nothing

log = logging.getLogger(__name__)


class TrackerLogger(Logger):
    """Episodes are averaged over each `train.log_every` steps. It is called after the summary."""

    def __init__(self, settings: LoggerSettings, run: Run) -> None:
        self._settings, self._files = settings, TrackingFiles(run)
        self._uploads: list[UploadProcess] = []
        self._episode_values: dict[str, list[float]] = defaultdict(list)
        self._pending = ["\n"]  # ends a line that a kill cut short

    def on_train_start(self, trainer: Trainer) -> None:
        config = json.dumps(trainer.config.to_dict(), default=str)
        write_atomically(self._files.config_file, config.encode())
        self.flush()
        for name, settings in self._settings.list_trackers():
            self._uploads.append(upload := UploadProcess(name, settings, self._files))
            upload.lower_priority()

    def log_row(self, group: str, step: int, row: Row) -> None:
        if group == "episode":
            for name, value in row.items():
                self._episode_values[name].append(value)
        else:
            self._append_record(group, step, row)

    def on_metrics(self, trainer: Trainer, metrics: dict[str, float]) -> None:
        self._append_episode_means(trainer.progress.steps)
        super().on_metrics(trainer, metrics)

    def on_checkpoint(self, trainer: Trainer) -> None:
        for upload in self._uploads:
            upload.warn_about_error()

    def flush(self, durable: bool = False) -> None:
        append_bytes(self._files.metrics_file, "".join(self._pending).encode(), durable)
        self._pending.clear()

    def on_train_end(self, trainer: Trainer) -> None:
        with ThreadPoolExecutor() as executor:
            list(executor.map(partial(self._finish_upload, trainer.status), self._uploads))

    def _finish_upload(self, status: str, upload: UploadProcess) -> None:
        timeout = upload.settings.timeout
        if status == "interrupted":
            upload.finish_upload(min(timeout, INTERRUPTED_TIMEOUT_SECONDS), can_extend=False)
        elif upload.finish_upload(timeout):
            url = self._files.read_state(upload.name).url
            if url and not self._files.find_sweep_directory():
                log.warning("%s: %s", upload.name, url)

    def _append_episode_means(self, step: int) -> None:
        values = self._episode_values
        if means := {x: sum(v) / len(v) for x, v in values.items() if x not in INDEX_COLUMNS}:
            self._append_record("episode", step, means)
        values.clear()

    def _append_record(self, group: str, step: int, row: Row) -> None:
        self._pending.append(json.dumps([step, time.time(), group, row], default=float) + "\n")
