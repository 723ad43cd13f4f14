"""Checking a config's trackers, and sending them what they lack."""

import importlib.util
import math
from collections.abc import Sequence

from rlrun.config.secrets import resolve_secrets
from rlrun.config.serialization import apply_overrides, check_only_changes, read_config
from rlrun.config.validate import validate_section
from rlrun.core.errors import InputError
from rlrun.core.settings import Config
from rlrun.loggers.tracker_files import TrackingFiles
from rlrun.loggers.tracker_process import UploadProcess
from rlrun.loggers.tracker_settings import LoggerSettings
from rlrun.storage.run_directory import Run
from rlrun.utils.imports import create_missing_extra_error


def check_trackers(config: Config) -> LoggerSettings:
    """Refuse an unknown key or a missing library, without the seconds that importing takes."""
    settings = validate_section(LoggerSettings, config.logger, "logger")
    for name, _ in settings.list_trackers():
        spec = importlib.util.find_spec(name)
        if spec is None or spec.origin is None:  # a directory of W&B's runs is also called wandb
            raise create_missing_extra_error(name, f"logger={name}")
    return settings


def sync_runs(runs: Sequence[Run], overrides: Sequence[str]) -> bool:
    """Return whether every tracker has received every run."""
    tracked_runs = [run for run in runs if TrackingFiles(run).metrics_file.exists()]
    if not tracked_runs:
        raise InputError("There is no run that trained with logger=wandb or logger=mlflow.")
    outcomes = [_sync_run(run, overrides) for run in tracked_runs]
    return all(outcomes)


def _sync_run(run: Run, overrides: Sequence[str]) -> bool:
    stored = read_config(run.path)
    config = apply_overrides(stored, overrides)
    check_only_changes(stored, config, ["logger."], "a sync")
    trackers = check_trackers(resolve_secrets(config, ["logger"])).list_trackers()
    files, outcomes = TrackingFiles(run), []
    with run.acquire_lock():
        for name, settings in trackers:
            if not files.is_delivered(name):
                outcomes.append(UploadProcess(name, settings, files).finish_upload(math.inf))
    return all(outcomes)
