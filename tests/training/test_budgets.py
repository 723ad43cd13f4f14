"""Changing a run's budget loses no finished result, and `repeat` reproduces the change."""

import shutil
from pathlib import Path

import pytest
import torch

import rlrun
from rlrun.config.serialization import read_config
from rlrun.storage.models import load_model
from rlrun.storage.run_directory import Run
from tests.helpers import (
    assert_same_run,
    get_small_overrides,
    have_equal_weights,
    load_weights,
    parametrize_values,
    read_files,
)
from tests.training.envs import get_env_overrides
from tests.training.helpers import edit_config, get_resume_overrides

MISTYPED = ["train.steps=8e9"]


@pytest.mark.parametrize(("budget", "half"), [(600, 200), (1000, 500)])
def test_larger_budget_extends_finished_run(copy_reference_run, cli, budget, half):
    run = copy_reference_run()
    episodes = (run.path / "episodes.csv").read_text()
    result = cli("resume", run.path, f"train.steps={budget}")
    assert "schedules tied to it are recomputed" in result.err
    assert (run.summary["steps"], run.summary["resumed_from"]) == (budget, 400)
    assert (run.path / "episodes.csv").read_text().startswith(episodes)
    assert load_model(run.get_model_path("half")).step == half
    assert load_model(run.get_model_path("final")).step == budget
    assert load_model(run.get_model_path("final_400")).step == 400
    assert len(list(run.checkpoint_directory.glob("step_*"))) == 2


@pytest.mark.parametrize("algo", parametrize_values(["dqn", "ppo"], ["ppo"]))
@pytest.mark.thorough
def test_repeat_reproduces_extensions_interruptions_and_kills(
    copy_reference_run, get_reference_run, run_until_step, algo
):
    run = copy_reference_run(algo)
    rlrun.resume(run.path, "train.steps=480")
    shutil.copytree(run.path, "extended_once")
    run_until_step(484, rlrun.resume, run.path, "train.steps=5000", crash=True)  # no checkpoint
    run_until_step(520, rlrun.resume, run.path, "train.steps=2000")
    run_until_step(580, rlrun.resume, run.path, "train.steps=900", crash=True)
    rlrun.resume(run.path, "train.steps=640")

    run_until_step(450, rlrun.repeat, run.path, "hydra.run.dir=repeated", crash=True)
    repeated = rlrun.resume("repeated")
    assert_same_run(run.path, repeated.path)
    assert run.config_file.read_text() == repeated.config_file.read_text()
    results = [x.summary["finished_results"] for x in (run, repeated)]
    assert [result["steps"] for result in results[0]] == [400, 480]
    assert [x | {"seconds": 0} for x in results[0]] == [x | {"seconds": 0} for x in results[1]]
    assert_same_run(Path("extended_once"), rlrun.repeat(run.path, "train.steps=480").path)
    assert_same_run(get_reference_run(algo).path, rlrun.repeat(run.path, "train.steps=400").path)


@pytest.mark.parametrize("steps", parametrize_values([200, 520], [200]))
def test_repeat_with_another_budget_has_no_history(copy_reference_run, steps):
    run = rlrun.resume(copy_reference_run("ppo").path, "train.steps=440")
    expected = rlrun.train(*get_resume_overrides("ppo", steps=steps))
    assert_same_run(expected.path, rlrun.repeat(run.path, f"train.steps={steps}").path)


def test_repeat_reproduces_extended_episode_budget():
    run = rlrun.train(*get_resume_overrides("dqn", steps=2000), "train.episodes=8")
    rlrun.resume(run.path, "train.episodes=14")
    assert run.summary["finished_results"][0]["episode_budget"] == 8
    assert_same_run(run.path, rlrun.repeat(run.path).path)


def test_repeat_of_extended_run_with_single_instance_env():
    run = rlrun.train(
        *get_small_overrides("ppo", 32), *get_env_overrides("FileLocked"), "env.num_envs=1"
    )
    rlrun.resume(run.path, "train.steps=64")
    assert have_equal_weights(run.path, rlrun.repeat(run.path).path)


