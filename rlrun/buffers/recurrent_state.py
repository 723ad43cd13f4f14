"""The state of a recurrent network in each training env."""

import numpy as np

from rlrun.core.specs import Array
from rlrun.core.state import Stateful
from rlrun.utils.devices import Device


class RecurrentState(Stateful):
    """The behavior policy reads `current` and writes `next`. Buffers store them with each step."""

    saved = ("current", "next")

    def __init__(self, num_envs: int, state_size: int, device: Device) -> None:
        self.current = device.create_zeros((num_envs, state_size), np.float32)
        self.next = device.create_zeros((num_envs, state_size), np.float32)

    def advance_state(self, done: Array) -> None:
        """Move to the next step, after the transition has been stored."""
        self.current[:] = self.next * ~done[:, None]

    def reset_state(self) -> None:
        self.current[:] = 0
