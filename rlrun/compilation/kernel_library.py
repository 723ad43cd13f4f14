"""A compiled CPU function as a shared library, which is called without importing the compiler."""

import functools
import importlib.machinery
import importlib.util
import os
import tempfile
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

type Kernel = Callable[[list[Tensor]], Sequence[Tensor]]

ENTRY_FUNCTION = "inductor_entry_cpp"


class KernelLibrary(NamedTuple):
    """The library's arguments are `closure`, then the function's inputs, then `constants`."""

    binary: bytes
    closure: list[int | Tensor]  # an index of the trace's `captured_tensors`, or a literal
    constants: list[Tensor]

    def load_kernel(self, captured_tensors: list[Tensor]) -> Kernel:
        closure = [captured_tensors[x] if isinstance(x, int) else x for x in self.closure]
        call_library, constants = _load_entry_function(self.binary), self.constants
        aoti: Any = torch._C._aoti
        to_handles = aoti.unsafe_alloc_void_ptrs_from_tensors
        to_tensors = aoti.alloc_tensors_by_stealing_from_void_ptrs
        return lambda inputs: to_tensors(call_library(to_handles(closure + inputs + constants)))


@functools.cache  # a library is never unloaded
def _load_entry_function(binary: bytes) -> Callable[[list[Any]], list[Any]]:
    guards: Any = torch._C._dynamo.guards
    address = guards._torchinductor_pyobject_tensor_data_ptr  # read when the library initializes
    os.environ["_TORCHINDUCTOR_PYOBJECT_TENSOR_DATA_PTR"] = str(address)
    with tempfile.NamedTemporaryFile(suffix=".so") as file:
        file.write(binary)
        file.flush()
        loader = importlib.machinery.ExtensionFileLoader(ENTRY_FUNCTION, file.name)
        spec = importlib.machinery.ModuleSpec(ENTRY_FUNCTION, loader, origin=file.name)
        return getattr(importlib.util.module_from_spec(spec), ENTRY_FUNCTION)
