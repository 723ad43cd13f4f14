"""Replay's storage: a ring buffer that holds each frame once, in its own dtype."""

import math
from typing import Any, NamedTuple

import numpy as np

from rlrun.core.specs import Array, Obs, Spaces, get_newest_frames, select_rows
from rlrun.core.state import State, Stateful
from rlrun.core.transition import Transition
from rlrun.utils.devices import Device, DeviceScalar, to_numpy

SCALAR_FIELD_BYTES = 64  # an upper bound for one slot, its priority included
INITIAL_FINAL_FRAME_COUNT = 64


class ReplayLayout(NamedTuple):
    spaces: Spaces
    capacity: int
    num_envs: int
    n_step: int
    padding: str
    reward_shape: tuple[int, ...] = ()
    state_size: int = 0  # of a recurrent network
    sequence_rows: int = 1  # the consecutive transitions that one sample reads

    @property
    def stack(self) -> int:
        return self.spaces.leaves[0].stack

    @property
    def lookahead(self) -> int:
        """The number of rows that a sample reads after its own."""
        return self.sequence_rows - 1 + self.n_step

    @property
    def sampled_row_count(self) -> int:
        return math.ceil(self.capacity / self.num_envs)

    @property
    def ring_row_count(self) -> int:
        """The sampled rows, the stack before the oldest, and the steps after the newest."""
        return self.sampled_row_count + self.stack - 1 + self.lookahead

    @property
    def row_bytes(self) -> int:
        frame_bytes = sum(leaf.frame_bytes for leaf in self.spaces.leaves)
        float_count = self.spaces.actions.size + self.state_size
        return self.num_envs * (frame_bytes + 4 * float_count + SCALAR_FIELD_BYTES)


