"""Recurrent policies: their state in acting, in the losses, in checkpoints and in exports."""

import numpy as np
import pytest
import torch

import rlrun
from rlrun.algos.dqn import DQN
from rlrun.algos.ppo import PPO
from rlrun.buffers.samplers import PrioritizedSampler
from tests.algos.exports import load_export
from tests.algos.feature_envs import get_env_overrides
from tests.compilation.emulated_cuda import assert_tensors_and_graphs_match_arrays
from tests.helpers import (
    ON_POLICY,
    assert_refused,
    get_small_overrides,
    load_weights,
    parametrize_values,
)
from tests.training.helpers import PERIODS, assert_exact_after_crash_and_stop

THOROUGH = pytest.mark.thorough
# With these the weights and the encoder never change, so every stored state stays current.
FROZEN = ["algo.lr=1e-30", "network.normalize=false"]


def get_overrides(algo, cell="gru", steps=200, env="RandomWalk", **env_kwargs):
    overrides = [*get_small_overrides(algo, steps), *get_env_overrides(env, **env_kwargs)]
    overrides += [f"network.recurrent={cell}", "network.recurrent_size=8"]
    return [*overrides, "buffer.sequence_length=4", *["buffer.burn_in=2"] * (algo not in ON_POLICY)]


class StepRecorder(rlrun.Callback):
    """Follows each env with `compute_next_state`, from a zero state at each episode's start.

    `states` maps an observation's bytes to the state before it, final observations included.
    """

    def __init__(self):
        self.states = {}

    def on_train_start(self, trainer):
        self.agent, add_transition = trainer.agent, trainer.agent.add_transition
        self.state = torch.zeros(4, self.agent.model.state_size)

        def record_transition(transition):
            self.record_transition(transition)
            add_transition(transition)

        self.agent.add_transition = record_transition

    @torch.no_grad()
    def record_transition(self, transition):
        model, [obs], [frames] = self.agent.model, transition.obs, transition.result.frames
        next_state = model.compute_next_state(model.encoder((torch.tensor(obs), self.state)))
        self.states |= dict(zip(map(get_key, obs), self.state, strict=True))
        self.states |= dict(zip(map(get_key, frames), next_state, strict=True))
        self.state = next_state * torch.tensor(~transition.done)[:, None]

    def encode_single_steps(self, obs):
        states = torch.stack([self.states[get_key(row)] for row in obs[0].numpy()])
        return self.agent.model.encoder((obs[0], states))


def get_key(observation):
    return observation.reshape(-1, 2)[-1].tobytes()  # the newest frame of a stack


@pytest.mark.parametrize(
    ("cell", "overrides"),
    [("lstm", "algo.share_torso=false algo.rollout=7"), ("gru", "env.stack=2 algo.batch_size=10")],
)
def test_rollout_sequences_equal_stepping_each_episode_from_zero(monkeypatch, cell, overrides):
    recorder, compute_loss, row_counts = StepRecorder(), PPO.loss, []

    def check_loss(agent, obs, targets):
        evaluate = agent.model.compute_policy_and_value
        expected = evaluate(recorder.encode_single_steps(obs))
        torch.testing.assert_close(evaluate(agent.model.encoder(obs)), expected)
        torch.testing.assert_close(targets[2], expected[1])
        for rows, states in agent.rollout.final_observations:
            expected_states = [recorder.states[get_key(row)].numpy() for row in rows]
            np.testing.assert_allclose(states, expected_states, atol=1e-6)
        row_counts.append(len(obs[0]))
        return compute_loss(agent, obs, targets)

    monkeypatch.setattr(PPO, "loss", check_loss)
    arguments = [*get_overrides("ppo", cell, 120), *FROZEN, "algo.epochs=1", *overrides.split()]
    run = rlrun.train(*arguments, callbacks=[recorder])
    assert len(row_counts) == run.summary["updates"] > 0
    assert sum(row_counts) >= 96


