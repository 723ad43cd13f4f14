"""Which slots of the replay storage a batch is made of."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from torch import Tensor

from rlrun.buffers.gaps import Gap, RowRange, create_gaps
from rlrun.buffers.storage import ReplayStorage
from rlrun.buffers.sum_tree import SumTree
from rlrun.core.schedules import TrainingProgress, evaluate_schedule
from rlrun.core.settings import BufferSettings
from rlrun.core.specs import Array
from rlrun.core.state import State, Stateful
from rlrun.utils.devices import DeviceScalar

MIN_ERROR = 1e-6  # gives every transition a nonzero probability


class UniformSampler(Stateful):
    saved: ClassVar[tuple[str, ...]] = ("rng", "lost_rows")
    is_prioritized = False

    def __init__(self, storage: ReplayStorage, rng: np.random.Generator) -> None:
        self.storage, self.device, self.rng = storage, storage.device, rng
        self._device_rng = self.device.wrap_generator(rng)
        self._size = DeviceScalar(self.device, 0)
        self._lookahead, self._max_rows = storage.layout.lookahead, storage.layout.sampled_row_count
        self.lost_rows: list[RowRange] = []
        self._gaps: list[Gap] = []

    def __len__(self) -> int:
        """The number of transitions that can be sampled."""
        complete_rows = max(self.storage.row_count - self._lookahead, 0)
        size = min(complete_rows, self._max_rows) * self.storage.row_width
        if self._gaps:
            return size - sum(gap.count_overlap(*self._get_window()) for gap in self._gaps)
        return size

    def prepare_sampling(self) -> None:
        """Publish the host's values that `sample_slots` reads, since it may be captured."""
        self._size.set_value(len(self))
        for gap in self._gaps:
            gap.overlap.set_value(gap.count_overlap(*self._get_window()))

    def exclude_rows(self, ranges: Sequence[RowRange]) -> None:
        """Never sample a transition that reads these rows. Call it before anything is captured."""
        self.lost_rows = [*self.lost_rows, *ranges]
        self._gaps = create_gaps(self.lost_rows, self.storage.layout, self.device)

    def load_state_dict(self, state: State) -> None:
        super().load_state_dict(state)
        self._gaps = create_gaps(self.lost_rows, self.storage.layout, self.device)

    def sample_slots(self, count: int) -> tuple[Array, Array]:
        """Return slots and their importance weights."""
        return self._sample_uniformly(count), self.device.create_zeros((count,), np.float32) + 1

    def register_row(self) -> None:
        """Called when a row has been written and is not yet committed."""

    def update_priorities(self, slots: Tensor, errors: Tensor) -> None:
        """Called with each batch's indices and errors."""

    def _sample_uniformly(self, count: int) -> Array:
        storage = self.storage
        end = (storage.device_row_count.value - self._lookahead) * storage.row_width
        slots = self._device_rng.integers(end - self._size.value, end, count)
        for gap in self._gaps:
            slots = slots - (slots < gap.stop) * gap.overlap.value
        return slots % storage.slot_count

    def _get_window(self) -> tuple[int, int]:
        """The sampled slots, before the ring's modulo and with any gaps."""
        stop_row, width = self.storage.row_count - self._lookahead, self.storage.row_width
        return max(stop_row - self._max_rows, 0) * width, stop_row * width


class PrioritizedSampler(UniformSampler):
    """Proportional prioritization (Schaul et al., 2016)."""

    saved: ClassVar[tuple[str, ...]] = ("priorities", "max_priority")
    is_prioritized = True

    def __init__(
        self,
        storage: ReplayStorage,
        rng: np.random.Generator,
        settings: BufferSettings,
        progress: TrainingProgress,
    ) -> None:
        super().__init__(storage, rng)
        self._settings, self._progress = settings, progress
        self._beta = DeviceScalar(self.device, 0.0)
        self.priorities = SumTree(storage.slot_count, self.device)  # already raised to alpha
        self.max_priority = self.device.upload_array(np.array(1.0))
        # Relative to a new row: the row that it evicts, and the row that it completes.
        width, complete = storage.row_width, -self._lookahead
        rows = np.repeat([complete - self._max_rows, complete], width)
        self._changed_offsets = self.device.upload_array(rows * width + np.tile(range(width), 2))
        self._is_completed = self.device.upload_array(rows == complete)

    def prepare_sampling(self) -> None:
        super().prepare_sampling()
        self._beta.set_value(evaluate_schedule(self._settings.beta, self._progress))

    def sample_slots(self, count: int) -> tuple[Array, Array]:
        xp, rng, mix = self.device.xp, self._device_rng, self._settings.uniform_mix
        strata = self.device.create_range(count) + rng.random(count)
        slots = self.priorities.find_indices(strata / count)
        if mix:
            slots = xp.where(rng.random(count) < mix, self._sample_uniformly(count), slots)
        probability = (1 - mix) * self.priorities.weights[slots] / self.priorities.compute_total()
        if mix:
            probability = probability + mix / self._size.value
        weights = probability**-self._beta.value
        return slots, xp.asarray(weights / weights.max(), dtype=xp.float32)

    def register_row(self) -> None:
        storage = self.storage
        slots = storage.device_row_count.value * storage.row_width + self._changed_offsets
        priorities = self.max_priority * (self._is_completed & (slots >= 0))
        for gap in self._gaps:
            priorities = priorities * ~gap.contains_slots(slots)
        self.priorities.set_weights(slots % storage.slot_count, priorities)

    def exclude_rows(self, ranges: Sequence[RowRange]) -> None:
        super().exclude_rows(ranges)
        storage, width = self.storage, self.storage.row_width
        for gap in self._gaps:
            start_row = max(gap.start // width, storage.oldest_row)
            slots = storage.get_slots(start_row, min(gap.stop // width, storage.row_count))
            self.priorities.set_weights(slots, self.device.create_zeros((len(slots),), np.float32))

    def update_priorities(self, slots: Tensor, errors: Tensor) -> None:
        self.set_priorities(self.device.to_array(slots), self.device.to_array(errors))

    def set_priorities(self, slots: Array, errors: Array) -> None:
        xp = self.device.xp
        # The agent reports divergence; until then it must not break sampling.
        magnitudes = abs(errors)
        is_usable = (magnitudes > MIN_ERROR) & (magnitudes < np.inf)
        priorities = xp.where(is_usable, magnitudes, MIN_ERROR) ** self._settings.alpha
        self.priorities.set_weights(slots, priorities)
        self.max_priority[...] = xp.maximum(self.max_priority, priorities.max())
