"""Rewards and flags, which an env may return as numbers or as arrays of one element."""

from typing import Any

import numpy as np

from rlrun.core.errors import RunError

NUMBER_TYPES = (float, int, np.generic)


def to_scalar(value: Any, name: str) -> float:
    if isinstance(value, NUMBER_TYPES):
        return float(value)
    array = np.asarray(value, np.float64)
    if array.size != 1:
        raise RunError(
            f"The env's {name} has shape {array.shape}, and must be one number. "
            "Reduce it with a wrapper in env.wrappers."
        )
    return array.item()