@pytest.mark.parametrize(
    ("cell", "overrides"),
    [
        (
            "lstm",
            "algo.n_step=3 env.stack=2 buffer.capacity=40 algo.updates=2 algo.update_every=8",
        ),
        ("gru", "algo.n_step=1 buffer.burn_in=0 buffer.capacity=40 buffer=prioritized"),
    ],
)
def test_replayed_sequences_equal_stepping_each_episode_from_zero(monkeypatch, cell, overrides):
    recorder, compute_loss, discounts = StepRecorder(), DQN.loss, []

    def check_loss(agent, batch):
        is_running = batch.discount > 0  # a terminal step has no stored successor
        for obs, rows in (batch.obs, slice(None)), (batch.next_obs, is_running):
            expected = agent.online(recorder.encode_single_steps((obs[0][rows],)))
            torch.testing.assert_close(agent.online(agent.model.encoder(obs))[rows], expected)
        discounts.append(batch.discount)
        return compute_loss(agent, batch)

    monkeypatch.setattr(DQN, "loss", check_loss)
    arguments = [*get_overrides("dqn", cell, 160), *FROZEN, *overrides.split()]
    run = rlrun.train(*arguments, callbacks=[recorder])
    assert torch.stack(discounts).shape == (run.summary["updates"], 32)


def test_priority_of_a_sequence_goes_to_its_sampled_slot(monkeypatch):
    calls, compute_loss, sample_slots = [], DQN.loss, PrioritizedSampler.sample_slots

    def record_call(function):
        return lambda *args: (calls.append(function(*args)), calls[-1])[1]

    def check_priorities(sampler, slots, errors):
        (sampled_slots, _), loss = calls[-2:]
        magnitudes = loss.errors.abs().view(8, 4)
        assert slots.tolist() == sampled_slots.tolist()
        torch.testing.assert_close(errors, 0.9 * magnitudes.amax(1) + 0.1 * magnitudes.mean(1))
        calls.append("checked")

    monkeypatch.setattr(DQN, "loss", record_call(compute_loss))
    monkeypatch.setattr(PrioritizedSampler, "sample_slots", record_call(sample_slots))
    monkeypatch.setattr(PrioritizedSampler, "update_priorities", check_priorities)
    rlrun.train(*get_overrides("dqn", steps=100), "buffer=prioritized", "buffer.capacity=32")
    assert calls[-1] == "checked"


@pytest.mark.parametrize(
    "algo", parametrize_values(["ppo", "pqn", "dqn", "c51", "qr_dqn", "rainbow", "qdu"], ["ppo"])
)
def test_memory_solves_recall_in_evaluation_and_predict(algo):
    overrides = get_overrides(algo, steps=1600 if algo == "ppo" else 2400, env="Recall")
    run = rlrun.train(*overrides, "eval.episodes=40")  # more episodes than envs
    assert run.final_score == 1
    policy, env = rlrun.load(run.path, "final"), rlrun.make_env(run.path, trust=True)
    for seed in range(6):
        (observation, _), state, terminated = env.reset(seed=seed), None, False
        while not terminated:
            action, state = policy.predict(observation, state)
            observation, reward, terminated, _, _ = env.step(action)
        assert reward == 1


@pytest.mark.parametrize(
    ("algo", "cell", "overrides"),
    [
        ("ppo", "lstm", []),
        ("dqn", "gru", ["buffer=prioritized", "buffer.capacity=50", "env.stack=2"]),
        pytest.param("pqn", "gru", [], marks=THOROUGH),
        pytest.param("rainbow", "lstm", [], marks=THOROUGH),
    ],
)
def test_resume_after_crash_and_stop_is_exact(run_until_step, algo, cell, overrides):
    overrides = [*get_overrides(algo, cell, 260), *PERIODS, *overrides]
    assert_exact_after_crash_and_stop(run_until_step, overrides)


