"""A stopped or killed run, resumed, is the same run."""

import resource
import shutil
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import rlrun
from rlrun.storage.run_directory import Run
from tests.helpers import (
    ALGOS,
    OFF_POLICY,
    assert_same_run,
    get_probe_overrides,
    get_small_overrides,
    have_equal_weights,
    parametrize_pairs,
    read_column,
    spawn_rlrun,
)
from tests.training.helpers import (
    RUN_DIRECTORY,
    assert_exact_after_crash_and_stop,
    get_resume_overrides,
)

ATARI = ["env.sticky=0.25", "env.frame_size=42", "env.num_envs=2", "env.max_steps=40"]
ATARI += ["eval.episodes=1", "eval.max_steps=5"]
PRIORITIZED = ["buffer=prioritized", "buffer.capacity=50", "env.stack=3", "env.max_steps=9"]
GOALS = ["env.id=tests.buffers.test_hindsight:TerminatingGoalCounter", "buffer.capacity=50"]
MIXED_ACTIONS = [
    "env.id=tests.algos.test_composite_actions:MaskedCompositeTarget",
    "env.kwargs.form=mixed",
]
THOROUGH = pytest.mark.thorough


@pytest.mark.parametrize(
    ("algo", "env", "extra_overrides"),
    [
        *((algo, None, []) for algo in ALGOS),
        ("dqn", None, PRIORITIZED),
        pytest.param(
            "dqn", None, ["algo.optimizer.name=rmsprop", "schedule=ladder"], marks=THOROUGH
        ),
        ("double_dqn", None, ["algo.dueling=true", "schedule.persistence=0.8"]),
        pytest.param("dqn", "env=lunar_lander", [], marks=THOROUGH),
        ("ppo", "env=hopper", ["algo.noise_correlation=0.5"]),
        pytest.param("sac", "env=hopper", ["network.normalize=true"], marks=THOROUGH),
        ("dqn", "env=gym", ["env.id=tests.probes:Noise", "env.max_steps=2"]),
        pytest.param("dqn", "env=gym", [*GOALS, "buffer=her", "algo.n_step=2"], marks=THOROUGH),
        pytest.param("ppo", "env=gym", [*MIXED_ACTIONS, "env.action_mask=true"], marks=THOROUGH),
        pytest.param("rainbow", "env=breakout", [*ATARI, "env.life_loss=true"], marks=THOROUGH),
        pytest.param("ppo", "env=pong", ATARI, marks=THOROUGH),
        pytest.param("dqn", "env=pong", [*ATARI, "env.frame_skip=[2,4]"], marks=THOROUGH),
    ],
)
def test_resume_after_crash_and_stop_is_exact(run_until_step, algo, env, extra_overrides):
    overrides = [*get_resume_overrides(algo, env), *extra_overrides]
    assert_exact_after_crash_and_stop(run_until_step, overrides)


@THOROUGH
def test_envs_seeded_at_different_steps_are_restored(run_until_step, monkeypatch):
    monkeypatch.setattr("rlrun.envs.atari.AtariBackend.reseed_interval", 100)
    overrides = [*get_small_overrides("dqn", 1400), "env=breakout", *ATARI, "env.max_steps=null"]
    overrides += ["algo.learning_starts=1300", "schedule=constant", "schedule.start=1"]
    run_until_step(1000, rlrun.train, *overrides, RUN_DIRECTORY)
    assert_same_run(rlrun.train(*overrides).path, rlrun.resume("run").path)


def test_tensorboard_shows_one_curve(run_until_step):
    run_until_step(130, rlrun.train, *get_resume_overrides("dqn"), RUN_DIRECTORY, crash=True)
    run = rlrun.resume("run")
    events = EventAccumulator(str(run.path / "tensorboard")).Reload()
    for tag, name in [
        ("episode/return", "episodes.csv"),
        ("eval/mean", "evaluations.csv"),
        ("time/updates", "progress.csv"),
    ]:
        steps = [event.step for event in events.Scalars(tag)]
        assert steps == sorted(set(steps)) == read_column(run.path, "step", name)


@pytest.mark.parametrize(("algo", "num_envs"), parametrize_pairs(OFF_POLICY, [1, 3, 4], ["dqn"]))
def test_counts_do_not_depend_on_envs_or_resumes(run_until_step, algo, num_envs):
    overrides = [*get_resume_overrides(algo, steps=240), f"env.num_envs={num_envs}"]
    overrides += ["algo.update_every=7", "algo.updates=2", "algo.target_every=11"]
    run_until_step(50, rlrun.train, *overrides, RUN_DIRECTORY)
    run_until_step(131, rlrun.resume, "run")
    summary = rlrun.resume("run").summary
    assert (summary["updates"], summary["target_copies"]) == (56, 5)  # 2 * (200 // 7)


def test_run_killed_before_first_checkpoint_restarts(run_until_step, get_reference_run, cli):
    run_until_step(60, rlrun.train, *get_resume_overrides("dqn"), RUN_DIRECTORY, crash=True)
    result = cli("resume", "run")
    assert "starting again from its seed" in result.err
    assert_same_run(get_reference_run().path, Path("run"))


@pytest.mark.parametrize("algo", ["dqn", "ppo"])
def test_nondeterministic_env_is_truncated_and_recorded(run_until_step, cli, algo):
    overrides = [*get_small_overrides(algo), *get_probe_overrides("Unrepeatable")]
    run_until_step(100, rlrun.train, *overrides, "eval.max_steps=5", RUN_DIRECTORY)
    result = cli("resume", "run")
    assert result.status == 0
    assert "did not repeat itself" in result.err
    assert "--trust" in result.out
    expected = [{"step": 100, "reasons": ["the envs started new episodes"]}]
    assert Run(Path("run")).summary["inexact_resumes"] == expected


def test_full_disk_is_reported_and_loses_nothing(copy_reference_run, get_reference_run, cli):
    run, limits = copy_reference_run(stop_step=250), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (15_000, limits[1]))
    try:
        result = cli("resume", run.path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert result.status == 1
    assert "Cannot write run/checkpoints/" in result.err
    assert "Traceback" not in result.err
    assert_same_run(get_reference_run().path, rlrun.resume(run.path).path)


@THOROUGH
def test_env_module_in_launch_directory_opens_relative_file():
    Path("reward.txt").write_text("7")
    Path("mine.py").write_text("import tests.probes\n")
    overrides = [*get_small_overrides("dqn", 40), "env=gym", "env.id=mine:ReadsFile"]
    for arguments in ([*overrides, RUN_DIRECTORY], ["resume", "run", "train.steps=80"]):
        assert "Final score 21.00" in spawn_rlrun(*arguments).communicate()[0]


def test_moved_run_resumes_without_its_initial_model(get_reference_run, run_until_step):
    source = get_reference_run()
    shutil.copy(source.get_model_path("final"), "initial.pt")
    overrides = [*get_resume_overrides("dqn"), "train.init_from=initial.pt"]
    expected = rlrun.train(*overrides)
    assert not have_equal_weights(expected.path, source.path)
    run_until_step(100, rlrun.train, *overrides, RUN_DIRECTORY)
    Path("initial.pt").unlink()
    shutil.move("run", "moved")
    assert_same_run(expected.path, rlrun.resume("moved").path)
