"""A rollout for a recurrent network, whose minibatches are made of sequences."""

import math

import numpy as np
from torch import Tensor

from rlrun.buffers.recurrent_state import RecurrentState
from rlrun.buffers.rollout import RolloutBuffer
from rlrun.core.sequences import Sequences
from rlrun.core.specs import Obs, Spaces
from rlrun.core.transition import Transition
from rlrun.utils.devices import Device


class SequenceRolloutBuffer(RolloutBuffer):
    """`obs` and the final observations end with the state that each step started from.

    Each env's steps are split into the fewest sequences of one length up to `max_length`. If that
    length does not divide the rollout's, the last two sequences overlap.
    """

    def __init__(
        self, spaces: Spaces, length: int, max_length: int, state: RecurrentState, device: Device
    ) -> None:
        num_envs, state_size = state.current.shape
        super().__init__(spaces, length, num_envs, device)
        self._state = state
        self.obs = (*self.obs, device.create_zeros((length * num_envs, state_size), np.float32))
        size = math.ceil(length / math.ceil(length / max_length))
        steps = np.arange(0, length, size).clip(max=length - size)[:, None] + np.arange(size)
        slots = steps[:, None] * num_envs + np.arange(num_envs)[:, None]
        self.sequence_slots = device.to_tensor(slots.reshape(-1, size))  # [sequences, steps]

    def write_step(self, transition: Transition) -> None:
        super().write_step(transition._replace(obs=(*transition.obs, self._state.current)))

    def gather_sequences(self, obs: tuple[Tensor, ...], slots: Tensor) -> Obs:
        """The observations of some rows of `sequence_slots`, given `obs` as tensors."""
        *leaves, states = obs
        previous_slots = slots - self.shape[1]
        episode_start = self._device.to_tensor(self.done)[previous_slots] & (previous_slots >= 0)
        sequences = Sequences(states[slots[:, 0]], episode_start)
        return (*(leaf.index_select(0, slots.flatten()) for leaf in leaves), sequences)

    def _store_final_observations(self, env_indices: np.ndarray, final_obs: Obs) -> None:
        state = self._state.next[self._device.upload_array(env_indices)]
        super()._store_final_observations(env_indices, (*final_obs, state))
