"""Wrappers with running statistics or changed rewards give right scores, models and resumes."""

import shutil

import numpy as np
import pytest
import torch

import rlrun
from tests.envs.envs import get_env_overrides
from tests.helpers import (
    ALGOS,
    assert_refused,
    assert_same_run,
    get_small_overrides,
    parametrize_pairs,
    read_column,
)

RAW_OBSERVATIONS = np.array([[40.0], [70.0]])
NORMALIZE = "gymnasium.wrappers.NormalizeObservation"
SOURCES = {
    "config": ("Cue", f"env.wrappers=[{NORMALIZE},gymnasium.wrappers.NormalizeReward]"),
    "entry_point": ("Preprocessed", "env.wrappers=[]"),
}


def get_normalized_overrides(algo, source, steps):
    name, wrappers = SOURCES[source]
    env = get_env_overrides(name, continuous=algo == "sac")
    return [*get_small_overrides(algo, steps), *env, wrappers, "network.normalize=false"]


@pytest.mark.parametrize(("algo", "source"), parametrize_pairs([*ALGOS, "apex"], SOURCES, ["ppo"]))
def test_normalizing_wrappers_give_the_envs_own_best_score(algo, source):
    run = rlrun.train(*get_normalized_overrides(algo, source, 1000), "eval.episodes=8")
    assert run.final_score == 5
    assert max(read_column(run.path, "return")) == 5
    assert read_column(run.path, "wrapped_return") != read_column(run.path, "return")
    shutil.copy(run.get_model_path("final"), "copy.pt")
    assert rlrun.evaluate("copy.pt", trust=True).mean == 5
    assert (rlrun.load("copy.pt").act(RAW_OBSERVATIONS).ravel() > 0).tolist() == [False, True]


def test_an_export_takes_observations_before_normalization():
    rlrun.export(rlrun.train(*get_normalized_overrides("dqn", "config", 400)).path, "policy.pt2")
    policy = torch.export.load("policy.pt2").module()
    assert policy(torch.from_numpy(RAW_OBSERVATIONS)).tolist() == [0, 1]


@pytest.mark.parametrize(("algo", "source"), parametrize_pairs(["ppo", "dqn"], SOURCES, ["config"]))
@pytest.mark.thorough
def test_normalizing_wrappers_resume_exactly(run_until_step, monkeypatch, caplog, algo, source):
    monkeypatch.setattr("rlrun.envs.factory.RESEED_INTERVAL", 20)
    keys = get_normalized_overrides(algo, source, 300)
    run_until_step(210, rlrun.train, *keys, "hydra.run.dir=run")
    assert_same_run(rlrun.resume("run").path, rlrun.train(*keys).path)
    assert "did not repeat" not in caplog.text


def test_a_resume_detects_a_stateful_reward_wrapper_between_episodes(
    run_until_step, monkeypatch, caplog
):
    monkeypatch.setattr("rlrun.envs.factory.RESEED_INTERVAL", 20)
    keys = [*get_small_overrides("dqn", 160), *get_env_overrides("Cue")]
    wrappers = "env.wrappers=[tests.envs.envs.DecayingBonus]"
    run_until_step(120, rlrun.train, *keys, wrappers, "hydra.run.dir=run")
    rlrun.resume("run")
    assert "did not repeat" in caplog.text


def test_frames_can_be_stacked_after_normalization():
    stack = "{_target_:gymnasium.wrappers.FrameStackObservation,stack_size:2}"
    keys = [*get_env_overrides("Cue"), f"env.wrappers=[{NORMALIZE},{stack}]"]
    assert rlrun.train(*get_small_overrides("dqn"), *keys).final_score == 5


@pytest.mark.parametrize(
    "wrappers",
    [
        f"{NORMALIZE},tests.envs.envs.SquareObservation",
        "tests.envs.envs.SubtractRunningMean",
        "tests.envs.envs.GymStyleNormalizer",
    ],
)
def test_statistics_that_a_model_cannot_hold_are_refused(cli, wrappers):
    result = cli(*get_env_overrides("Cue"), f"env.wrappers=[{wrappers}]")
    assert_refused(result, f"{wrappers.rpartition('.')[2]} network.normalize=true")


@pytest.mark.parametrize(
    ("name", "wrapper", "score", "wrapped_return"),
    [("Cue", "RepeatTwice", 6, 3), ("VectorReward", "SumReward", 12, 12)],
)
def test_a_score_sums_every_scalar_reward_beneath_a_wrapper(name, wrapper, score, wrapped_return):
    wrappers = f"env.wrappers=[tests.envs.envs.SquareObservation,tests.envs.envs.{wrapper}]"
    run = rlrun.train(*get_small_overrides("dqn"), *get_env_overrides(name, length=6), wrappers)
    assert run.final_score == score
    assert max(read_column(run.path, "wrapped_return")) == wrapped_return
