"""Ape-X, with real actor processes."""

import os
import signal
import time
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import rlrun
from rlrun.config.compose import Composer
from rlrun.distributed.actor_pool import ActorPool
from rlrun.experiment.actor_builder import open_actor
from rlrun.storage.run_directory import Run
from tests.algos.test_learning import BOTH_STATES, SINGLE_STATE, compute_state_values, train_policy
from tests.helpers import (
    assert_processes_exit,
    assert_refused,
    get_probe_overrides,
    get_small_overrides,
    have_equal_weights,
    list_descendants,
    parametrize_values,
    read_column,
    read_rows,
    read_step_count,
    spawn_rlrun,
    wait_until,
)

ONE_ACTOR = "algo.actors=1"
RUN = Run(Path("run"))


def spawn_long_run():
    return spawn_rlrun(
        *get_small_overrides("apex", 10**8),
        "train.log_every=100",
        "compile=false",
        "hydra.run.dir=run",
    )


@pytest.mark.parametrize("both_flags", [False, True])
@pytest.mark.thorough
def test_only_termination_ends_a_return(both_flags):
    overrides = [*get_probe_overrides("StayOrQuit", both_flags=both_flags), ONE_ACTOR]
    policy = train_policy(*get_small_overrides("apex", 2400), *overrides)
    assert policy.act(SINGLE_STATE).item() == both_flags
    assert compute_state_values(policy, SINGLE_STATE) == pytest.approx(
        4 if both_flags else 10, abs=0.7
    )


@pytest.mark.thorough
def test_truncation_bootstraps_from_final_observation():
    policy = train_policy(
        *get_small_overrides("apex", 3000), *get_probe_overrides("Doorway"), ONE_ACTOR
    )
    assert compute_state_values(policy, BOTH_STATES) == pytest.approx([9, 10], abs=0.7)


