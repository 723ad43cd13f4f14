"""Envs in worker processes give the results of `sync`, and their failures are reported."""

import contextlib
import os
import random
import signal
from pathlib import Path

import gymnasium as gym
import numpy as np
import psutil
import pytest
import torch

import rlrun
from rlrun.config.compose import Composer
from rlrun.envs.factory import make_backend
from rlrun.envs.generator_streams import TORCH_DETECTION_STEPS, GeneratorStreams
from rlrun.envs.python_factory import register_factory
from rlrun.envs.step_cost import StepCost, are_workers_faster, select_worker_count
from rlrun.envs.vector import VectorEnv
from rlrun.rendering.frame_sink import FrameBroadcaster
from rlrun.storage.run_directory import Run
from tests.envs.worker_envs import Counter, get_env_overrides, inspect_process
from tests.helpers import (
    assert_processes_exit,
    assert_same_run,
    get_small_overrides,
    parametrize_values,
    spawn_rlrun,
    wait_until,
)
from tests.rendering.test_rendering import FrameList

WORKERS = ["env.backend=subprocess", "env.num_workers=3"]
THOROUGH = pytest.mark.thorough


def open_backend(*overrides, num_envs=4, broadcaster=None):
    settings = Composer().compose_job(overrides).config.env
    return contextlib.closing(make_backend(settings, num_envs, 1, broadcaster)), settings


def list_recorded_processes(directory):
    pids = [int(path.name) for path in directory.iterdir()]
    assert pids
    return [psutil.Process(pid) for pid in pids if psutil.pid_exists(pid)]


@pytest.mark.parametrize(
    ("algo", "keys"),
    [
        ("rainbow", [*get_env_overrides("GlobalDraws"), "env.info_keys=[count]"]),
        pytest.param("ppo", ["env=gym", "env.id=Taxi-v4", "env.action_mask=true"], marks=THOROUGH),
        pytest.param("ppo", ["env=gym", "env.id=tests.envs.envs:Preprocessed-v0"], marks=THOROUGH),
        pytest.param(
            "rainbow", ["env=gym", "env.id=tests.envs.envs:TorchDraws-v0"], marks=THOROUGH
        ),
        pytest.param("sac", ["env=hopper"], marks=THOROUGH),
        pytest.param("qdu", ["env=hazard"], marks=THOROUGH),
        pytest.param("dqn", ["env=pong", "env.frame_size=42", "eval.max_steps=9"], marks=THOROUGH),
    ],
)
def test_a_run_is_the_same_under_every_backend_and_after_a_crash(run_until_step, algo, keys):
    overrides = [*get_small_overrides(algo, 200), *keys, "train.checkpoint_every=100"]
    expected = rlrun.train(*overrides, "env.backend=sync")
    run_until_step(140, rlrun.train, *overrides, *WORKERS, "hydra.run.dir=run", crash=True)
    run = rlrun.resume("run")
    assert (run.summary["resumed_from"], run.summary["inexact_resumes"]) == (100, [])
    assert_same_run(expected.path, run.path)


def test_workers_return_results_frames_and_method_calls():
    keys, frames = [*get_env_overrides("Counter"), *WORKERS], FrameList()
    context, settings = open_backend(*keys, broadcaster=FrameBroadcaster([frames]))
    with context as backend:
        envs = VectorEnv(backend, settings, seed=0)
        envs.reset()
        envs.send(np.array([0, 1, 1, 0]))
        value, pid, has_torch = backend.call_function(inspect_process, 7)
        first, _ = envs.recv()
        envs.send(np.array([1, 1, 0, 0]))
        second, _ = envs.recv()
    assert (value, pid == os.getpid(), has_torch, backend.worker_count) == (7, False, False, 3)
    assert (first.reward.tolist(), second.reward.tolist()) == ([0, 1, 1, 0], [1, 1, 0, 0])
    assert (first.frames[0].tolist(), second.frames[0].tolist()) == ([[1]] * 4, [[2]] * 4)
    assert list(first.infos) == [{"count": 1, "is_success": bool(x)} for x in first.reward]
    assert [frame.max() for frame in frames] == [0, 1, 2]
    assert not psutil.pid_exists(pid)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raise", r"(?s)worker 0 \(env 0 to 1\) raised.*worker_envs.py.*no calibration"),
        ("die", r"worker 0 \(env 0 to 1\) died: signal 9"),
        pytest.param("hang", r"worker . \(env .*hangs.* 3 seconds.*env.timeout", marks=THOROUGH),
    ],
)
def test_a_failing_worker_is_named_and_leaves_no_process(tmp_path_factory, fault, message):
    directory = tmp_path_factory.mktemp("pids")
    keys = [*get_env_overrides("FailsInWorker", fault=fault, directory=directory), *WORKERS]
    with pytest.raises(rlrun.RunError, match=message):
        rlrun.train(*get_small_overrides("dqn"), *keys, *["env.timeout=3"] * (fault == "hang"))
    assert_processes_exit(list_recorded_processes(directory))


