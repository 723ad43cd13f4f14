"""An env's own vector implementation gives true transitions under every autoreset mode."""

import contextlib

import numpy as np
import pytest

import rlrun
from rlrun.config.compose import Composer
from rlrun.envs.factory import make_backend
from rlrun.envs.native_backend import NativeBackend
from rlrun.envs.vector import VectorEnv
from rlrun.rendering.frame_sink import FrameBroadcaster
from tests.helpers import (
    assert_refused,
    assert_same_run,
    get_small_overrides,
    parametrize_values,
    read_column,
)
from tests.rendering.test_rendering import FrameList

MODES = ["NextStep", "SameStep", "Disabled"]


def get_env_overrides(mode, **kwargs):
    keys = [f"env.kwargs.{key}={value}" for key, value in (kwargs | {"mode": mode}).items()]
    return ["env=gym", "env.id=tests.envs.native_envs:Countdown-v0", "env.info_keys=[total]", *keys]


@pytest.mark.unit
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("backend_name", "num_envs", "uses_torch"),
    [("auto", 3, False), ("auto", 3, True), ("auto", 1, False), ("sync", 3, True)],
)
def test_every_step_is_a_true_transition(mode, backend_name, num_envs, uses_torch):
    keys = [*get_env_overrides(mode, uses_torch=uses_torch), f"env.backend={backend_name}"]
    settings, video = Composer().compose_job(keys).config.env, FrameList()
    rng, records = np.random.default_rng(0), []
    broadcaster = FrameBroadcaster([video])
    with contextlib.closing(make_backend(settings, num_envs, 1, broadcaster)) as backend:
        assert isinstance(backend, NativeBackend) == (backend_name == "auto")
        envs = VectorEnv(backend, settings, seed=0)
        envs.reset()
        for _ in range(80):
            before, actions = envs.frames[0].copy(), rng.integers(2, size=num_envs)
            if backend.source_rows is not None:
                actions = actions[backend.source_rows]
            envs.send(actions)
            result, episodes = envs.recv()
            assert before.min() >= 1
            assert np.array_equal(result.frames[0], before - 1)
            assert np.array_equal(result.reward, actions)
            assert np.array_equal(result.terminal, before[:, 0] == 1)
            records += episodes
    assert all(episode.length == episode.columns["total"] for episode in records)
    assert {episode.length for episode in records} == {1, 2, 3, 4}
    lengths = [episode.length for episode in records if episode.env_index == 0]
    # Same-step autoreset hides an episode's last frame, which is then omitted or repeated.
    last_frames = [0] if mode != "SameStep" else [1] * (backend_name == "sync")
    expected = [x for length in lengths for x in [*range(length, 0, -1), *last_frames]]
    assert [frame.max() for frame in video[: len(expected)]] == expected


def test_reset_steps_do_not_bias_the_learned_values():
    """With gamma=0 the values are the rewards. A reset step would pay 0 for action 1."""
    keys = [*get_env_overrides("NextStep", is_blind=True), "algo.gamma=0", "algo.loss=mse"]
    run = rlrun.train(*get_small_overrides("dqn", 600), *keys, "schedule.end=0.9")
    values = rlrun.load(run.path, "final").values(np.zeros((1, 1)))["q"]
    assert values[0] == pytest.approx([0, 1], abs=0.02)
    assert read_column(run.path, "length") == read_column(run.path, "total")
    evaluation = rlrun.evaluate(run.path, model="final", trust=True)
    assert evaluation.returns == evaluation.lengths == evaluation.info_values["total"]


@pytest.mark.parametrize("mode", parametrize_values(MODES, ["NextStep"]))
def test_resume_is_exact_up_to_the_replay_limit(run_until_step, monkeypatch, mode):
    monkeypatch.setattr("rlrun.envs.native_backend.MAX_REPLAYED_STEPS", 100)
    overrides = [*get_small_overrides("ppo", 160), *get_env_overrides(mode)]
    run_until_step(100, rlrun.train, *overrides, "hydra.run.dir=run")
    run = rlrun.resume("run")
    assert run.summary["inexact_resumes"] == []
    assert_same_run(rlrun.train(*overrides).path, run.path)
    run_until_step(200, rlrun.resume, "run", "train.steps=240")
    expected = [{"step": 160, "reasons": ["the envs started new episodes"]}]
    assert rlrun.resume("run").summary["inexact_resumes"] == expected


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("env=acrobot", "vector_entry_point"),
        ("env=cartpole env.max_steps=5", "env.max_steps"),
        ("env=pong env.resize=bilinear", "env.resize=area"),
    ],
)
def test_native_is_refused_where_it_cannot_run(cli, keys, words):
    assert_refused(cli(*keys.split(), "env.backend=native"), f"env.backend=native {words}")
