"""The rollout buffer on NumPy arrays and on tensors, against a plain computation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rlrun.buffers.rollout import RolloutBuffer, compute_lambda_returns
from rlrun.utils.devices import to_numpy
from tests.buffers.test_replay import on_each_device
from tests.buffers.transitions import create_spaces, generate_transitions

pytestmark = pytest.mark.unit

GAMMA, GAE_LAMBDA = 0.9, 0.8


def compute_value(obs):
    return (obs.reshape(len(obs), -1) ** 2).cumsum(1).sum(1)  # depends on the order of frames


@on_each_device
@given(
    st.integers(1, 20), st.integers(1, 3), st.integers(1, 3), st.sampled_from(["zeros", "repeat"])
)
def test_returns_bootstrap_from_true_successors(device, length, num_envs, stack, padding):
    spaces, steps = create_spaces(stack), []
    rollout = RolloutBuffer(spaces, length, num_envs, device)
    for transition, step in generate_transitions(device, spaces, num_envs, padding, length):
        rollout.write_step(transition)
        rollout.commit_step(transition)
        steps.append(step)
    assert rollout.is_full
    assert np.array_equal(rollout.obs[0], np.concatenate([step.obs for step in steps]))

    final_values = None
    if rollout.final_slots:
        final_values = compute_value(*rollout.concatenate_final_observations())
    next_values = rollout.compute_next_values(compute_value(*rollout.obs), final_values)
    arrays = (rollout.reward, next_values, rollout.done | rollout.terminal)
    returns = compute_lambda_returns(*(x.reshape(rollout.shape) for x in arrays), GAMMA, GAE_LAMBDA)

    expected = np.array([compute_value(step.obs) for step in steps], np.float64)
    for start, env in np.ndindex(length, num_envs):
        for offset, step in enumerate(steps[start:]):
            bootstrap = GAMMA * compute_value(step.next_obs)[env] * ~step.terminal[env]
            error = step.reward[env] + bootstrap - compute_value(step.obs)[env]
            expected[start, env] += (GAMMA * GAE_LAMBDA) ** offset * error
            if step.done[env] or step.terminal[env]:
                break
    assert to_numpy(returns) == pytest.approx(expected, abs=1e-4)