@THOROUGH
def test_hanging_workers_exit_after_the_run_is_killed(tmp_path_factory):
    directory = tmp_path_factory.mktemp("pids")
    keys = [*get_env_overrides("FailsInWorker", fault="hang", directory=directory), *WORKERS]
    with spawn_rlrun(*get_small_overrides("dqn"), *keys) as process:
        wait_until(Path("failing").exists, process)
        descendants = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    assert len(descendants) >= 8
    assert_processes_exit(descendants)


@pytest.mark.parametrize(
    "keys", parametrize_values(["env.num_envs=2", "env.num_envs=1", WORKERS[0]], ["env.num_envs=2"])
)
def test_an_env_that_allows_one_instance_in_each_process_trains_and_evaluates(keys):
    overrides = [*get_small_overrides("dqn", 200), *get_env_overrides("OnePerProcess"), keys]
    run = rlrun.train(*overrides, "eval.every=100")
    assert run.summary["status"] == "finished"
    assert 3 <= run.final_score <= 6


def test_auto_gives_a_waiting_env_more_workers_than_cores_and_cartpole_none():
    with open_backend(*get_env_overrides("Counter", delay=0.01))[0] as backend:
        assert backend.worker_count == 4
    with open_backend("env=cartpole")[0] as backend:
        assert backend.worker_count == 0


@THOROUGH
def test_a_factory_reaches_workers_with_the_envs_that_the_script_registered():
    class Local(Counter):
        def inspect_process(self, value):
            return -value

    gym.register("Local-v0", Local)
    env_id = register_factory(lambda: gym.make("Local-v0"))
    with open_backend("env=gym", f"env.id={env_id}", *WORKERS)[0] as backend:
        assert backend.call_function(inspect_process, 7) == -7


@pytest.mark.unit
@pytest.mark.parametrize(
    ("cost", "num_envs", "core_count", "expected"),
    [
        (StepCost(8e-6, 0), 16, 16, None),
        (StepCost(1e-3, 0), 8, 1, None),
        (StepCost(1e-3, 0), 8, 2, 2),
        (StepCost(1e-3, 0), 12, 16, 12),
        (StepCost(1e-3, 0), 12, 8, 6),
        (StepCost(2e-5, 5e-3), 16, 2, 16),
    ],
)
def test_the_worker_count_follows_from_the_cost_of_a_step(cost, num_envs, core_count, expected):
    arguments = cost, num_envs, core_count
    assert (select_worker_count(*arguments) if are_workers_faster(*arguments) else None) == expected


@pytest.mark.unit
def test_an_envs_generator_streams_are_separate_from_the_callers():
    def draw_numbers(_=None):
        return random.random(), np.random.random(), torch.rand(1).item()

    def seed_generators(seed, torch_seed):
        random.seed(seed), np.random.seed(seed), torch.manual_seed(torch_seed)

    count = TORCH_DETECTION_STEPS + 5
    seed_generators(3, 3 + 2**31)
    expected_inner = [draw_numbers() for _ in range(count)]
    seed_generators(4, 4)
    expected_outer = [draw_numbers() for _ in range(count)]
    seed_generators(4, 4)
    streams = GeneratorStreams(3)
    pairs = [(streams.call_step(draw_numbers, None), draw_numbers()) for _ in range(count)]
    assert pairs == list(zip(expected_inner, expected_outer, strict=True))
    assert expected_inner[0][2] != torch.rand(1, generator=torch.Generator().manual_seed(3)).item()


@THOROUGH
def test_a_signal_to_every_process_saves_the_run():
    keys = [*get_env_overrides("Counter"), *WORKERS, "train.log_every=40", "hydra.run.dir=run"]
    with spawn_rlrun(*get_small_overrides("dqn", 10**7), *keys) as process:
        wait_until(Path("run/progress.csv").exists, process)
        descendants = psutil.Process(process.pid).children(recursive=True)
        for target in (*descendants, process):
            target.send_signal(signal.SIGTERM)
        assert process.wait() == 128 + signal.SIGTERM
    assert Run(Path("run")).has_checkpoint
    assert_processes_exit(descendants)
