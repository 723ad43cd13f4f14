"""Runs that many tests copy, so that each is trained once."""

import shutil
from pathlib import Path

import pytest

import rlrun
from rlrun.storage.run_directory import Run
from tests.training.helpers import get_resume_overrides


@pytest.fixture(scope="session")
def get_reference_run(tmp_path_factory, run_until_step):
    """A cached run, which tests must not change. With `stop_step`, it was interrupted there."""
    runs = {}

    def get_run(algo="dqn", *overrides, stop_step=None):
        if (key := (algo, overrides, stop_step)) not in runs:
            path = tmp_path_factory.mktemp("reference")
            arguments = [*get_resume_overrides(algo), *overrides, "threads=1"]
            arguments.append(f"hydra.run.dir={path}")
            if stop_step is None:
                rlrun.train(*arguments)
            else:
                run_until_step(stop_step, rlrun.train, *arguments)
            runs[key] = Run(path)
        return runs[key]

    return get_run


@pytest.fixture
def copy_reference_run(get_reference_run):
    """Copies a reference run to the directory `run`."""

    def copy_run(*args, **kwargs):
        return Run(Path(shutil.copytree(get_reference_run(*args, **kwargs).path, "run")))

    return copy_run
