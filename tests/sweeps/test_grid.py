import os
import subprocess
import sys
from pathlib import Path

import pytest

import rlrun
from rlrun.storage.run_directory import Run
from tests.helpers import (
    ROOT,
    assert_same_run,
    get_probe_overrides,
    get_small_overrides,
    read_files,
    spawn_rlrun,
)
from tests.sweeps.helpers import (
    CONSTANT_REWARD,
    DIRECTORY_OVERRIDE,
    SHORT_JOB,
    SWEEP_DIRECTORY,
    list_runs,
    list_statuses,
)

SCRIPT = """
import gymnasium, rlrun, sys
from tests.sweeps.envs import ConstantReward

class DoubledReward(gymnasium.RewardWrapper):
    def reward(self, reward):
        return 2 * reward

class ScriptEnv(ConstantReward):
    pass

gymnasium.register("ScriptEnv-v0", ScriptEnv, kwargs={"reward": 3})
sweep = rlrun.sweep(*sys.argv[1:], "env=gym", "env.id=ScriptEnv-v0",
                    "env.wrappers=[__main__.DoubledReward]")
print([run.status for run in sweep.runs], sweep.failures)
"""


@pytest.mark.usefixtures("in_process_workers")
def test_jobs_are_named_by_their_values_and_equal_single_runs(cli):
    overrides = [*get_small_overrides("dqn", 100), "env=gym"]
    result = cli("-m", *overrides, "env.id=CartPole-v1,rlrun/Hazard-v0", DIRECTORY_OVERRIDE)
    runs = list_runs()
    assert result.status == 0
    assert [x.path.name for x in runs] == ["0-env.id_CartPole-v1", "1-env.id_rlrun_Hazard-v0"]
    assert f"rlrun/Hazard-v0  finished  {runs[1].final_score:.2f}" in result.out
    assert runs[0].summary["resumed_from"] is None
    assert_same_run(runs[0].path, rlrun.train(*overrides, "env.id=CartPole-v1").path)

    files = read_files(SWEEP_DIRECTORY)
    assert cli("resume", SWEEP_DIRECTORY).status == 0
    for override in ("algo.lr=1", "threads=2", "hydra.launcher.n_jobs=0"):
        assert cli("resume", SWEEP_DIRECTORY, override).status == 2
    assert read_files(SWEEP_DIRECTORY) == files
    assert cli("resume", SWEEP_DIRECTORY, "train.steps=200").status == 0
    assert [run.summary["steps"] for run in runs] == [200, 200]


@pytest.mark.usefixtures("in_process_workers")
def test_every_failure_is_printed_and_other_jobs_finish(cli):
    overrides = [*get_small_overrides("dqn"), *get_probe_overrides("Faulty"), "env.num_envs=1"]
    result = cli("-m", *overrides, "env.kwargs.fault=exception,none,reward", DIRECTORY_OVERRIDE)
    assert result.status == 1
    assert list_statuses() == ["failed", "finished", "failed"]
    assert "the env's own error" in result.err
    assert "reward is inf" in result.err


@pytest.mark.usefixtures("in_process_workers")
def test_small_scores_print_significant_digits(cli):
    result = cli("-m", *SHORT_JOB, *CONSTANT_REWARD, "env.kwargs.reward=1.5e-5")
    assert "finished  1.5e-05  1.5e-05" in result.out


@pytest.mark.usefixtures("in_process_workers")
def test_locked_sweep_cannot_be_resumed(cli):
    rlrun.sweep(*SHORT_JOB, DIRECTORY_OVERRIDE)
    with Run(SWEEP_DIRECTORY).acquire_lock():
        assert "in use by another process" in cli("resume", SWEEP_DIRECTORY).err


@pytest.mark.thorough
def test_dqn_then_apex_with_threads_and_env_in_launch_directory():
    Path("reward.txt").write_text("7")
    Path("mine.py").write_text("import tests.probes\n")
    overrides = [*get_small_overrides("dqn", 80), "env=gym", "env.id=mine:ReadsFile", "threads=2"]
    spawn_rlrun("-m", *overrides, "algo=dqn,apex", DIRECTORY_OVERRIDE).communicate()
    assert [run.final_score for run in list_runs()] == [21, 21]


@pytest.mark.thorough
def test_workers_receive_envs_and_classes_defined_in_the_calling_script():
    Path("script.py").write_text(SCRIPT)
    result = subprocess.run(
        [sys.executable, "script.py", *SHORT_JOB],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert result.stdout == "['finished'] {}\n", result.stderr
