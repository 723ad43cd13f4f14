"""Scores are raw returns of complete episodes, and evaluation is independent of training."""

import json

import pytest

import rlrun
from rlrun.storage.models import load_model
from tests import probes
from tests.helpers import (
    ALGOS,
    get_classic_env,
    get_probe_overrides,
    get_small_overrides,
    have_equal_weights,
    parametrize_values,
    read_column,
    read_rows,
)

MAIN_ALGOS = parametrize_values(ALGOS, ["dqn", "ppo", "sac"])
TINY_PONG = ["env.num_envs=2", "algo.learning_starts=100", "eval.episodes=1", "eval.max_steps=20"]


@pytest.mark.parametrize("algo", MAIN_ALGOS)
def test_scores_ignore_reward_clipping_and_normalization(algo):
    scaled = ["env.clip_reward=true"] + ["algo.normalize_reward=true"] * (algo == "ppo")
    run = rlrun.train(
        *get_small_overrides(algo, 120), *get_probe_overrides("Steady", algo, reward=10), *scaled
    )
    assert set(read_column(run.path, "return")) == {30}
    assert set(read_column(run.path, "clipped_return")) == {3}
    assert read_column(run.path, "mean", "evaluations.csv") == [30]
    assert run.best_score == run.final_score == 30


@pytest.mark.thorough
def test_breakout_episode_spans_five_lives():
    overrides = ["env=breakout", "env.frame_size=42", "train.steps=1200", *TINY_PONG]
    overrides += ["algo.learning_starts=1e6", "schedule=constant", "schedule.start=1"]
    with_terminals = rlrun.train(*overrides, "env.life_loss=true")
    assert len(read_rows(with_terminals.path)) >= 3
    assert read_rows(with_terminals.path) == read_rows(
        rlrun.train(*overrides, "env.life_loss=false").path
    )


@pytest.mark.parametrize("episodes", [10, 40])
def test_evaluation_scores_first_started_episodes(episodes):
    run = rlrun.train(
        *get_small_overrides("dqn", 8), *get_probe_overrides("ShortOrLong"), "env.num_envs=8"
    )
    probes.ShortOrLong.started.clear()
    result = rlrun.evaluate(run.path, f"eval.episodes={episodes}", trust=True)
    assert result.lengths == probes.ShortOrLong.started
    assert len(result.lengths) == episodes
    assert set(result.lengths) == {1, 100}


def test_no_env_stream_is_shared_between_seeds_or_with_evaluation():
    draws = []
    for seed in (0, 1):
        run = rlrun.train(
            *get_small_overrides("dqn", 16), *get_probe_overrides("Noise", shared=0), f"seed={seed}"
        )
        draws += read_column(run.path, "return") + rlrun.evaluate(run.path, trust=True).returns
    gaps = [abs(a - b) for index, a in enumerate(draws) for b in draws[:index]]
    assert len(draws) == 24
    assert min(gaps) > 1e-9


@pytest.mark.parametrize("algo", MAIN_ALGOS)
def test_evaluating_more_often_changes_no_weight(algo):
    overrides = [
        *get_small_overrides(algo, 200),
        *get_probe_overrides("Noise", algo),
        f"eval.sample={algo in ('ppo', 'sac')}",
    ]
    final_only, periodic = rlrun.train(*overrides), rlrun.train(*overrides, "eval.every=30")
    assert len(read_rows(periodic.path, "evaluations.csv")) == 7
    assert have_equal_weights(final_only.path, periodic.path)
    assert not have_equal_weights(final_only.path, rlrun.train(*overrides, "seed=1").path)


@pytest.mark.parametrize("algo", MAIN_ALGOS)
def test_step_limit_ends_infinite_episode_and_is_counted(algo):
    run = rlrun.train(
        *get_small_overrides(algo, 8),
        *get_probe_overrides("Steady", algo, length=-1),
        "eval.max_steps=25",
    )
    result = rlrun.evaluate(run.path, trust=True)
    assert (result.lengths, result.capped) == ([25] * 4, 4)
    assert read_column(run.path, "capped", "evaluations.csv") == [4]
    assert run.summary["final_capped"] == run.summary["best_capped"] == 4


@pytest.mark.thorough
def test_step_limit_ends_idle_breakout_episode():
    run = rlrun.train("env=breakout", "train.steps=2", *TINY_PONG, "eval.epsilon=0")
    result = rlrun.evaluate(run.path, "eval.max_steps=60", "eval.episodes=2")
    assert (result.lengths, result.capped) == ([60, 60], 2)


@pytest.mark.parametrize("algo", MAIN_ALGOS)
def test_small_budget_with_negative_scores_saves_every_model(algo):
    run = rlrun.train(
        *get_small_overrides(algo, 5), *get_probe_overrides("Steady", algo, reward=-1, length=50)
    )
    assert run.summary["steps"] == 8
    assert run.best_score == -50
    assert (run.path / "episodes.csv").read_text() == "step,return,length\n"
    assert all(run.get_model_path(name).exists() for name in ("best", "half", "final"))


@pytest.mark.parametrize("algo", MAIN_ALGOS)
def test_same_seed_and_repeat_give_equal_weights(algo):
    first = rlrun.train(*get_small_overrides(algo, 200), get_classic_env(algo))
    assert have_equal_weights(
        first.path, rlrun.train(*get_small_overrides(algo, 200), get_classic_env(algo)).path
    )
    assert have_equal_weights(first.path, rlrun.repeat(first.path).path)


@pytest.mark.thorough
def test_pong_is_deterministic_with_asynchronous_emulation(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    overrides = ["env=pong", "train.steps=300", "env.sticky=0.25", "algo.update_every=16"]
    first = rlrun.train(*overrides, *TINY_PONG)
    assert first.summary["updates"] == 12
    assert have_equal_weights(first.path, rlrun.repeat(first.config_file).path)


def test_first_exhausted_budget_ends_run_and_defines_half():
    overrides = ["train.episodes=20", "train.snapshot_episodes=10", "env.num_envs=1"]
    run = rlrun.train(*get_small_overrides("dqn", 1000), *get_probe_overrides("Steady"), *overrides)
    assert run.summary["steps"] == 60
    assert [load_model(run.get_model_path(f"episode_0000{n}")).step for n in (10, 20)] == [30, 60]
    assert load_model(run.get_model_path("half")).step == 30


def test_best_model_has_highest_evaluation_score():
    run = rlrun.train(*get_small_overrides("dqn", 1200), "eval.every=100")
    scores = read_column(run.path, "mean", "evaluations.csv")
    assert len(set(scores)) > 1
    assert rlrun.evaluate(run.path, "seed=0").mean == run.best_score == max(scores)
    assert rlrun.evaluate(run.path, "seed=0", model="final").mean == run.final_score == scores[-1]


def test_eval_plays_fresh_episodes_unless_given_the_seed_of_the_run(cli):
    run = rlrun.train(*get_small_overrides("dqn", 8), *get_probe_overrides("Noise"), "seed=3")
    arguments = ["eval", run.path, "--trust", "--json"]
    fresh, replayed = (json.loads(cli(*arguments, *x).out) for x in ([], ["--seed", 3]))
    assert replayed["mean"] == run.best_score
    assert set(fresh["returns"]).isdisjoint(replayed["returns"])
    assert rlrun.evaluate(run.path, trust=True).returns == fresh["returns"]