def test_step_and_update_counts_are_exact():
    overrides = [*get_small_overrides("apex", 2400), *get_probe_overrides("Counted")]
    run = rlrun.train(*overrides, "env.backend=sync")  # `auto` would time another instance
    assert Path("calls").stat().st_size == 2400 + 4 * 3  # the final evaluation's too
    assert (run.summary["steps"], run.summary["updates"]) == (2400, (2400 - 40) // 4)
    assert read_column(run.path, "length") == read_column(run.path, "return") == [3] * 800
    assert compute_state_values(rlrun.load(run.path), SINGLE_STATE) == pytest.approx(10, abs=0.7)


@pytest.mark.thorough
def test_repeat_gives_equal_weights():
    run = rlrun.train(*get_small_overrides("apex", 2400), *get_probe_overrides("Counted"))
    assert have_equal_weights(run.path, rlrun.repeat(run.path).path)


@pytest.mark.thorough
def test_actor_startup_is_not_training_time(monkeypatch):
    start = ActorPool._start_actor
    monkeypatch.setattr(ActorPool, "_start_actor", lambda *args: time.sleep(1) or start(*args))
    summary = rlrun.train(*get_small_overrides("apex", 80), ONE_ACTOR).summary
    assert 0 < summary["train_seconds"] < summary["seconds"] - 1


@pytest.mark.thorough
def test_returns_stay_within_their_episode_as_replay_wraps():
    overrides = ["buffer.capacity=50", "algo.handover=12", "algo.n_step=3"]
    policy = train_policy(
        *get_small_overrides("apex", 2400), *get_probe_overrides("Alternating"), *overrides
    )
    assert compute_state_values(policy, BOTH_STATES) == pytest.approx([0, 10], abs=0.7)


@pytest.mark.parametrize("epsilons", [[0.8], [0.8, 0.8**4.5, 0.8**8]])
@pytest.mark.thorough
def test_each_actor_explores_with_its_own_epsilon(epsilons):
    overrides = [f"algo.actors={len(epsilons)}", "schedule.start=0.8", "algo.update_every=20"]
    run = rlrun.train(
        *get_small_overrides("apex", 1600 * len(epsilons)),
        *get_probe_overrides("Bandit"),
        *overrides,
    )
    assert run.summary["actor_steps"] == run.summary["actor_episodes"] == [1600] * len(epsilons)
    tags = EventAccumulator(str(run.path / "tensorboard")).Reload().Tags()["scalars"]
    for actor, epsilon in enumerate(epsilons):
        rows = [row for row in read_rows(run.path) if row["actor"] == actor][400:]
        assert 1 - np.mean([row["return"] for row in rows]) == pytest.approx(epsilon / 2, abs=0.04)
        assert {f"actor_{actor}/return", f"train/actor_{actor}/steps_per_second"} <= set(tags)


@pytest.mark.thorough
def test_episodic_preset_omits_steps_with_skip_key():
    overrides = [
        "preset=apex_episodic",
        *get_probe_overrides("Rally"),
        "algo.learning_starts=10",
        "algo.lr=3e-3",
    ]
    overrides += ["network.hidden=[32]", "algo.target_every=20", "algo.lr_schedule.name=linear"]
    run = rlrun.train(*overrides)
    assert run.summary["actor_episodes"] == [100, 100]
    assert read_column(run.path, "actor") == [0, 1] * 100
    assert read_column(run.path, "replay_size") == list(range(2, 402, 2))
    assert set(read_column(run.path, "return")) == {202}
    assert set(read_column(run.path, "in_play_return")) == {2}
    assert set(read_column(run.path, "epsilon")) == {0.9}  # held for 1,000 of the actor's own steps
    assert compute_state_values(rlrun.load(run.path), 0 * SINGLE_STATE) == pytest.approx(
        1.99, abs=0.3
    )


def test_initial_priorities_are_td_errors_of_actor_network():
    config = (
        Composer()
        .compose_job(
            [*get_small_overrides("apex"), *get_probe_overrides("Steady"), "algo.n_step=1"]
        )
        .config
    )
    setup = {"config": config.to_dict(), "run_directory": ".", "definitions": None}
    with open_actor(setup | {"actor": 0, "start": 1, "steps": 0, "episodes": 0}) as collector:
        collector.reset()
        for _ in range(3):
            collector.collect_step()
        actions = collector.agent.replay.storage.fields["action"][:12].tolist()
        q = collector.agent.model.compute_values((torch.ones(1, 1),))["q"].detach()[0]
        assert collector.agent.export_transitions()["errors"] == pytest.approx(
            q[actions] - 1 - 0.9 * q.max()
        )


@pytest.mark.thorough
def test_killed_actor_is_restarted():
    process = spawn_rlrun(
        *get_small_overrides("apex", 4000), "train.log_every=100", "hydra.run.dir=run"
    )
    wait_until(lambda: read_step_count(RUN), process)
    list_descendants(process)[0].kill()
    _, err = process.communicate()
    assert "was lost" in err
    assert (RUN.status, RUN.summary["steps"], RUN.summary["actor_restarts"]) == (
        "finished",
        4000,
        1,
    )


@pytest.mark.thorough
def test_repeated_actor_crash_fails_run(cli):
    result = cli(*get_small_overrides("apex"), *get_probe_overrides("Crashes"), ONE_ACTOR)
    assert result.status == 1
    assert "Actor 0 keeps dying: its process ended with status 3" in result.err


@pytest.mark.thorough
def test_env_exception_fails_run(cli):
    result = cli(
        *get_small_overrides("apex", 4000),
        *get_probe_overrides("Faulty", fault="exception"),
        ONE_ACTOR,
    )
    assert result.status == 1
    assert 'KeyError: "the env\'s own error"' in result.err


@pytest.mark.parametrize(
    "number", parametrize_values([signal.SIGINT, signal.SIGKILL], [signal.SIGKILL])
)
@pytest.mark.thorough
def test_no_actor_outlives_the_learner(number):
    process = spawn_long_run()
    wait_until(lambda: read_step_count(RUN), process)
    actors = list_descendants(process)
    assert len(actors) == 2
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
    assert_processes_exit(actors)
    _, err = process.communicate()
    assert "Traceback" not in err
    assert RUN.has_checkpoint == (number == signal.SIGINT)


def test_resume_keeps_replay_weights_and_counters(run_until_step):
    Path("reward.txt").write_text("7")
    overrides = [
        *get_small_overrides("apex", 600),
        *get_probe_overrides("ReadsFile"),
        ONE_ACTOR,
        "hydra.run.dir=run",
    ]
    run_until_step(360, rlrun.train, *overrides)
    summary = rlrun.resume("run").summary
    assert (summary["resumed_from"], summary["actor_steps"], summary["updates"]) == (
        360,
        [600],
        140,
    )
    assert [record["step"] for record in summary["inexact_resumes"]] == [360]
    sizes = read_column(RUN.path, "replay_size")
    assert sizes == sorted(sizes)
    assert sizes[-1] > 550
    assert set(read_column(RUN.path, "return")) == {21}


@pytest.mark.thorough
def test_asynchronous_learner_does_not_wait_for_actors():
    Path("conf/algo").mkdir(parents=True)
    Path("conf/algo/slow.yaml").write_text("defaults: [apex, _self_]\nupdate_every: 1000\n")
    overrides = [key for key in get_small_overrides("apex") if "update_every" not in key]
    overrides += ["algo=slow", "algo.hold_ratio=false", ONE_ACTOR]
    assert rlrun.train(*overrides, config_dir="conf").summary["updates"] >= 9


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ("algo=apex buffer=uniform", "buffer=prioritized"),
        ("algo=apex algo.handover=1e6", "algo.handover buffer.capacity"),
        ("algo=apex algo.actors=4096", "algo.actors memory"),
        ("algo=apex algo.skip_key=x", "env.num_envs=1"),
        ("algo=apex algo.actor_device=cuda:99", "algo.actor_device"),
        ("algo=apex cluster.address=local", "cluster.address port"),
        ("cluster.address=auto", "algo=apex"),
    ],
)
def test_invalid_config_is_refused(cli, overrides, words):
    assert_refused(cli(*overrides.split()), words)