class ReplayStorage(Stateful):
    """A row for each vector step, with a slot for each env. Every field is indexed by slot.

    A transition's successor is the frame in the next row. Only a truncated episode's final frame
    is stored separately. `state_dict` omits the rows: checkpoints call `export_rows` for new ones.
    """

    saved = ("row_count", "next_age")

    def __init__(self, layout: ReplayLayout, device: Device) -> None:
        self.layout, self.device = layout, device
        self.row_bytes, self.row_width = layout.row_bytes, layout.num_envs
        self.slot_count = slot_count = layout.ring_row_count * layout.num_envs
        self.row_count = 0  # ever written
        self.device_row_count = DeviceScalar(device, 0)
        self.env_indices = device.create_range(layout.num_envs)
        self._leaves, actions = layout.spaces.leaves, layout.spaces.actions

        # The extra slot holds the frame that pads stacks.
        self.frames = self._allocate_frames(slot_count + 1)
        for frames, leaf in zip(self.frames, self._leaves, strict=True):
            frames[slot_count] = device.upload_array(leaf.create_padding_frame())
        field_specs: dict[str, tuple[tuple[int, ...], Any]] = {
            "action": ((), np.int64)
            if actions.kind == "discrete"
            else ((actions.size,), np.float32),
            "reward": (layout.reward_shape, np.float32),
            "terminal": ((), bool),
            "done": ((), bool),
            "age": ((), np.uint8),  # earlier frames of the episode, up to stack - 1
        }
        if layout.state_size:
            field_specs["state"] = ((layout.state_size,), np.float32)
        self.fields = {
            name: device.create_zeros((slot_count, *shape), dtype)
            for name, (shape, dtype) in field_specs.items()
        }
        self.next_age = device.create_zeros((layout.num_envs,), np.uint8)

        self.final_frames = self._allocate_frames(INITIAL_FINAL_FRAME_COUNT)
        self.final_frame_index = device.create_zeros((slot_count,), np.int32)  # if truncated
        self._free_final_indices = list(range(INITIAL_FINAL_FRAME_COUNT))
        self._final_indices_by_row: dict[int, list[int]] = {}

    @property
    def oldest_row(self) -> int:
        return max(self.row_count - self.layout.ring_row_count, 0)

    def write_row(self, transition: Transition, state: Array | None = None) -> None:
        """The part of appending a row that can be captured. `commit_row` must follow."""
        start = self.device_row_count.value * self.row_width % self.slot_count
        row, fields = self.device.select_range(start, self.env_indices), self.fields
        new_frames = get_newest_frames(self._leaves, transition.obs)
        for frames, new in zip(self.frames, new_frames, strict=True):
            frames[row] = new
        fields["action"][row] = transition.action
        fields["reward"][row] = transition.reward
        fields["terminal"][row] = transition.terminal
        fields["done"][row] = transition.done
        if state is not None:
            fields["state"][row] = state
        if (stack := self._leaves[0].stack) > 1:
            fields["age"][row] = age = self.next_age
            self.next_age[:] = (age + (age < stack - 1)) * ~transition.done

    def commit_row(self, transition: Transition) -> None:
        if self._final_indices_by_row:
            self._release_final_frames(self.row_count)
        self.set_row_count(self.row_count + 1)
        if np.count_nonzero((result := transition.result).done):
            self._truncate_newest_row(result.done & ~result.terminal, result.frames)

    def set_row_count(self, row_count: int) -> None:
        self.row_count = row_count
        self.device_row_count.set_value(row_count)

    def truncate_episodes(self, final_obs: Obs) -> None:
        """Mark the newest row as the last of every running episode."""
        slots = self.get_slots(self.row_count - 1, self.row_count)
        running = ~to_numpy(self.fields["done"][slots] | self.fields["terminal"][slots])
        frames = get_newest_frames(self._leaves, final_obs)
        self._truncate_newest_row(running, tuple(map(to_numpy, frames)))
        self.fields["done"][slots] = True
        self.next_age[:] = 0

    def get_slots(self, start_row: int, stop_row: int) -> Array:
        offsets = self.device.create_range(max(stop_row - start_row, 0) * self.row_width)
        return (start_row * self.row_width + offsets) % self.slot_count

    def export_rows(self, start: int, stop: int) -> State:
        slots = self.get_slots(start, stop)
        fields = {name: to_numpy(field[slots]) for name, field in self.fields.items()}
        truncated = self.device.upload_array(np.flatnonzero(fields["done"] & ~fields["terminal"]))
        final_indices = self.final_frame_index[slots[truncated]]
        return {
            "frames": [to_numpy(frames[slots]) for frames in self.frames],
            "fields": fields,
            "final_frames": [to_numpy(frames[final_indices]) for frames in self.final_frames],
        }

    def import_rows(self, start: int, stop: int, rows: State) -> None:
        slots, fields = self.get_slots(start, stop), rows["fields"]
        for frames, values in zip(self.frames, rows["frames"], strict=True):
            frames[slots] = self.device.upload_array(values)
        for name, field in self.fields.items():
            field[slots] = self.device.upload_array(fields[name])
        for row in range(start, stop) if self._final_indices_by_row else ():
            self._release_final_frames(row)
        offsets = np.flatnonzero(fields["done"] & ~fields["terminal"])
        if len(offsets):
            self._store_final_frames(start * self.row_width + offsets, rows["final_frames"])

    def load_state_dict(self, state: State) -> None:
        super().load_state_dict(state)
        self.set_row_count(self.row_count)

    def _allocate_frames(self, count: int) -> Obs:
        return tuple(
            self.device.create_zeros((count, *leaf.frame_shape), leaf.dtype)
            for leaf in self._leaves
        )

    def _truncate_newest_row(self, is_truncated: np.ndarray, frames: Obs) -> None:
        if len(env_indices := np.flatnonzero(is_truncated)):
            first_slot = (self.row_count - 1) * self.row_width
            self._store_final_frames(first_slot + env_indices, select_rows(frames, env_indices))

    def _store_final_frames(self, slots: np.ndarray, frames: Obs) -> None:
        slots, upload = slots % self.slot_count, self.device.upload_array
        while len(self._free_final_indices) < len(slots):
            old_frames, count = self.final_frames, len(self.final_frames[0])
            self.final_frames = self._allocate_frames(2 * count)
            for new, old in zip(self.final_frames, old_frames, strict=True):
                new[:count] = old
            self._free_final_indices += range(count, 2 * count)
        indices = [self._free_final_indices.pop() for _ in slots]
        for row, index in zip((slots // self.row_width).tolist(), indices, strict=True):
            self._final_indices_by_row.setdefault(row, []).append(index)
        device_indices = upload(np.array(indices, np.int32))
        self.final_frame_index[upload(slots)] = device_indices
        for stored, new in zip(self.final_frames, frames, strict=True):
            stored[device_indices] = upload(new)

    def _release_final_frames(self, row: int) -> None:
        ring_row = row * self.row_width % self.slot_count // self.row_width
        self._free_final_indices += self._final_indices_by_row.pop(ring_row, ())
