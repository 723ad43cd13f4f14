"""Running statistics of observations and returns."""

import numpy as np
import torch
from torch import Tensor, nn

from rlrun.core.specs import Array
from rlrun.utils.devices import Device, get_namespace, to_numpy


class RunningMeanStd(nn.Module):
    """A running mean and variance in float64, kept in the arrays of the run's `Device`."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        super().__init__()
        self.count: Array = np.zeros(())
        self.sums: Array = np.zeros((2, *shape))  # of the values and of their squares

    def move_arrays(self, device: Device) -> None:
        self.count, self.sums = (device.upload_array(to_numpy(x)) for x in (self.count, self.sums))

    def update_statistics(self, batch: Array) -> None:
        xp, count, sums = get_namespace(batch), self.count, self.sums
        values = xp.asarray(batch, dtype=xp.float64, copy=True)
        count += len(values)
        sums[0] += values.sum(0)
        values *= values
        sums[1] += values.sum(0)

    def compute_mean_and_variance(self) -> tuple[Array, Array]:
        mean, mean_square = self.sums / (self.count + (self.count == 0))
        variance = mean_square - mean**2
        return mean, variance * (variance > 0)

    def get_extra_state(self) -> Tensor:
        return torch.from_numpy(np.append(to_numpy(self.sums), to_numpy(self.count)))

    def set_extra_state(self, state: Tensor) -> None:
        values = state if isinstance(self.sums, Tensor) else state.numpy(force=True)
        self.sums[...] = values[:-1].reshape(self.sums.shape)
        self.count[...] = values[-1]
