"""Sampling in proportion to weights that keep changing."""

import math
from itertools import pairwise

import numpy as np

from rlrun.core.specs import Array
from rlrun.core.state import State
from rlrun.utils.devices import Device, to_numpy

# A wide tree is shallow, so a batch descends it in a few array operations.
HOST_FAN_OUT, TENSOR_FAN_OUT = 32, 1024


class SumTree:
    def __init__(self, size: int, device: Device) -> None:
        self._size, self._device = size, device
        self._fan_out = HOST_FAN_OUT if device.is_host else TENSOR_FAN_OUT
        self._levels: list[Array] = []  # the leaves first; each is [parent count, fan_out]
        while not self._levels or size > 1:
            size = math.ceil(size / self._fan_out)
            self._levels.append(device.create_zeros((size, self._fan_out), np.float64))
        self.weights = self._levels[0].reshape(-1)
        self._zero = device.create_zeros((), np.float64)

    def compute_total(self) -> Array:
        return self._levels[-1].sum()

    def set_weights(self, indices: Array, weights: Array) -> None:
        xp = self._device.xp
        # Rounded to float32, so that a checkpoint holds them exactly.
        self._device.put_rows(self.weights, indices, xp.asarray(weights, dtype=xp.float32))
        # Sums are recomputed rather than adjusted, so rounding errors never accumulate.
        for children, parents in pairwise(self._levels):
            indices = indices // self._fan_out
            parents.reshape(-1)[indices] = children[indices].sum(1)

    def find_indices(self, fractions: Array) -> Array:
        """The index at each fraction, in [0, 1), of the cumulative weight. Its weight is not 0."""
        xp, count = self._device.xp, len(fractions)
        nodes, rows = (
            self._device.create_zeros((count,), np.int64),
            self._device.create_range(count),
        )
        remaining = fractions * self.compute_total()
        for level in reversed(self._levels):
            cumulative = level[nodes].cumsum(1)
            remaining = xp.minimum(remaining, xp.nextafter(cumulative[:, -1], self._zero))
            child = (cumulative > remaining[:, None]).view(xp.uint8).argmax(1)
            nodes = nodes * self._fan_out + child
            if level is not self._levels[0]:
                remaining -= cumulative[rows, child - 1] * (child > 0)
        return nodes

    def state_dict(self) -> State:
        return {"weights": to_numpy(self.weights[: self._size]).astype(np.float32)}

    def load_state_dict(self, state: State) -> None:
        self.weights[: self._size] = self._device.upload_array(state["weights"][: self._size])
        for children, parents in pairwise(self._levels):
            parents.reshape(-1)[: len(children)] = children.sum(1)
