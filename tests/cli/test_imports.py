"""The working directory is importable only for the modules that the user names."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import rlrun
from tests.config.envs import SHORT_RUN, write_file
from tests.helpers import spawn_rlrun

# Names that libraries try to import, whether or not they are installed.
OPTIONAL_MODULES = ["tabulate", "colorama", "defusedxml", "brotli", "lz4", "optree", "dill", "tqdm"]
USER_ENV = """\
import gymnasium
import reward_constants
gymnasium.register("Own-v0", "own_entry_point:Env")
"""
ENTRY_POINT = """\
import multiprocessing
from tests.config.envs import SingleStepEnv

class Env(SingleStepEnv):
    def __init__(self, start_child=False):
        if start_child:
            child = multiprocessing.get_context("spawn").Process(target=load_reward)
            child.start()
            child.join()
            assert child.exitcode == 0

    def compute_reward(self):
        return load_reward()

def load_reward():
    import lazy_constants
    return lazy_constants.REWARD
"""


def write_traps():
    for name in [*OPTIONAL_MODULES, "difflib", "typing"]:
        write_file(f"{name}.py", f"open('imported_{name}', 'w').close()\nraise ImportError")


def write_user_env():
    write_file("own_env.py", USER_ENV)
    write_file("own_entry_point.py", ENTRY_POINT)
    write_file("reward_constants.py", "REWARD = 7")
    write_file("lazy_constants.py", "from reward_constants import REWARD")


def assert_succeeds_without_traps(process):
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    assert list(Path().glob("imported_*")) == []
    return output


@pytest.mark.parametrize("launcher", ["module", pytest.param("script", marks=pytest.mark.thorough)])
def test_export_imports_nothing_from_a_run_directory(launcher):
    os.chdir(rlrun.train(*SHORT_RUN).path)
    write_traps()
    script = [sys.executable, "-P", "-c", "import rlrun.__main__"]
    command = script if launcher == "script" else [sys.executable, "-m", "rlrun"]
    arguments = [*command, "export", ".", "--out", "policy.pt2"]
    assert_succeeds_without_traps(subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True))


@pytest.mark.parametrize(
    "extra_keys",
    [
        "",
        pytest.param("env.kwargs.start_child=true", marks=pytest.mark.thorough),
        pytest.param("algo=apex algo.actors=1 algo.handover=4", marks=pytest.mark.thorough),
        pytest.param("-m seed=0,1", marks=pytest.mark.thorough),
    ],
)
def test_named_module_imports_its_siblings_and_libraries_do_not(extra_keys):
    write_user_env()
    if "start_child" not in extra_keys:  # Python starts that child with `-c`, in this directory
        write_traps()
    process = spawn_rlrun("env.id=own_env:Own-v0", *SHORT_RUN, *extra_keys.split())
    assert "7.00" in assert_succeeds_without_traps(process)
