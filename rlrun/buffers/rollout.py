"""The steps that an on-policy algorithm collects between two rounds of updates."""

from typing import Any

import numpy as np

from rlrun.core.specs import Array, Obs, Spaces, select_rows
from rlrun.core.state import State, Stateful
from rlrun.core.transition import Transition
from rlrun.utils.devices import Device, DeviceScalar, get_namespace, to_numpy


class RolloutBuffer(Stateful):
    """Flat arrays with a slot for each step of each env. Episodes continue across rollouts."""

    saved = (
        "step_count", "obs", "action", "reward", "terminal", "done",
        "final_slots", "final_observations",
    )  # fmt: skip

    def __init__(self, spaces: Spaces, length: int, num_envs: int, device: Device) -> None:
        self.shape, self._device = (length, num_envs), device
        size, actions = length * num_envs, spaces.actions
        self.step_count = 0  # vector steps
        self.obs = tuple(device.create_zeros((size, *x.shape), x.dtype) for x in spaces.leaves)
        action_dtype = np.float32 if actions.has_continuous else np.int64
        self.action = device.create_zeros((size, actions.size), action_dtype)
        self.reward = device.create_zeros((size,), np.float32)
        self.terminal = device.create_zeros((size,), bool)
        self.done = device.create_zeros((size,), bool)
        # The successors that are needed for bootstrapping and are not the next step's `obs`.
        self.final_slots: list[int] = []
        self.final_observations: list[list[Array]] = []  # in blocks of one vector step
        self._is_stacked = spaces.leaves[0].stack_axis
        self._next_slot, self._env_indices = DeviceScalar(device, 0), device.create_range(num_envs)

    @property
    def is_full(self) -> bool:
        return self.step_count == self.shape[0]

    def write_step(self, transition: Transition) -> None:
        """The part of appending a step that can be captured. `commit_step` must follow."""
        slots = self._device.select_range(self._next_slot.value, self._env_indices)
        for stored, new in zip(self.obs, transition.obs, strict=True):
            stored[slots] = new
        self.action[slots] = transition.action.reshape(self.shape[1], -1)
        self.reward[slots] = transition.reward
        self.terminal[slots] = transition.terminal
        self.done[slots] = transition.done

    def commit_step(self, transition: Transition) -> None:
        self._set_step_count(self.step_count + 1)
        result, upload = transition.result, self._device.upload_array
        if not (self.is_full or np.count_nonzero(result.done)):
            return
        if len(env_indices := np.flatnonzero((result.done | self.is_full) & ~result.terminal)):
            final_obs = tuple(map(upload, select_rows(result.frames, env_indices)))
            if self._is_stacked:
                stacks = select_rows(transition.obs, upload(env_indices))
                final_obs = tuple(
                    self._device.xp.concatenate([stack[:, 1:], frame[:, None]], axis=1)
                    for stack, frame in zip(stacks, final_obs, strict=True)
                )
            self._store_final_observations(env_indices, final_obs)

    def truncate_episodes(self, final_obs: Obs) -> None:
        """Mark the newest step as the last of every running episode."""
        if self.step_count:
            newest = self.done.reshape(self.shape)[self.step_count - 1]
            env_indices = np.flatnonzero(~to_numpy(newest))
            rows = select_rows(final_obs, self._device.upload_array(env_indices))
            self._store_final_observations(env_indices, rows)
            newest[:] = True

    def concatenate_final_observations(self) -> Obs:
        blocks = zip(*self.final_observations, strict=True)
        return tuple(self._device.xp.concatenate(arrays) for arrays in blocks)

    def compute_next_values(self, values: Array, final_values: Array | None) -> Array:
        """Each step's bootstrap value, given those of `obs` and of the final observations."""
        xp = self._device.xp
        next_values = xp.roll(values, -self.shape[1])
        if final_values is not None:
            next_values[self._device.upload_array(np.array(self.final_slots))] = final_values
        return xp.where(self.terminal, 0, next_values)

    def clear(self) -> None:
        self._set_step_count(0)
        self.final_slots, self.final_observations = [], []

    def load_state_dict(self, state: State) -> None:
        super().load_state_dict(state)
        self._set_step_count(self.step_count)
        self.final_observations = [
            [self._device.upload_array(to_numpy(array)) for array in block]
            for block in self.final_observations
        ]

    def _set_step_count(self, step_count: int) -> None:
        self.step_count = step_count
        self._next_slot.set_value(step_count * self.shape[1])

    def _store_final_observations(self, env_indices: np.ndarray, final_obs: Obs) -> None:
        self.final_slots += ((self.step_count - 1) * self.shape[1] + env_indices).tolist()
        self.final_observations.append(list(final_obs))


def compute_lambda_returns(
    reward: Array, next_value: Array, is_last: Array, gamma: float, gae_lambda: float
) -> Array:
    """TD(lambda) targets for `[T, N]` steps. Minus the values, they are GAE's advantages.

    `next_value` is 0 after a terminal step. `is_last` marks the last step of each return.
    """
    xp: Any = get_namespace(reward)
    trace_decay = xp.asarray(~is_last, dtype=xp.float64) * (gamma * gae_lambda)
    trace_decay[-1] = 0
    returns = reward + (gamma - trace_decay) * next_value
    for step in reversed(range(len(returns) - 1)):
        returns[step] += trace_decay[step] * returns[step + 1]
    return xp.asarray(returns, dtype=xp.float32)
