"""Stopping and killing the real command."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch

import rlrun
from rlrun.storage.run_directory import Run
from tests.helpers import (
    ROOT,
    assert_processes_exit,
    assert_same_run,
    get_small_overrides,
    list_descendants,
    parametrize_pairs,
    read_step_count,
    spawn_rlrun,
    wait_until,
)
from tests.training.envs import get_env_overrides
from tests.training.helpers import RUN_DIRECTORY, get_resume_overrides

RUN = Run(Path("run"))
LONG_RUN = ["train.steps=1e8", "compile=false", "train.checkpoint_every=0"]


@pytest.mark.parametrize(
    "number", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.thorough)]
)
def test_signal_saves_checkpoint_and_prints_resume_command(number):
    run = Run(Path("a run"))
    process = spawn_rlrun(*LONG_RUN, f"hydra.run.dir={run.path}")
    wait_until(lambda: read_step_count(run), process)
    descendants = list_descendants(process)
    process.send_signal(number)
    out, _ = process.communicate()
    assert process.returncode == 128 + number
    assert "rlrun resume 'a run'" in out
    assert run.summary["status"] == "interrupted"
    assert run.summary["checkpoint_step"] == run.summary["steps"]
    assert_processes_exit(descendants)


def test_sigterm_that_timeout_delivers_twice_saves_checkpoint():
    command = ["timeout", "120", sys.executable, "-m", "rlrun", *LONG_RUN, RUN_DIRECTORY]
    process = subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(ROOT)})
    wait_until(lambda: read_step_count(RUN), process)
    process.send_signal(signal.SIGALRM)  # the time limit expires
    process.wait(30)
    assert (RUN.status, RUN.summary["checkpoint_step"]) == ("interrupted", RUN.summary["steps"])


@pytest.mark.thorough
def test_second_interrupt_stops_long_update_round():
    process = spawn_rlrun(
        "algo.updates=1e6", "compile=false", "train.checkpoint_every=800", RUN_DIRECTORY
    )
    wait_until(lambda: read_step_count(RUN), process)
    time.sleep(0.3)
    while process.poll() is None:
        process.send_signal(signal.SIGINT)
        time.sleep(0.2)
    assert process.returncode == 130
    assert torch.load(next(RUN.checkpoint_directory.glob("step_*")), weights_only=True)
    process.communicate()


@pytest.mark.parametrize(
    ("mode", "number"),
    parametrize_pairs(["python", "native"], [signal.SIGTERM, signal.SIGINT], [signal.SIGTERM]),
)
def test_second_signal_stops_hanging_env(mode, number):
    overrides = [*get_small_overrides("dqn"), *get_env_overrides("Hanging", mode=mode)]
    process = spawn_rlrun(*overrides, "train.checkpoint_every=40", RUN_DIRECTORY)
    try:
        wait_until(Path("hanging").exists, process)
        for _ in range(2):
            time.sleep(0.3)
            assert process.poll() is None
            process.send_signal(number)
        process.communicate(timeout=5)
    finally:
        process.kill()
    assert process.returncode == (128 + number if mode == "python" else -number)
    assert RUN.summary["checkpoint_step"] == 80


@pytest.mark.thorough
@pytest.mark.parametrize("algo", ["rainbow", "ppo"])
def test_sigkill_at_random_times(algo):
    overrides = [*get_resume_overrides(algo, steps=1500), "train.checkpoint_every=20"]
    rng, arguments = random.Random(0), [*overrides, RUN_DIRECTORY]
    for step in sorted(rng.sample(range(100, 900), 2)):
        process = spawn_rlrun(*arguments)
        wait_until(lambda step=step: RUN.summary.get("steps", 0) >= step, process)
        time.sleep(rng.random() / 50)
        process.kill()
        process.communicate()
        arguments = ["resume", "run"]
    expected = rlrun.train(*overrides, "train.checkpoint_every=0")
    assert_same_run(expected.path, rlrun.resume("run").path)
