"""Weights & Biases."""

import os
import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import wandb

from rlrun.loggers.tracker_client import TrackerClient
from rlrun.loggers.tracker_files import MetricRecord, TrackingFiles, UploadState, VideoRecord
from rlrun.loggers.tracker_settings import DEFAULT_PROJECT, WandbSettings

EXIT_CODES = {"finished": 0, "failed": 1}
# These would describe the upload process instead of the run.
DISABLED_FEATURES: dict[str, Any] = {
    "console": "off",
    "save_code": False,
    "disable_git": True,
    "sagemaker_disable": True,
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_disable_machine_info": True,
    "x_save_requirements": False,
}


class WandbClient(TrackerClient):
    is_buffered = True

    def __init__(self, settings: WandbSettings, files: TrackingFiles, state: UploadState) -> None:
        default_name, default_group = files.get_default_names()
        if state.run_id is None:
            state.run_id = secrets.token_hex(6)
            files.write_state("wandb", state)  # a request that times out may still create the run
        for directory in files.directory.glob(f"wandb/*run-*-{state.run_id}*"):
            if directory.name not in state.sessions:  # this session repeats its records
                shutil.rmtree(directory)
        self._run = wandb.init(
            id=state.run_id,
            resume="allow",
            dir=files.directory,
            project=settings.project or os.environ.get("WANDB_PROJECT") or DEFAULT_PROJECT,
            entity=settings.entity,
            mode=settings.mode,
            name=settings.name or default_name,
            group=settings.group or default_group,
            tags=settings.tags or None,
            config=files.read_config(),
            allow_val_change=True,
            settings=wandb.Settings(init_timeout=settings.timeout, **DISABLED_FEATURES),
        )
        self._state, state.url = state, self._run.url
        self._step = self._run.step  # the server has the earlier ones

    def log_records(self, records: Sequence[MetricRecord | VideoRecord]) -> None:
        for record in records:
            values: dict[str, Any]
            if isinstance(record, VideoRecord):
                values = {"video": wandb.Video(str(record.path), record.path.stem, format="mp4")}
            elif record.step >= self._step:
                values = {f"{record.group}/{name}": x for name, x in record.values.items()}
            else:
                continue
            self._step = max(self._step, record.step)  # a video can end after later metrics
            self._run.log(values, self._step)

    def finish_run(self, summary: dict[str, Any], models: Sequence[Path]) -> None:
        self._run.summary.update(summary)
        if models:
            artifact = wandb.Artifact(f"model-{self._run.id}", "model")
            for path in models:
                artifact.add_file(str(path))
            self._run.log_artifact(artifact)
        self._run.finish(exit_code=EXIT_CODES.get(summary.get("status", ""), 255))
        self._state.sessions.append(Path(self._run.sync_dir).name)
