"""The learner's side of `env.action_mask`."""

import numpy as np
import pytest
import torch

import rlrun
from rlrun.algos.q_model import QModel, mask_q_values
from rlrun.nets.context_encoder import ContextInputs
from rlrun.nets.distributions import Categorical
from tests.algos.exports import load_export
from tests.algos.feature_envs import get_env_overrides
from tests.compilation.emulated_cuda import emulate_cuda
from tests.helpers import (
    Q_ALGOS,
    assert_refused,
    assert_same_run,
    get_small_overrides,
    parametrize_values,
    read_column,
)
from tests.training.helpers import PERIODS, RUN_DIRECTORY

THOROUGH = pytest.mark.thorough
MASKS = np.eye(5, dtype=bool)


def get_overrides(algo, steps=160, env="RandomMask", **env_kwargs):
    overrides = [*get_small_overrides(algo, steps), *get_env_overrides(env, **env_kwargs)]
    return [*overrides, "env.action_mask=true"]


@pytest.mark.parametrize(
    ("algo", "overrides"),
    [
        ("dqn", "schedule.persistence=0.8 env.stack=2"),
        ("ppo", "env.kwargs.counts=[3,5,2] eval.sample=true"),
        ("pqn", "env.max_steps=3 network.recurrent=gru"),
        *(pytest.param(x, "", marks=THOROUGH) for x in (*Q_ALGOS, "ppo", "apex")),
        *(
            pytest.param(x, "network.recurrent=lstm", marks=THOROUGH)
            for x in ("dqn", "iqn", "munchausen_dqn", "btr", "a2c", "ppo_rnd")
        ),
        pytest.param("dqn", "compile=true", marks=THOROUGH),
    ],
)
def test_masked_action_is_never_taken(algo, overrides):
    """The env raises on a masked action, in training and in evaluation."""
    run = rlrun.train(*get_overrides(algo), "eval.epsilon=0.5", *overrides.split())
    assert (run.status, run.summary["updates"] > 0) == ("finished", True)


@pytest.mark.parametrize("algo", parametrize_values(["dqn", "double_dqn", "pqn"], ["dqn"]))
def test_targets_ignore_masked_actions(algo):
    steps, one_step = (3200, "algo.gae_lambda=0") if algo == "pqn" else (800, "algo.n_step=1")
    run = rlrun.train(*get_overrides(algo, steps, "MaskedTrap"), one_step, "schedule.end=0.9")
    values = rlrun.load(run.path, "final").values([0, 1], action_mask=np.ones((2, 2)))["q"]
    np.testing.assert_allclose(values, [[0.9, 0.9], [1, 2]], atol=0.1)


def test_random_actions_are_uniform_over_the_valid_ones():
    run = rlrun.train(*get_overrides("dqn", 1600), "schedule=constant", "algo.learning_starts=1590")
    # Each mask has 2 random actions of 5, and the reward is the action: 4 steps of 2 on average.
    assert np.mean(read_column(run.path, "return")) == pytest.approx(8, abs=0.45)


def test_all_false_mask_gives_finite_values():
    inputs = ContextInputs()
    inputs.action_mask = mask = torch.tensor([[False] * 3, [False, True, False]])
    outputs = torch.tensor([[1.0, 2.0, 3.0]] * 2)
    assert mask_q_values(outputs, inputs).amax(1).tolist() == [3, 2]
    distribution = Categorical([3])
    log_prob, entropy = distribution.compute_log_prob_and_entropy(
        distribution.mask_outputs(outputs, mask), torch.ones(2, 1, dtype=torch.int64)
    )
    torch.testing.assert_close(log_prob.exp(), torch.tensor([1 / 3, 1]))
    torch.testing.assert_close(entropy.exp(), torch.tensor([3.0, 1]))


def test_policy_takes_the_mask_as_an_argument_or_an_entry():
    policy = rlrun.load(rlrun.train(*get_overrides("dqn", 60), "env.stack=2").path)
    observations = np.ones((5, 2, 1))
    assert policy.act(observations, action_mask=MASKS).tolist() == [0, 1, 2, 3, 4]
    entries = {"observation": observations, "action_mask": np.stack([~MASKS, MASKS], 1)}
    actions, values = policy.best(entries)
    assert actions.tolist() == [0, 1, 2, 3, 4]
    assert np.array_equal(policy.values(entries)["q"], np.where(MASKS, values[:, None], -np.inf))
    assert policy.predict(observations[0], action_mask=[0, 0, 0, 1, 0]) == (3, None)
    for mask, message in [
        (None, "action_mask="),
        (MASKS[:4], "batch sizes differ"),
        (np.triu(MASKS, 1), "Row 0 of action_mask has no valid action"),
        (MASKS * 3, "other than 0 and 1"),
    ]:
        with pytest.raises(rlrun.InputError, match=message):
            policy.act(observations, action_mask=mask)


@THOROUGH
@pytest.mark.parametrize(("algo", "file_name"), [("dqn", "policy.onnx"), ("ppo", "policy.pt2")])
def test_export_takes_the_mask(algo, file_name):
    rlrun.export(rlrun.train(*get_overrides(algo, 60), "env.stack=2").path, file_name)
    run_export = load_export(file_name, ["observation", "action_mask"], ["action"])
    assert run_export(np.ones((5, 2, 1), np.float32), MASKS)[0].tolist() == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("algo", parametrize_values(["dqn", "ppo"], ["dqn"]))
def test_resume_after_crash_is_exact(run_until_step, algo):
    overrides = [*get_overrides(algo), *PERIODS]
    expected = rlrun.train(*overrides)
    run_until_step(130, rlrun.train, *overrides, RUN_DIRECTORY, crash=True)
    assert_same_run(expected.path, rlrun.resume("run").path)


@THOROUGH
@pytest.mark.parametrize("algo", ["dqn", "ppo"])
def test_graphs_give_the_eager_run(monkeypatch, algo):
    runs = []
    for capture_graphs in (False, True):
        emulate_cuda(monkeypatch, capture_graphs)
        runs.append(rlrun.train(*get_overrides(algo), "device=cpu").path)
    assert_same_run(*runs)


def test_model_that_ignores_masks_is_refused(cli, monkeypatch):
    monkeypatch.setattr(QModel, "supports_action_mask", False)
    assert_refused(cli(*get_overrides("dqn")), "env.action_mask QModel.supports_action_mask")