@pytest.mark.parametrize(
    ("stop_step", "crash"),
    [
        (404, True),
        (900, False),
        pytest.param(404, False, marks=pytest.mark.thorough),
        pytest.param(900, True, marks=pytest.mark.thorough),
    ],
)
def test_mistyped_extension_keeps_result_and_can_be_undone(
    copy_reference_run, get_reference_run, run_until_step, cli, stop_step, crash
):
    run = copy_reference_run("dqn", "buffer.capacity=80")
    original = get_reference_run("dqn", "buffer.capacity=80")
    run_until_step(stop_step, rlrun.resume, run.path, *MISTYPED, crash=crash)
    expected = {"step_budget": 400, "episode_budget": None} | {
        key: original.summary[key]
        for key in (
            *("steps", "episodes", "seconds", "best_score"),
            *("final_score", "final_capped", "final_success_rate", "final_info_means"),
        )
    }
    assert run.summary["finished_results"] == [expected]
    for name in ("best", "half", "final"):
        kept_weights = load_weights(run.path, f"{name}_400")
        torch.testing.assert_close(kept_weights, load_weights(original.path, name), atol=0, rtol=0)

    assert cli("resume", run.path, "train.steps=400").status == 0
    assert (run.status, run.final_score) == ("finished", original.final_score)
    assert run.summary["finished_results"] == []
    assert run.config_file.read_text() == original.config_file.read_text()
    assert_same_run(original.path, run.path)


def test_report_shows_finished_result_of_interrupted_extension(copy_reference_run, run_until_step):
    run = copy_reference_run()
    score = run.final_score
    run_until_step(420, rlrun.resume, run.path, *MISTYPED)
    [group] = rlrun.report(run.path).groups
    assert [result.final_score for result in group.runs] == [score]


def test_budget_below_current_step_continues_from_finished_run(
    copy_reference_run, get_reference_run, run_until_step
):
    run = copy_reference_run("dqn", "buffer.capacity=80")
    shutil.copytree(run.path, "typed_correctly")
    run_until_step(700, rlrun.resume, run.path, *MISTYPED)
    before = read_files(run.path)
    with pytest.raises(rlrun.InputError, match="has made 400 steps"):
        rlrun.resume(run.path, "train.steps=300")
    assert read_files(run.path) == before
    rlrun.resume(run.path, "train.steps=500")
    assert_same_run(rlrun.resume("typed_correctly", "train.steps=500").path, run.path)
    assert [result["steps"] for result in run.summary["finished_results"]] == [400]


def test_budget_equal_to_current_step_finishes_run(copy_reference_run):
    run = rlrun.resume(copy_reference_run(stop_step=250).path, "train.steps=252")
    assert (run.status, load_model(run.get_model_path("final")).step) == ("finished", 252)
    assert_same_run(run.path, rlrun.repeat(run.path).path)


def test_finished_extension_is_not_discarded(copy_reference_run, cli):
    run = rlrun.resume(copy_reference_run().path, "train.steps=440")
    before = read_files(run.path)
    assert cli("resume", run.path, "train.steps=400").status == 2
    assert read_files(run.path) == before


def test_edited_budget_is_recorded_like_override(copy_reference_run):
    run = copy_reference_run("ppo")
    shutil.copytree(run.path, "overridden")
    edit_config(run, "train.steps", 480)
    rlrun.resume(run.path)
    rlrun.resume("overridden", "train.steps=480")
    assert read_config(run.path) == read_config(Path("overridden"))
    assert_same_run(Path("overridden"), run.path)


@pytest.mark.parametrize("algo", ["dqn", "ppo"])
@pytest.mark.parametrize("has_update", [False, True])
def test_run_without_update_says_so_before_start_and_in_summary(cli, algo, has_update):
    steps = {"dqn": 40, "ppo": 28}[algo] + has_update
    overrides = [*get_small_overrides(algo, steps), *["algo.n_step=1"] * (algo == "dqn")]
    result = cli(*overrides, "hydra.run.dir=run")
    summary = Run(Path("run")).summary
    assert (summary["updates"] > 0) == has_update
    assert ("will make no update" in result.err.partition("Training")[0]) != has_update
    assert ("no update" in summary.get("warning", "")) != has_update


@pytest.mark.thorough
def test_mistyped_sweep_extension_can_be_undone_and_edits_are_refused(run_until_step):
    sweep = rlrun.sweep(*get_small_overrides("dqn", 80), "seed=0,1", "hydra.launcher.n_jobs=1")
    scores, run = [run.final_score for run in sweep.runs], sweep.runs[0]
    run_until_step(200, rlrun.resume, run.path, *MISTYPED)
    edit_config(run, "seed", 7)
    with pytest.raises(rlrun.InputError, match="seed cannot change"):
        rlrun.resume_sweep(sweep.path, "train.steps=80")
    edit_config(run, "seed", 0)
    rlrun.resume_sweep(sweep.path, "train.steps=80")
    assert [run.final_score for run in sweep.runs] == scores
