import gc
import os
import signal
from typing import NamedTuple
from unittest.mock import patch

import pytest
from hydra._internal import defaults_list
from hypothesis import settings

import rlrun
from rlrun.cli.main import main
from rlrun.core.errors import Interrupted

gc.set_threshold(200_000)  # composing a config makes many objects, and this process is large
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


def pytest_sessionfinish():
    gc.unfreeze()  # compiling freezes objects, which Triton's bindings would report as leaks


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def launch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # tests run side by side


@pytest.fixture(autouse=True, scope="session")
def cache_directory(tmp_path_factory, worker_id):
    """Shared by the workers, and empty at the start of each test run."""
    base = tmp_path_factory.getbasetemp()
    os.environ["XDG_CACHE_HOME"] = str((base if worker_id == "master" else base.parent) / "cache")


@pytest.fixture
def empty_kernel_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def cli(capsys):
    def run(*args):
        capsys.readouterr()
        status = main([str(arg) for arg in args])
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture
def count_hydra_compositions():
    """Calls a function, and returns how often Hydra built a defaults list, which is slow."""

    def count_compositions(function, *args):
        build_list = defaults_list._create_defaults_list
        with patch.object(defaults_list, "_create_defaults_list", wraps=build_list) as spy:
            function(*args)
        return spy.call_count

    return count_compositions


class StopAtStep(rlrun.Callback):
    def __init__(self, step, crash):
        self.step, self.crash = step, crash

    def on_step(self, trainer):
        if trainer.progress.steps < self.step or trainer.stop_request.signal_number:
            return
        if self.crash:
            trainer.callbacks.call_hook("on_checkpoint", trainer)  # flushes the logs
            raise SystemExit  # like a kill, this saves nothing
        signal.raise_signal(signal.SIGTERM)


@pytest.fixture(scope="session")
def run_until_step():
    """Calls `rlrun.train`, `resume` or `repeat`, and ends it at a step by a signal or a crash."""

    def run(step, function, *args, crash=False, callbacks=(), **kwargs):
        with pytest.raises(SystemExit if crash else Interrupted):
            function(*args, callbacks=[*callbacks, StopAtStep(step, crash)], **kwargs)

    return run


class TrainerCapture(rlrun.Callback):
    def on_train_start(self, trainer):
        self.trainer = trainer


@pytest.fixture
def train_and_get_trainer():
    def run(*overrides):
        rlrun.train(*overrides, callbacks=[capture := TrainerCapture()])
        return capture.trainer

    return run