@THOROUGH
@pytest.mark.parametrize(("algo", "cell"), [("ppo", "lstm"), ("dqn", "gru"), ("rainbow", "lstm")])
def test_tensor_path_and_graphs_give_the_run_that_arrays_give(monkeypatch, caplog, algo, cell):
    overrides = [*get_overrides(algo, cell), "algo.optimizer.eps=1e-3", "device=cpu"]
    assert_tensors_and_graphs_match_arrays(monkeypatch, overrides)
    assert "failed" not in caplog.text


@THOROUGH
@pytest.mark.parametrize(("algo", "cell"), [("ppo", "lstm"), ("dqn", "gru")])
def test_compiled_run_equals_eager_run(caplog, algo, cell):
    overrides = [*get_overrides(algo, cell, 100), "algo.optimizer.eps=1e-3"]
    runs = [rlrun.train(*overrides, f"compile={flag}") for flag in (True, False)]
    torch.testing.assert_close(*(load_weights(run.path) for run in runs), atol=1e-4, rtol=1e-3)
    assert "Compiling failed" not in caplog.text


@pytest.fixture(scope="module")
def recurrent_run(tmp_path_factory):
    overrides = get_overrides("ppo", "lstm", 64, "Recall", continuous=True)
    directory = tmp_path_factory.mktemp("recurrent")
    return rlrun.train(*overrides, "algo.share_torso=false", f"hydra.run.dir={directory}")


def test_predict_takes_one_observation_or_a_batch(recurrent_run, caplog):
    policy = rlrun.load(recurrent_run.path)
    first, second = np.random.default_rng(0).uniform(-1, 1, (2, 3, 2))
    _, state = policy.predict(first)
    actions, next_state = policy.predict(second, state, episode_start=[False, True, False])
    single_action, single_state = policy.predict(second[0], policy.predict(first[0], None)[1])
    np.testing.assert_allclose(single_action, actions[0], atol=1e-6)
    np.testing.assert_allclose(single_state, next_state[0], atol=1e-6)
    assert (policy.act(second) == actions).ravel().tolist() == [False, True, False]
    assert "Use predict" in caplog.text
    assert (policy.values(second, state)["v"] != policy.values(second)["v"]).all()
    with pytest.raises(rlrun.InputError, match=r"state has shape \[3, 32\]"):
        policy.predict(second[0], state)


def test_predict_of_a_feedforward_policy_has_no_state():
    run = rlrun.train(*get_small_overrides("dqn", 40), *get_env_overrides("RandomWalk"))
    policy, observations = rlrun.load(run.path), np.array([[1, -1], [-1, 1]])
    actions, state = policy.predict(observations)
    assert (actions.tolist(), state) == (policy.act(observations).tolist(), None)
    assert policy.predict(observations[1], None) == (actions[1], None)


@THOROUGH
@pytest.mark.parametrize("file_name", ["policy.pt2", "policy.onnx"])
@pytest.mark.parametrize(("algo", "cell"), [("ppo", "lstm"), ("dqn", "gru")])
def test_export_takes_and_returns_the_state(file_name, algo, cell):
    run = rlrun.train(*get_overrides(algo, cell, 64))
    rlrun.export(run.path, file_name)
    policy, expected_state = rlrun.load(run.path), None
    run_export = load_export(file_name, ["observation", "state"], ["action", "next_state"])
    state = np.zeros((5, policy.model.state_size), np.float32)
    for observations in np.random.default_rng(0).uniform(-1, 1, (3, 5, 2)).astype(np.float32):
        expected_action, expected_state = policy.predict(observations, expected_state)
        action, state = run_export(observations, state)
        assert action.tolist() == expected_action.tolist()
        np.testing.assert_allclose(state, expected_state, atol=1e-5)


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ("algo=sac env=pendulum", "algo=sac network.recurrent=gru env.stack"),
        ("algo=apex", "algo=apex network.recurrent=gru"),
        ("algo.batch_size=50 buffer.sequence_length=4", "algo.batch_size=50 sequence_length=4"),
    ],
)
def test_unsupported_settings_are_refused(cli, overrides, words):
    assert_refused(cli("network.recurrent=gru", *overrides.split()), words)
