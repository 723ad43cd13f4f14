"""Where a run's arrays are stored, and how they reach the networks.

Buffers, frame stacks and normalizers are written once, in the operations that NumPy and torch
share. `Device` runs them on NumPy arrays, whose small operations are several times faster on a
CPU. `TensorDevice` runs them on a GPU's tensors, where they can be captured in a CUDA graph.
"""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rlrun.core.specs import Array, Obs

type Uploader = Callable[..., Sequence[Array]]
ALIGNMENT_BYTES = 16
NUMPY_TYPES = (np.ndarray, np.generic)


def get_namespace(array: Array) -> Any:
    return np if isinstance(array, NUMPY_TYPES) else torch


def to_numpy(array: Array) -> np.ndarray:
    """Download a tensor or array. On a GPU this waits for the work that produces it."""
    if isinstance(array, np.ndarray):
        return array
    # `force` triples the cost of a small tensor.
    return array.numpy(force=array.requires_grad or not array.is_cpu)


class Device:
    """Arrays are on the host. Networks are on `torch_device`, and `to_tensor` copies to it."""

    xp: Any = np
    is_host = True

    def __init__(self, torch_device: torch.device | str = "cpu") -> None:
        self.torch_device = torch.device(torch_device)
        self.to_tensor: Callable[[Array], Tensor] = (
            torch.from_numpy
            if self.torch_device.type == "cpu"
            else functools.partial(_copy_to_device, device=self.torch_device)
        )

    def to_array(self, tensor: Tensor) -> Array:
        return to_numpy(tensor)

    def upload_array(self, array: np.ndarray) -> Array:
        return array

    def create_uploader(self, *dtypes: Any) -> Uploader:
        """A function that uploads arrays of constant shapes in one transfer.

        The first tensors get `dtypes`, since torch, unlike NumPy, does not cast in assignments.
        """
        return lambda *arrays: arrays

    def create_zeros(self, shape: tuple[int, ...], dtype: Any) -> Array:
        return np.zeros(shape, dtype)

    def create_range(self, stop: int) -> Array:
        return np.arange(stop)

    def wrap_generator(self, rng: np.random.Generator) -> Any:
        """A generator of this device's arrays, with the methods of `TensorGenerator`."""
        return rng

    def assign_arrays(self, targets: Obs, values: Sequence[Array]) -> Obs:
        """Return the new value of `targets`. Tensors are overwritten, as graphs refer to them."""
        return tuple(values)

    def select_range(self, start: Any, offsets: Array) -> Any:
        """An index for `start + offsets`, where `offsets` is `create_range(n)`."""
        return slice(start, start + len(offsets))

    def take_rows(self, array: Array, indices: Array) -> Array:
        return array.take(indices, axis=0)

    def put_rows(self, array: Array, indices: Array, values: Array) -> None:
        """`array[indices] = values`, where the last of any duplicate indices wins."""
        array[indices] = values

    def sum_products(self, subscripts: str, *operands: Array) -> Array:
        return np.einsum(subscripts, *operands)

    def may_have_true(self, mask: Array) -> bool:
        """False only if `mask` is all false and reading it needs no synchronization."""
        return bool(np.count_nonzero(mask))


class TensorDevice(Device):
    """Arrays are tensors on the networks' device. No method waits for the device."""

    xp = torch
    is_host = False

    def __init__(self, torch_device: torch.device | str) -> None:
        super().__init__(torch_device)
        self.to_tensor = functools.partial(torch.as_tensor, device=self.torch_device)

    def to_array(self, tensor: Tensor) -> Array:
        return tensor.detach()

    def upload_array(self, array: np.ndarray) -> Array:
        return _copy_to_device(np.array(array), self.torch_device)

    def create_uploader(self, *dtypes: Any) -> Uploader:
        return StagingBuffer(self.torch_device, dtypes)

    def create_zeros(self, shape: tuple[int, ...], dtype: Any) -> Array:
        return torch.zeros(shape, dtype=_to_torch_dtype(dtype), device=self.torch_device)

    def create_range(self, stop: int) -> Array:
        return torch.arange(stop, device=self.torch_device)

    def wrap_generator(self, rng: np.random.Generator) -> Any:
        return TensorGenerator(self.torch_device)

    def assign_arrays(self, targets: Obs, values: Sequence[Array]) -> Obs:
        return tuple(target.copy_(value) for target, value in zip(targets, values, strict=True))

    def select_range(self, start: Any, offsets: Array) -> Any:
        return start + offsets

    def take_rows(self, array: Array, indices: Array) -> Array:
        return array[indices]

    def put_rows(self, array: Array, indices: Array, values: Array) -> None:
        # CUDA writes duplicates in any order, so all of them are given the last value.
        last = ((indices[:, None] == indices) * self.create_range(len(indices))).amax(1)
        array[indices] = values[last].to(array.dtype)

    def sum_products(self, subscripts: str, *operands: Array) -> Array:
        # In float64, since a float32 matmul may be computed in TF32.
        return torch.einsum(subscripts, *(x.double() for x in operands)).float()

    def may_have_true(self, mask: Array) -> bool:
        return True


