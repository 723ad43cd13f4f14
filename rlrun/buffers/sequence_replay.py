"""Replay of sequences, with stored state and burn-in (R2D2, Kapturowski et al., 2019)."""

import numpy as np
from torch import Tensor

from rlrun.buffers.replay import Batch, ReplayBuffer
from rlrun.buffers.samplers import UniformSampler
from rlrun.core.sequences import History, Sequences
from rlrun.core.specs import Array

# A sequence's priority mixes its largest and its mean absolute error.
MAX_ERROR_WEIGHT = 0.9


class SequenceReplayBuffer(ReplayBuffer):
    """Each sampled slot starts `burn_in` steps, and then `length` transitions of the batch.

    A sequence follows one env, and continues across the ends of its episodes.
    """

    def __init__(self, sampler: UniformSampler, gamma: float, length: int, burn_in: int) -> None:
        super().__init__(sampler, gamma)
        self.transitions_per_sample, self._burn_in = length, burn_in
        storage = self.storage
        steps = storage.device.create_range(burn_in + length + storage.layout.n_step - 1)
        self._offsets, self._has_predecessor = steps * storage.row_width, steps > 0
        self._max_gather_size = self._max_gather_size * length // len(steps)

    def gather_batch(self, slots: Array, weights: Array) -> Batch:
        storage, burn_in, length = self.storage, self._burn_in, self.transitions_per_sample
        device, width, to_tensor = storage.device, storage.row_width, storage.device.to_tensor
        window = (slots[:, None] + self._offsets) % storage.slot_count
        episode_start = storage.fields["done"][window - width] & self._has_predecessor
        state = to_tensor(storage.fields["state"][slots])

        def create_history(step_count: int, step_indices: Array) -> History:
            obs = self._frame_stack.gather_observations(window[:, :step_count].reshape(-1))
            starts = to_tensor(episode_start[:, :step_count])
            return History(tuple(map(to_tensor, obs)), state, starts, to_tensor(step_indices))

        trained = slice(burn_in, burn_in + length)
        trained_slots = window[:, trained].reshape(-1)
        returns = self._n_step.compute_n_step_returns(trained_slots)
        weights = (weights[:, None] + device.create_zeros((length,), np.float32)).reshape(-1)
        batch = self._assemble_batch(trained_slots, returns, weights)
        last_burn_in_steps = device.create_zeros((len(slots), 1), np.int64) + (burn_in - 1)
        first_state = create_history(burn_in, last_burn_in_steps) if burn_in else state
        sequences = Sequences(first_state, to_tensor(episode_start[:, trained]))
        # Each `next_obs` follows the last step of its return, even if that step was truncated.
        last_offsets = returns.last_slots.reshape(-1, length) - slots[:, None]
        history = create_history(len(self._offsets), last_offsets % storage.slot_count // width)
        obs: tuple[Tensor, ...] = (*batch.obs, sequences)  # type: ignore[arg-type]
        return batch._replace(obs=obs, next_obs=(*batch.next_obs, history))  # type: ignore[arg-type]

    def update_priorities(self, indices: Tensor, errors: Tensor) -> None:
        length, storage = self.transitions_per_sample, self.storage
        slots = (indices[::length] - self._burn_in * storage.row_width) % storage.slot_count
        magnitudes = errors.detach().abs().view(-1, length)
        super().update_priorities(
            slots, magnitudes.mean(1).lerp(magnitudes.amax(1), MAX_ERROR_WEIGHT)
        )
