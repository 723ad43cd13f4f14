"""How a run executes functions of tensors: eagerly, as fused kernels, as CUDA graphs, or both."""

import functools
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from rlrun.compilation.compiled_function import CompiledFunction, Tensors
from rlrun.compilation.cuda_graph import CapturedFunction
from rlrun.compilation.nested import flatten_tensors
from rlrun.core.timer import Timer
from rlrun.utils.devices import Device


@dataclass(frozen=True)
class Executor:
    device: Device = field(default_factory=Device)
    fuse_kernels: bool = False
    capture_graphs: bool = False
    timer: Timer = field(default_factory=Timer)

    @functools.cached_property
    def is_synchronous(self) -> bool:
        """Whether reading a tensor is free, since no work is queued on a device."""
        return self.device.is_host and self.device.torch_device.type == "cpu"

    def capture_function(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """For a function of tensors alone."""
        if not self.capture_graphs:
            return function
        return CapturedFunction(function, self.timer, copy_inputs=True)

    def capture_array_function(
        self,
        function: Callable[..., Any],
        copy_inputs: bool = False,
        get_key: Callable[..., Hashable] | None = None,
    ) -> Callable[..., Any]:
        """For a function of the device's arrays, which can be captured only if they are tensors."""
        if not self.capture_graphs or self.device.is_host:
            return function
        return CapturedFunction(function, self.timer, copy_inputs, get_key)

    def compile_inference_function(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """`function` of tensors, without gradients. It returns a tensor, or a tuple of several."""
        if not self.fuse_kernels:
            return self.capture_function(torch.inference_mode()(function))
        run = torch.no_grad()(lambda _state, *tensors: flatten_tensors([function(*tensors)], []))
        compiled = CompiledFunction(run, timer=self.timer)
        return self.capture_function(lambda *tensors: _unwrap_single(compiled(*tensors)))


def _unwrap_single(outputs: Tensors) -> Tensor | Tensors:
    return outputs[0] if len(outputs) == 1 else outputs
