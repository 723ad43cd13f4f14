"""From sampled slots to a batch's fields: n-step returns and frame stacks."""

from typing import NamedTuple

import numpy as np

from rlrun.buffers.storage import ReplayStorage
from rlrun.core.specs import Array, Obs


class NStepTransition(NamedTuple):
    last_slots: Array
    reward: Array
    discount: Array


class NStepTransform:
    def __init__(self, storage: ReplayStorage, gamma: float) -> None:
        self._storage, self._n_step = storage, storage.layout.n_step
        discounts = (gamma ** np.arange(self._n_step + 1)).astype(np.float32)
        self._discounts = storage.device.upload_array(discounts)
        self._offsets = storage.row_width * storage.device.create_range(self._n_step)

    def compute_n_step_returns(self, slots: Array) -> NStepTransition:
        """Follow each slot for n steps, or to the end of its episode or return."""
        storage, fields = self._storage, self._storage.fields
        if self._n_step == 1:
            discount = self._discounts[1] * ~fields["terminal"][slots]
            return NStepTransition(slots, fields["reward"][slots], discount)
        window = (slots[:, None] + self._offsets) % storage.slot_count
        is_last = fields["terminal"][window] | fields["done"][window]
        is_included = is_last.cumsum(1) == is_last  # no earlier step is the last
        length = is_included.sum(1)
        reward = storage.device.sum_products(
            "bn,bn...->b...", is_included * self._discounts[:-1], fields["reward"][window]
        )
        last_slots = (slots + (length - 1) * storage.row_width) % storage.slot_count
        discount = self._discounts[length] * ~fields["terminal"][last_slots]
        return NStepTransition(last_slots, reward, discount)


class FrameStackTransform:
    def __init__(self, storage: ReplayStorage) -> None:
        self._storage, self._device, layout = storage, storage.device, storage.layout
        self._is_stacked = layout.spaces.leaves[0].stack_axis
        self._steps_back = layout.stack - 1 - self._device.create_range(layout.stack)

    def gather_observations(self, slots: Array, steps_ahead: int = 0) -> Obs:
        """The observations at `slots`, or `steps_ahead` (0 or 1) later in their episodes."""
        storage, xp = self._storage, self._device.xp
        indices = (slots + storage.row_width) % storage.slot_count if steps_ahead else slots
        if self._is_stacked:
            age = storage.fields["age"][slots][:, None] + steps_ahead
            offsets = xp.minimum(self._steps_back, age) * storage.row_width
            indices = (indices[:, None] - offsets) % storage.slot_count
            if storage.layout.padding == "zeros":
                indices = xp.where(self._steps_back > age, storage.slot_count, indices)
        return tuple(self._device.take_rows(frames, indices) for frames in storage.frames)

    def gather_next_observations(self, slots: Array) -> Obs:
        storage, xp = self._storage, self._device.xp
        next_obs = self.gather_observations(slots, steps_ahead=1)
        is_truncated = storage.fields["done"][slots] & ~storage.fields["terminal"][slots]
        if self._device.may_have_true(is_truncated):
            indices = storage.final_frame_index[slots]
            for array, final_frames in zip(next_obs, storage.final_frames, strict=True):
                newest = array[:, -1] if self._is_stacked else array
                mask = is_truncated.reshape(-1, *[1] * (newest.ndim - 1))
                newest[:] = xp.where(mask, self._device.take_rows(final_frames, indices), newest)
        return next_obs
