"""The episode that each slot of a replay storage on the host belongs to."""

from collections.abc import Sequence

import numpy as np

from rlrun.buffers.gaps import RowRange
from rlrun.buffers.storage import ReplayStorage

RUNNING = np.iinfo(np.int64).max


class EpisodeIndex:
    """It is derived from the stored `done` flags, so a checkpoint need not hold it.

    Rows are counted from the first one ever written. The newest row, which can still change and
    has no successor, is left out.
    """

    def __init__(self, storage: ReplayStorage) -> None:
        self._storage, self._row_count = storage, 0
        self._shape = (storage.layout.ring_row_count, storage.row_width)
        self._first_rows, self._last_rows = np.zeros((2, *self._shape), np.int64)
        self._running_first_rows = np.zeros(storage.row_width, np.int64)

    def index_new_rows(self, lost_rows: Sequence[RowRange]) -> None:
        storage, ring_size = self._storage, self._shape[0]
        rows = np.arange(max(self._row_count, storage.oldest_row), storage.row_count - 1)
        self._row_count = storage.row_count - 1
        self._last_rows[rows % ring_size] = RUNNING
        is_last = storage.fields["done"].reshape(self._shape)[rows % ring_size]
        for start, stop in lost_rows:  # row `start - 1` has lost its successor
            is_last[(rows == start - 2) | (rows == stop - 1)] = True
        for offset, env_index in np.argwhere(is_last).tolist():
            first, last = int(self._running_first_rows[env_index]), int(rows[offset])
            span = np.arange(max(first, storage.oldest_row), last + 1) % ring_size
            self._first_rows[span, env_index], self._last_rows[span, env_index] = first, last
            self._running_first_rows[env_index] = last + 1

    def count_neighbors(self, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Count the stored steps of each slot's episode that precede it, and that follow it."""
        oldest_row = self._storage.oldest_row
        ring_rows, env_indices = np.divmod(slots, self._storage.row_width)
        rows = oldest_row + (ring_rows - oldest_row) % self._shape[0]
        first, last = self._first_rows.take(slots), self._last_rows.take(slots)
        first = np.where(last == RUNNING, self._running_first_rows[env_indices], first)
        return rows - np.maximum(first, oldest_row), np.minimum(last, self._row_count - 1) - rows
