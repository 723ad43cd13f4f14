"""From a network's actions to legal ones for the env."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rlrun.core.specs import ActionSpec


class ActionDecoder(nn.Module):
    """Networks number discrete actions from 0, and map a bounded range to [-1, 1]."""

    scale: Tensor

    def __init__(self, actions: ActionSpec) -> None:
        super().__init__()
        self.actions = actions
        low, high = np.array(actions.low), np.array(actions.high)
        constants = {"offset": low}
        if actions.has_continuous:
            constants, discrete = _compute_bounds(low, high), slice(len(actions.counts))
            constants["offset"][discrete], constants["scale"][discrete] = low[discrete], 1
        self._constants, self._has_offset = list(constants.values()), bool(low.any())
        for name, values in constants.items():
            self.register_buffer(name, torch.from_numpy(values), persistent=False)

    def forward(self, action: Tensor) -> Any:
        """Return a tensor, or the env's Tuple or Dict of them."""
        decoded = _convert_tensor(self._decode_action(action, *self.buffers()), self.actions.dtype)
        return self.actions.unflatten_batch(decoded, _convert_tensor)

    def decode_array(self, action: np.ndarray) -> np.ndarray:
        """Return the actions that a backend takes, in which a Tuple or Dict is still flat."""
        return self._decode_action(action, *self._constants).astype(self.actions.dtype, copy=False)

    def _decode_action(self, action: Any, offset: Any, *scale_and_bounds: Any) -> Any:
        if scale_and_bounds:
            scale, low, high = scale_and_bounds
            return (action * scale + offset).clip(low, high).reshape(-1, *self.actions.shape)
        return (action + offset if self._has_offset else action).reshape(-1, *self.actions.shape)


def _convert_tensor(tensor: Tensor, dtype: str) -> Tensor:
    return tensor.to(getattr(torch, dtype))


def _compute_bounds(low: np.ndarray, high: np.ndarray) -> dict[str, np.ndarray]:
    # An infinite bound is placed 2 from the other one, or 1 from zero when both are infinite.
    left = np.where(np.isfinite(low), low, np.where(np.isfinite(high), high - 2, -1))
    right = np.where(np.isfinite(high), high, left + 2)
    return {
        "offset": ((left + right) / 2).astype(np.float32),
        "scale": ((right - left) / 2).astype(np.float32),
        "low": _round_inward(low, high),
        "high": _round_inward(high, low),
    }


def _round_inward(bound: np.ndarray, other_bound: np.ndarray) -> np.ndarray:
    """`bound` in float32, never rounded out of the float64 range."""
    rounded = bound.astype(np.float32)
    is_outside = np.where(other_bound > bound, rounded < bound, rounded > bound)
    return np.where(is_outside, np.nextafter(rounded, other_bound.astype(np.float32)), rounded)
