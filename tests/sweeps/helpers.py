from pathlib import Path

import pytest

from rlrun.sweeps.manifest import Sweep
from tests.helpers import get_small_overrides

SWEEP_DIRECTORY = Path("a sweep")
DIRECTORY_OVERRIDE = "hydra.sweep.dir=a sweep"
TWO_SLOTS = "hydra.launcher.n_jobs=2"
SHORT_JOB = get_small_overrides("dqn", 48)
CONSTANT_REWARD = ["env=gym", "env.id=tests.sweeps.envs:ConstantReward"]


def list_runs():
    return Sweep.load(SWEEP_DIRECTORY).runs


def list_statuses():
    return [run.status for run in list_runs()]


def mark_thorough(*values):
    return pytest.param(*values, marks=pytest.mark.thorough)
