"""Tuple, Dict and integer Box actions, from training to export."""

import math

import numpy as np
import pytest
import torch
from gymnasium import spaces
from gymnasium.vector.utils import batch_space, iterate

import rlrun
from rlrun.core.trees import iterate_leaves
from rlrun.nets.distributions import Categorical, Gaussian
from rlrun.nets.mixed_distribution import MixedDistribution
from tests.compilation.emulated_cuda import assert_tensors_and_graphs_match_arrays
from tests.helpers import (
    assert_refused,
    assert_same_run,
    get_small_overrides,
    parametrize_values,
)
from tests.probes import Probe, register_env

THROTTLE = spaces.Box(2, 4, (1,), np.float32)
# Each action space, and the best action in it.
FORMS = {
    "mixed": (
        spaces.Dict(
            a=THROTTLE, b=spaces.Tuple([spaces.Discrete(3, start=-1), spaces.MultiBinary(2)])
        ),
        {"a": [3.5], "b": (-1, [0, 1])},
    ),
    "discrete": (spaces.Tuple([spaces.Discrete(2), spaces.MultiDiscrete([3, 2])]), (1, [2, 0])),
    "continuous": (
        spaces.Dict(a=THROTTLE, b=spaces.Box(-1, 1, (1,), np.float64)),
        {"a": [2.5], "b": [0.5]},
    ),
    "integer_box": (spaces.Box(-2, 1, (2, 1), np.int32), [[-2], [1]]),
    "wide_box": (spaces.Box(0, 2**20, (1,), np.int32), None),
}
OBSERVATIONS = np.ones((3, 1), np.float32)


def flatten_action(action):
    return np.concatenate([np.ravel(leaf) for _, leaf in iterate_leaves(action)])


@register_env
class CompositeTarget(Probe):
    """The reward falls with the distance from the best action. `Probe` checks each action."""

    def __init__(self, form):
        self.action_space, self.best_action = FORMS[form]

    def compute_step(self, action):
        return -np.abs(flatten_action(action) - flatten_action(self.best_action)).sum(), True, False


@register_env
class MaskedCompositeTarget(CompositeTarget):
    """For the mixed form. The best value of its Discrete is masked."""

    def get_info(self):
        return {"action_mask": {"a": None, "b": ([0, 1, 1], [1, 1, 1, 1])}}

    def compute_step(self, action):
        assert action["b"][0] != -1
        return super().compute_step(action)


def get_overrides(form, algo="ppo", steps=1000, name="CompositeTarget"):
    return [
        *get_small_overrides(algo, steps),
        f"env.id={__name__}:{name}",
        f"env.kwargs.form={form}",
    ]


@pytest.fixture(scope="module")
def mixed_run(tmp_path_factory):
    keys = [*get_overrides("mixed", steps=1000), "algo.epochs=2", "algo.log_sigma=-1"]
    return rlrun.train(*keys, f"hydra.run.dir={tmp_path_factory.mktemp('run')}")


def assert_best_actions(run, form):
    space, best_action = FORMS[form]
    policy = rlrun.load(run.path)
    actions = iterate(batch_space(space, 3), policy.act(OBSERVATIONS))
    for action in *actions, policy.predict(OBSERVATIONS[0])[0]:
        np.testing.assert_allclose(flatten_action(action), flatten_action(best_action), atol=0.15)
    assert space.contains(action)
    assert run.final_score > -0.2


def test_ppo_finds_the_best_mixed_action(mixed_run):
    assert_best_actions(mixed_run, "mixed")


@pytest.mark.parametrize("form", parametrize_values(["discrete", "integer_box"], ["integer_box"]))
def test_ppo_finds_the_best_discrete_action(form):
    assert_best_actions(rlrun.train(*get_overrides(form, steps=400)), form)


@pytest.mark.thorough
@pytest.mark.parametrize("algo", ["ppo", "sac"])
def test_a_dict_of_boxes_is_continuous(algo):
    assert_best_actions(rlrun.train(*get_overrides("continuous", algo, 2400)), "continuous")


def test_a_mask_applies_to_the_discrete_parts():
    keys = get_overrides("mixed", steps=128, name="MaskedCompositeTarget")
    run = rlrun.train(*keys, "env.action_mask=true", "eval.sample=true")
    action = rlrun.load(run.path).act(OBSERVATIONS[:1], action_mask=[[0, 0, 1, 1, 0, 1, 0]])
    assert flatten_action(action["b"]).tolist() == [1, 0, 0]


def test_a_mixed_run_resumes_exactly(run_until_step):
    keys = [*get_overrides("mixed", steps=160), "algo.noise_correlation=0.5"]
    keys += ["train.checkpoint_every=52"]
    whole = rlrun.train(*keys)
    run_until_step(120, rlrun.train, *keys, "hydra.run.dir=cut", crash=True)
    assert_same_run(whole.path, rlrun.resume("cut").path)


@pytest.mark.thorough
def test_captured_graphs_give_the_run_that_arrays_give(monkeypatch):
    keys = [*get_overrides("mixed", steps=96), "algo.noise_correlation=0.5", "device=cpu"]
    assert_tensors_and_graphs_match_arrays(monkeypatch, keys)


@pytest.mark.thorough
def test_exports_give_the_arrays_of_act(mixed_run):
    import onnxruntime

    expected = [leaf for _, leaf in iterate_leaves(rlrun.load(mixed_run.path).act(OBSERVATIONS))]
    rlrun.export(mixed_run.path, "policy.pt2")
    rlrun.export(mixed_run.path, "policy.onnx")
    action = torch.export.load("policy.pt2").module()(torch.from_numpy(OBSERVATIONS))
    session = onnxruntime.InferenceSession("policy.onnx")
    for arrays in (
        [action["a"].numpy(), *(x.numpy() for x in action["b"])],
        session.run(["action.a", "action.b.0", "action.b.1"], {"observation": OBSERVATIONS}),
    ):
        for array, expected_array in zip(arrays, expected, strict=True):
            np.testing.assert_allclose(array, expected_array, atol=1e-5, strict=True)


@pytest.mark.unit
def test_the_log_probability_is_the_sum_over_the_parts():
    distribution = MixedDistribution(Categorical([2]), Gaussian(torch.ones(1), 0.0, False))
    outputs, action = torch.tensor([[0.0, math.log(3), 0.5]]), torch.tensor([[1.0, 1.5]])
    log_prob, _ = distribution.compute_log_prob_and_entropy(outputs, action)
    assert log_prob.item() == pytest.approx(math.log(0.75) - 0.5 - 0.5 * math.log(2 * math.pi))


@pytest.mark.parametrize(
    ("form", "algo", "words"), [("mixed", "dqn", "mixed algo=ppo"), ("wide_box", "ppo", "65536")]
)
def test_unsupported_actions_are_refused(cli, form, algo, words):
    assert_refused(cli(*get_overrides(form, algo)), words)
