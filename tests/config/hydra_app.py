"""A plain `@hydra.main` app over rlrun's YAML files, which trains nothing."""

import argparse
import json
import os
import sys
from pathlib import Path
from unittest.mock import patch

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback
from omegaconf import OmegaConf

from rlrun.config.options import BUILTIN_DIRECTORY

jobs = []


@hydra.main(config_path=str(BUILTIN_DIRECTORY), config_name="config", version_base="1.3")
def record_job(config):
    directory = Path(HydraConfig.get().runtime.output_dir).relative_to(Path.cwd())
    jobs.append((str(directory), OmegaConf.to_container(config, resolve=True)))


def run_app(arguments):
    """Return the directory and the values of each job that Hydra runs."""
    jobs.clear()
    with (
        patch.object(sys, "argv", ["rlrun", *arguments]),
        patch("hydra._internal.utils.detect_task_name", return_value="rlrun"),
        # Hydra's parser has a help object that Python 3.14's argparse refuses.
        patch.object(argparse.ArgumentParser, "_check_help", lambda *_: None),
    ):
        record_job()
    return list(jobs)


class EventRecorder(Callback):
    """Appends each hook that Hydra calls to a file, with what the hook can read."""

    def __init__(self, path):
        self.path = Path(path)

    def record_event(self, *fields):
        with self.path.open("a") as file:
            print(json.dumps(fields), file=file)

    def on_run_start(self, config, **kwargs):
        self.record_event("on_run_start", config.seed, kwargs["config_name"])

    def on_run_end(self, config, **kwargs):
        self.record_event("on_run_end", kwargs["job_return"].status.name)

    def on_multirun_start(self, config, **kwargs):
        self.record_event("on_multirun_start", config.hydra.sweep.dir)

    def on_multirun_end(self, config, **kwargs):
        self.record_event("on_multirun_end")

    def on_job_start(self, config, **kwargs):
        directory = Path(HydraConfig.get().runtime.output_dir).relative_to(Path.cwd())
        self.record_event("on_job_start", config.seed, str(directory), os.getenv("JOB_LABEL"))

    def on_job_end(self, config, job_return, **kwargs):
        self.record_event("on_job_end", job_return.status.name, job_return.overrides)
