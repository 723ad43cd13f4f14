"""Ranges of replay rows that a resume could not restore, and which are never sampled."""

from collections.abc import Sequence
from typing import NamedTuple

from rlrun.buffers.storage import ReplayLayout
from rlrun.core.specs import Array
from rlrun.utils.devices import Device, DeviceScalar

type RowRange = tuple[int, int]  # half-open, counted from the first row ever written


class Gap(NamedTuple):
    """Bounds are slot indices before the ring's modulo."""

    start: int
    stop: int
    overlap: DeviceScalar  # the number of its slots in the sampled window

    def count_overlap(self, window_start: int, window_stop: int) -> int:
        return max(min(self.stop, window_stop) - max(self.start, window_start), 0)

    def contains_slots(self, slots: Array) -> Array:
        return (slots >= self.start) & (slots < self.stop)


def create_gaps(lost_rows: Sequence[RowRange], layout: ReplayLayout, device: Device) -> list[Gap]:
    """Disjoint gaps, newest first, of every transition whose stack or return reads a lost row."""
    ranges: list[RowRange] = []
    for start, stop in sorted(lost_rows):
        start, stop = max(start - layout.lookahead, 0), stop + layout.stack - 1
        if ranges and start <= ranges[-1][1]:
            start, previous_stop = ranges.pop()
            stop = max(stop, previous_stop)
        ranges.append((start, stop))
    width = layout.num_envs
    return [Gap(a * width, b * width, DeviceScalar(device, 0)) for a, b in reversed(ranges)]
