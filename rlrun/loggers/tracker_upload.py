"""The main function of the process that sends one run's files to one tracker.

Its standard input carries one line of settings, and then one more when training has ended.
"""

import contextlib
import json
import math
import os
import signal
import sys
import threading
import time
from pathlib import Path

from filelock import FileLock

from rlrun.core.credentials import find_literal_secrets, redact_text, register_secret
from rlrun.loggers.tracker_client import TrackerClient
from rlrun.loggers.tracker_files import MetricRecord, TrackingFiles, UploadState, VideoRecord
from rlrun.loggers.tracker_settings import LoggerSettings
from rlrun.storage.atomic import write_atomically
from rlrun.storage.run_directory import Run

UPLOAD_INTERVAL_SECONDS = 5
ORPHAN_TIMEOUT_SECONDS = 20
MODEL_NAMES = ("final", "best")


class Upload:
    def __init__(self, name: str, settings: LoggerSettings, files: TrackingFiles) -> None:
        self._name, self._settings, self._files = name, settings, files
        self._state = files.read_state(name)
        self._client: TrackerClient | None = None
        with contextlib.suppress(OSError):  # a run can be resumed on another machine
            os.chdir(self._state.launch_directory)

    def try_sending(self, is_final: bool) -> bool:
        """Return whether it succeeded. What was not delivered is sent by the next call."""
        error_file = self._files.get_error_file(self._name)
        try:
            if self._client is None:
                self._client = _create_client(self._settings, self._files, self._state)
                self._files.write_state(self._name, self._state)
            self._send_records(self._client)
            if is_final:
                self._finish_run(self._client)
        except Exception as error:
            message = redact_text(f"{type(error).__name__}: {error}")
            write_atomically(error_file, message.encode(errors="replace"))
            return False
        error_file.unlink(missing_ok=True)
        return True

    def _send_records(self, client: TrackerClient) -> None:
        state, has_more = self._state, True
        while has_more:
            metrics, offset = self._files.read_metrics(state.offset)
            has_more = offset > state.offset
            last_steps = dict(state.last_steps)
            records: list[MetricRecord | VideoRecord] = []
            for metric in metrics:
                # A resume repeats the steps after its checkpoint.
                if metric.step > last_steps.get(metric.group, -1):
                    last_steps[metric.group] = metric.step
                    records.append(metric)
            step_limit = max(last_steps.values(), default=0) if has_more else math.inf
            videos = [
                video
                for video in self._files.list_videos()
                if video.step <= step_limit and video.path.name not in state.videos
            ]
            client.log_records(sorted([*records, *videos], key=lambda record: record.step))
            state.offset, state.last_steps = offset, last_steps
            state.videos += [video.path.name for video in videos]
            if (has_more or videos) and not client.is_buffered:
                self._files.write_state(self._name, state)

    def _finish_run(self, client: TrackerClient) -> None:
        run = self._files.run
        has_models = run.status == "finished" and not run.is_pruned
        paths = [run.get_model_path(name) for name in MODEL_NAMES if has_models]
        client.finish_run(run.summary, [path for path in paths if path.exists()])
        self._state.finished_offset = self._state.offset
        self._files.write_state(self._name, self._state)


def upload_run() -> None:
    name, path = sys.argv[1:]
    values = {name: json.loads(sys.stdin.readline())}
    for secret in find_literal_secrets(values | {"uri": os.getenv("MLFLOW_TRACKING_URI")}).values():
        register_secret(secret)
    has_ended = threading.Event()
    threading.Thread(target=_watch_training, args=[has_ended], daemon=True).start()
    files = TrackingFiles(Run(Path(path)))
    with FileLock(files.directory / f".{name}.lock"):  # a killed run's upload may still be ending
        upload = Upload(name, LoggerSettings(**values), files)
        while not has_ended.is_set():
            upload.try_sending(is_final=False)
            has_ended.wait(UPLOAD_INTERVAL_SECONDS)
        sys.exit(0 if upload.try_sending(is_final=True) else 1)


def _watch_training(has_ended: threading.Event) -> None:
    sys.stdin.readline()
    has_ended.set()
    sys.stdin.read()  # returns if the parent has been killed, and so cannot end this process
    time.sleep(ORPHAN_TIMEOUT_SECONDS)
    os.killpg(0, signal.SIGKILL)


def _create_client(
    settings: LoggerSettings, files: TrackingFiles, state: UploadState
) -> TrackerClient:
    if settings.wandb is not None:
        from rlrun.loggers.wandb_client import WandbClient

        return WandbClient(settings.wandb, files, state)
    from rlrun.loggers.mlflow_client import MlflowClient

    assert settings.mlflow is not None
    return MlflowClient(settings.mlflow, files, state)
