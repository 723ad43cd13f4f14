"""Jobs that crash or hang, and signals."""

import os
import signal
from pathlib import Path

import pytest

import rlrun
from tests.helpers import (
    ROOT,
    assert_processes_exit,
    assert_same_run,
    get_small_overrides,
    list_descendants,
    read_step_count,
    spawn_rlrun,
    wait_until,
)
from tests.sweeps.helpers import (
    CONSTANT_REWARD,
    DIRECTORY_OVERRIDE,
    SHORT_JOB,
    SWEEP_DIRECTORY,
    TWO_SLOTS,
    list_runs,
    list_statuses,
    mark_thorough,
)

SUBMITIT = "hydra/launcher=submitit_local"
LONG_JOB = [*get_small_overrides("dqn", 2000), "train.log_every=100", "train.checkpoint_every=500"]


def spawn_sweep_and_wait_for_progress(*overrides):
    process = spawn_rlrun("-m", *overrides, DIRECTORY_OVERRIDE)
    manifest = SWEEP_DIRECTORY / "sweep.json"
    wait_until(lambda: manifest.exists() and read_step_count(list_runs()[0]), process)
    return process


@pytest.mark.parametrize(
    ("failure", "launcher", "cause"),
    [
        ("kill", "threads=2", "signal 9"),
        mark_thorough("kill", SUBMITIT, "_log.err"),
        mark_thorough("kill", TWO_SLOTS, "signal 9"),
        mark_thorough("kill", "hydra/launcher=basic", "signal 9"),
        mark_thorough("exit", "threads=2", "exit status 3"),
        mark_thorough("exit", SUBMITIT, "_log.err"),
        mark_thorough("kill_in_constructor", "threads=2", "signal 9"),
    ],
)
def test_crashed_job_fails_and_others_finish(cli, monkeypatch, failure, launcher, cause):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    overrides = [*SHORT_JOB, *CONSTANT_REWARD, f"env.kwargs.failure={failure},none", launcher]
    result = cli("-m", *overrides, DIRECTORY_OVERRIDE)
    assert result.status == 1
    assert list_statuses() == ["failed", "finished"]
    assert "process died" in result.err
    assert cause in result.err


@pytest.mark.thorough
def test_crashed_trial_fails_and_search_continues():
    overrides = [*SHORT_JOB, *CONSTANT_REWARD, "env.kwargs.failure=kill,none"]
    sweep = rlrun.sweep(*overrides, "hydra/sweeper=optuna", "hydra.sweeper.n_trials=5")
    outcomes = {
        (job["values"]["env.kwargs.failure"], run.status)
        for job, run in zip(sweep.jobs, sweep.runs, strict=True)
    }
    assert (len(sweep.jobs), outcomes) == (5, {("kill", "failed"), ("none", "finished")})


@pytest.mark.parametrize(
    ("send_signal", "number"),
    [
        (os.killpg, signal.SIGINT),
        mark_thorough(os.kill, signal.SIGTERM),
        mark_thorough(os.kill, signal.SIGKILL),
    ],
)
def test_stopped_sweep_leaves_no_process_and_resumes_exactly(cli, send_signal, number):
    process = spawn_sweep_and_wait_for_progress(*LONG_JOB, "seed=0,1,2", TWO_SLOTS)
    descendants = list_descendants(process)
    send_signal(process.pid, number)
    assert_processes_exit(descendants)
    output, _ = process.communicate()
    runs = list_runs()
    assert (runs[0].status, runs[2].status) == ("interrupted", "not started")
    if number != signal.SIGKILL:
        assert process.returncode == 128 + number
        assert "rlrun resume 'a sweep'" in output
        assert runs[0].summary["checkpoint_step"] == runs[0].summary["steps"]
        return
    assert cli("resume", SWEEP_DIRECTORY, "hydra.launcher.n_jobs=1").status == 0
    assert list_statuses() == ["finished"] * 3
    assert_same_run(runs[0].path, rlrun.train(*LONG_JOB).path)


@pytest.mark.parametrize(
    ("send_signal", "number", "launcher"),
    [
        (os.kill, signal.SIGTERM, "threads=1"),
        mark_thorough(os.kill, signal.SIGINT, TWO_SLOTS),
        mark_thorough(os.kill, signal.SIGTERM, SUBMITIT),
    ],
)
def test_second_signal_kills_hanging_jobs(send_signal, number, launcher):
    overrides = [*SHORT_JOB, *CONSTANT_REWARD, "env.kwargs.failure=hang", "seed=0,1", launcher]
    process = spawn_rlrun("-m", *overrides, DIRECTORY_OVERRIDE)
    wait_until(lambda: any(Path().glob("hanging-*")), process)
    descendants = list_descendants(process)
    send_signal(process.pid, number)
    wait_until((SWEEP_DIRECTORY / ".stop").exists, process)
    send_signal(process.pid, number)
    output, _ = process.communicate(timeout=5)
    assert process.returncode == 128 + number
    assert "Stopped without saving" in output
    assert "failed" not in list_statuses()
    assert_processes_exit(descendants)


@pytest.mark.thorough
def test_interrupted_submitit_job_saves():
    process = spawn_sweep_and_wait_for_progress(*LONG_JOB, SUBMITIT)
    os.killpg(process.pid, signal.SIGINT)
    process.communicate()
    [run] = list_runs()
    assert (process.returncode, run.status) == (130, "interrupted")
    assert run.summary["checkpoint_step"] == run.summary["steps"]


@pytest.mark.thorough
def test_preempted_submitit_job_resumes_itself():
    process = spawn_sweep_and_wait_for_progress(*LONG_JOB, SUBMITIT)
    [job] = [x for x in list_descendants(process) if "submitit.core._submit" in x.cmdline()]
    job.send_signal(signal.SIGUSR2)
    process.communicate()
    [run] = list_runs()
    assert process.returncode == 0
    assert run.summary["resumed_from"] > 0
    assert_same_run(run.path, rlrun.train(*LONG_JOB).path)


@pytest.mark.thorough
def test_crashed_job_fails_under_another_launcher_plugin(monkeypatch):
    monkeypatch.setattr("rlrun.sweeps.manifest.LOCAL_LAUNCHERS", ())
    overrides = [*SHORT_JOB, *CONSTANT_REWARD, "env.kwargs.failure=kill,none"]
    sweep = rlrun.sweep(*overrides, "hydra/launcher=basic")
    assert (sweep.backend, [run.status for run in sweep.runs]) == ("plugin", ["failed", "finished"])