class DeviceScalar:
    """A number that the host sets and a captured function reads from `value`."""

    def __init__(self, device: Device, number: float) -> None:
        self._number, self._is_host = number, device.is_host
        self.value: Any = number
        if not device.is_host:
            self.value = device.create_zeros((), type(number)).fill_(number)

    def set_value(self, number: float) -> None:
        if self._is_host:
            self.value = number
        elif number != self._number:
            self._number = number
            self.value.fill_(number)


class StagingBuffer:
    """Uploads arrays through one reused pinned buffer. It returns the same tensors every time."""

    def __init__(self, device: torch.device, dtypes: Sequence[Any]) -> None:
        self._device, self._dtypes = device, dtypes
        self._host_views: list[np.ndarray] = []
        self._device_views: list[Tensor] = []
        self._host = self._target = torch.empty(0)
        self._copied = torch.cuda.Event() if device.type == "cuda" else None

    def __call__(self, *arrays: np.ndarray) -> Sequence[Tensor]:
        if not self._host_views:
            self._allocate_buffers(arrays)
        if self._copied and not self._copied.query():  # only if no action was downloaded since
            self._copied.synchronize()
        for view, array in zip(self._host_views, arrays, strict=True):
            view[...] = array
        self._target.copy_(self._host, non_blocking=True)
        if self._copied:
            self._copied.record()
        return self._device_views

    def _allocate_buffers(self, arrays: Sequence[np.ndarray]) -> None:
        arrays = [np.asarray(*pair) for pair in itertools.zip_longest(arrays, self._dtypes)]
        sizes = [-(-array.nbytes // ALIGNMENT_BYTES) * ALIGNMENT_BYTES for array in arrays]
        self._host = torch.empty(sum(sizes), dtype=torch.uint8, pin_memory=bool(self._copied))
        self._target = torch.empty_like(self._host, device=self._device)
        host_views, self._device_views = (
            [
                part[: array.nbytes].view(_to_torch_dtype(array.dtype)).view(array.shape)
                for part, array in zip(buffer.split(sizes), arrays, strict=True)
            ]
            for buffer in (self._host, self._target)
        )
        self._host_views = [view.numpy() for view in host_views]


class TensorGenerator:
    """The methods of NumPy's generator that rlrun uses, on torch's checkpointed global one."""

    def __init__(self, device: torch.device) -> None:
        self._device = device

    def random(self, size: Any) -> Tensor:
        return torch.rand(size, dtype=torch.float64, device=self._device)

    def integers(self, low: Any, high: Any, size: int) -> Tensor:
        return low + torch.randint(2**62, (size,), device=self._device) % (high - low)

    def standard_normal(self, size: Sequence[int], dtype: Any) -> Tensor:
        return torch.randn(size, dtype=_to_torch_dtype(dtype), device=self._device)

    def gumbel(self, size: Sequence[int]) -> Tensor:
        return -(-self.random(size).log()).log()

    def permutation(self, size: int) -> Tensor:
        return self.random(size).argsort(stable=True)


def _to_torch_dtype(dtype: Any) -> torch.dtype:
    return getattr(torch, np.dtype(dtype).name)


def _copy_to_device(array: np.ndarray, device: torch.device) -> Tensor:
    tensor = torch.from_numpy(array)
    if device.type == "cuda":  # from pinned memory, the host need not wait for the copy
        return tensor.pin_memory().to(device, non_blocking=True)
    if device.type == "mps" and tensor.dtype == torch.float64:  # which MPS does not support
        tensor = tensor.float()
    return tensor.to(device)
