"""Runs that commit 553c08f stored still open. `generate_format_1.py` wrote the archive."""

import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
import torch

import rlrun
from rlrun.storage.run_directory import Run
from tests.helpers import load_weights, parametrize_values
from tests.storage.generate_format_1 import RESUMED_STEPS, RUNS
from tests.training.helpers import edit_config


@pytest.fixture(scope="module")
def fixture_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("format_1")
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(directory)
    return directory


@pytest.fixture
def copy_fixture(fixture_directory):
    return lambda name: Run(Path(shutil.copytree(fixture_directory / name, name)))


@pytest.mark.parametrize("name", RUNS)
def test_run_gives_stored_values_and_evaluates_and_resumes(copy_fixture, caplog, name):
    run = copy_fixture(name)
    expected, summary = torch.load(run.path / "expected.pt"), run.summary
    leaves = {path: x.numpy() for path, x in expected["observations"].items()}
    observations = leaves[()] if () in leaves else {key: x for (key,), x in leaves.items()}

    policy = rlrun.load(run.path)
    np.testing.assert_allclose(policy.act(observations), expected["actions"], atol=1e-5)
    values = {key: torch.from_numpy(x) for key, x in policy.values(observations).items()}
    torch.testing.assert_close(values, expected["values"], atol=1e-4, rtol=1e-4)
    assert rlrun.evaluate(run.path, "seed=0").mean == pytest.approx(summary["best_score"], rel=1e-4)

    episodes = (run.path / "episodes.csv").read_text()
    rlrun.resume(run.path, f"train.steps={RESUMED_STEPS}")
    assert "did not repeat" not in caplog.text
    assert (run.summary["resumed_from"], run.summary["steps"]) == (summary["steps"], RESUMED_STEPS)
    assert (run.path / "episodes.csv").read_text().startswith(episodes)
    torch.testing.assert_close(
        load_weights(run.path), expected["resumed_weights"], atol=1e-5, rtol=1e-4
    )


@pytest.mark.parametrize("name", parametrize_values(RUNS, ["dict", "sac"]))
def test_run_exports_stored_actions(copy_fixture, name):
    run = copy_fixture(name)
    expected = torch.load(run.path / "expected.pt")
    rlrun.export(run.path, "policy.pt2")
    actions = torch.export.load("policy.pt2").module()(*expected["observations"].values())
    torch.testing.assert_close(actions, expected["actions"])


@pytest.mark.parametrize("name", ["double_dqn", "interrupted"])
def test_edited_config_is_refused(copy_fixture, name):
    edit_config(run := copy_fixture(name), "algo.gamma", 0.5)
    with pytest.raises(rlrun.InputError, match=r"algo\.gamma cannot change"):
        rlrun.resume(run.path, f"train.steps={RESUMED_STEPS}")


def test_extension_can_be_undone(copy_fixture, run_until_step):
    run = copy_fixture("double_dqn")
    summary, episodes = run.summary, (run.path / "episodes.csv").read_text()
    run_until_step(400, rlrun.resume, run.path, "train.steps=8e9")
    rlrun.resume(run.path, f"train.steps={summary['steps']}")
    assert (run.status, run.final_score) == ("finished", summary["final_score"])
    assert (run.path / "episodes.csv").read_text() == episodes


@pytest.mark.parametrize("name", ["dqn", "ppo"])
def test_run_evaluates_resumes_and_repeats(copy_fixture, cli, name):
    run = copy_fixture(name)
    stored = run.summary
    shutil.copy(run.get_model_path("final"), "alone.pt")
    assert rlrun.evaluate("alone.pt", "seed=0").mean == pytest.approx(stored["final_score"])
    assert rlrun.repeat(run.path).summary["updates"] == stored["updates"]
    episodes = (run.path / "episodes.csv").read_text()

    result = cli("resume", run.path, "train.steps=400")
    assert "did not repeat" not in result.err
    assert (run.summary["resumed_from"], run.summary["steps"]) == (stored["steps"], 400)
    assert (run.path / "episodes.csv").read_text().startswith(episodes)


def test_sweep_resumes(copy_fixture):
    sweep = rlrun.resume_sweep(copy_fixture("sweep").path)
    assert [run.summary["steps"] for run in sweep.runs] == [60, 60]


def test_search_continues_and_reports(copy_fixture):
    path = copy_fixture("search").path
    scores = [Run(job).final_score for job in sorted(path.glob("[01]-*"))]
    sweep = rlrun.resume_sweep(path, "hydra.sweeper.n_trials=3")
    assert [run.status for run in sweep.runs] == ["finished"] * 3
    assert [run.final_score for run in sweep.runs[:2]] == scores
    assert len(rlrun.report(path).groups) == 3
