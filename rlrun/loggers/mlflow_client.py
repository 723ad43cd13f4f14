"""MLflow."""

import contextlib
import itertools
import os
import re
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filelock import FileLock
from mlflow import MlflowClient as Client
from mlflow import get_tracking_uri
from mlflow.entities import Metric, Param, RunTag
from mlflow.exceptions import MlflowException

from rlrun.core.settings import flatten_dict
from rlrun.loggers.tracker_client import TrackerClient
from rlrun.loggers.tracker_files import MetricRecord, TrackingFiles, UploadState, VideoRecord
from rlrun.loggers.tracker_settings import DEFAULT_PROJECT, MlflowSettings
from rlrun.storage.atomic import get_partial_path, write_atomically

STATUSES = {"finished": "FINISHED", "failed": "FAILED"}
SQLITE_PREFIX = "sqlite:///"
METRICS_PER_REQUEST = 1_000
MAX_KEY_LENGTH, MAX_VALUE_LENGTH = 240, 6_000
SUMMARY_METRICS = ("final_score", "best_score", "final_success_rate", "best_success_rate")


class MlflowClient(TrackerClient):
    is_buffered = False

    def __init__(self, settings: MlflowSettings, files: TrackingFiles, state: UploadState) -> None:
        # The upload loop retries, and MLflow's own backoff would take minutes to report an error.
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", str(max(round(settings.timeout), 1)))
        _create_missing_database(uri := settings.tracking_uri or get_tracking_uri())
        self._client = Client(uri)
        if state.run_id is None:
            state.run_id = self._create_run(settings, files)
            files.write_state("mlflow", state)
        self._run_id = state.run_id
        self._client.update_run(self._run_id, "RUNNING")
        self._log_config(files.read_config())

    def log_records(self, records: Sequence[MetricRecord | VideoRecord]) -> None:
        metrics = [
            Metric(_sanitize_key(f"{record.group}/{name}"), x, int(record.time * 1000), record.step)
            for record in records
            if isinstance(record, MetricRecord)
            for name, x in record.values.items()
        ]
        for batch in itertools.batched(metrics, METRICS_PER_REQUEST, strict=False):
            self._client.log_batch(self._run_id, batch)
        for record in records:
            if isinstance(record, VideoRecord):
                self._client.log_artifact(self._run_id, str(record.path), "videos")

    def finish_run(self, summary: dict[str, Any], models: Sequence[Path]) -> None:
        metrics = [
            Metric(key, summary[key], int(time.time() * 1000), summary["steps"])
            for key in SUMMARY_METRICS
            if summary.get(key) is not None
        ]
        tags = [RunTag(key, summary.get(key) or "") for key in ("status", "finish_reason")]
        self._client.log_batch(self._run_id, metrics, tags=tags)
        for path in models:
            self._client.log_artifact(self._run_id, str(path), "models")
        self._client.set_terminated(self._run_id, STATUSES.get(summary.get("status", ""), "KILLED"))

    def _create_run(self, settings: MlflowSettings, files: TrackingFiles) -> str:
        name = settings.experiment or os.environ.get("MLFLOW_EXPERIMENT_NAME") or DEFAULT_PROJECT
        experiment_id = self._open_experiment(name)
        tags = {key: str(value) for key, value in (settings.tags or {}).items()}
        if sweep_directory := files.find_sweep_directory():
            tags["mlflow.parentRunId"] = self._open_parent_run(experiment_id, sweep_directory)
        default_name, default_group = files.get_default_names()
        if group := settings.group or default_group:
            tags["group"] = group
        run_name = settings.name or default_name
        return self._client.create_run(experiment_id, tags=tags, run_name=run_name).info.run_id

    def _open_experiment(self, name: str) -> str:
        if experiment := self._client.get_experiment_by_name(name):
            return experiment.experiment_id
        try:
            return self._client.create_experiment(name)
        except MlflowException:  # another job may have created it meanwhile
            if experiment := self._client.get_experiment_by_name(name):
                return experiment.experiment_id
            raise

    def _open_parent_run(self, experiment_id: str, sweep_directory: Path) -> str:
        """The run under which MLflow nests a sweep's jobs. The first job creates it."""
        file = sweep_directory / f".mlflow_parent_{_sanitize_key(experiment_id)}"
        with FileLock(f"{file}.lock"):
            with contextlib.suppress(FileNotFoundError):
                return file.read_text()
            run_id = self._client.create_run(
                experiment_id, run_name=sweep_directory.name
            ).info.run_id
            write_atomically(file, run_id.encode())
            self._client.set_terminated(run_id)
            return run_id

    def _log_config(self, config: dict[str, Any]) -> None:
        """MLflow's parameters cannot change, so a resume's new values become tags."""
        stored = self._client.get_run(self._run_id).data
        params, tags = [], []
        values = {_sanitize_key(key): str(x) for key, x in flatten_dict(config).items()}
        for key, value in values.items():
            value = value[:MAX_VALUE_LENGTH]
            if key not in stored.params:
                params.append(Param(key, value))
            elif value != stored.tags.get(f"resumed.{key}", stored.params[key]):
                tags.append(RunTag(f"resumed.{key}", value))
        self._client.log_batch(self._run_id, params=params, tags=tags)


def _create_missing_database(uri: str) -> None:
    """Create an SQLite store atomically. Its migrations take seconds, and a kill would break it."""
    path = Path(uri.removeprefix(SQLITE_PREFIX))
    if uri.startswith(SQLITE_PREFIX) and "?" not in uri and not path.exists():
        partial_path = get_partial_path(path)
        with FileLock(partial_path.with_suffix(".lock")):
            if not path.exists():
                partial_path.unlink(missing_ok=True)
                Client(f"{SQLITE_PREFIX}{partial_path}")
                partial_path.replace(path)


def _sanitize_key(key: str) -> str:
    """MLflow refuses a whole request for one key that is not a plain relative path."""
    parts = (re.sub(r"[^\w. -]", "_", part).strip(".") or "_" for part in key.split("/"))
    return "/".join(parts)[:MAX_KEY_LENGTH]
