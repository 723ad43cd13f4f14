import os
import subprocess
import sys

import pytest
import yaml

import rlrun
from rlrun.core.formatting import format_score
from tests.config.envs import SHORT_RUN, get_env_overrides, write_file

COMMAND = [sys.executable, "-m", "rlrun"]


@pytest.mark.unit
@pytest.mark.parametrize(
    ("score", "expected"),
    [(0, "0.00"), (-21, "-21.00"), (0.5, "0.500"), (0.00123, "0.00123"), (1e-5, "1e-05")],
)
def test_scores_keep_significant_digits(score, expected):
    assert format_score(score) == expected


def test_small_score_is_printed_by_train_and_eval(cli):
    keys = [*get_env_overrides("Lookup"), "env.kwargs={table:{3:1e-5},limit:1}", *SHORT_RUN]
    assert "Final score 1e-05, best 1e-05" in cli(*keys, "hydra.run.dir=run").out
    assert "Score 1e-05" in cli("eval", "run", "--trust").out


def test_final_message_counts_capped_episodes(cli):
    assert "capped" not in cli(*SHORT_RUN).out
    output = cli(*SHORT_RUN, "eval.episodes=3", "eval.max_steps=2").out
    assert "3 of the final and 3 of the best" in output


def test_final_message_says_when_no_update_was_made(cli):
    assert "0 updates" not in cli(*SHORT_RUN, "algo.n_step=1").out
    assert "0 updates" in cli(*SHORT_RUN, "algo.learning_starts=100").out


def test_ppo_with_many_envs_makes_updates():
    keys = ["algo=ppo", "env.num_envs=256", "train.steps=2048", "eval.episodes=1", "algo.epochs=1"]
    assert rlrun.train(*keys).summary["updates"] == 8


def test_accents_are_printed_in_an_ascii_locale():
    write_file("conf/env/accented.yaml", "id: CartPole-v1\nkwargs: {city: Zürich}")
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    arguments = ["--cfg", "-cd", "conf", "env=accented", "env.name='café'"]
    result = subprocess.run([*COMMAND, *arguments], env=os.environ | locale, capture_output=True)
    assert result.returncode == 0, result.stderr
    env = yaml.safe_load(result.stdout.decode())["env"]
    assert (env["name"], env["kwargs"]) == ("café", {"city": "Zürich"})


def test_closed_pipe_prints_no_traceback():
    read_end, write_end = os.pipe()
    os.close(read_end)
    result = subprocess.run([*COMMAND, "list"], stdout=write_end, stderr=subprocess.PIPE)
    os.close(write_end)
    assert (result.returncode, result.stderr) == (141, b"")


def test_atari_run_reports_no_leaks_at_exit():
    keys = ["env=pong", "env.num_envs=1", "train.steps=2", "eval.episodes=1", "eval.max_steps=1"]
    result = subprocess.run([*COMMAND, *keys], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "leaked" not in result.stderr
