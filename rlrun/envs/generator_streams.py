"""Private streams of the global random generators, so that an env's draws depend on it alone.

An env that calls `np.random.rand()` then gives the same episodes in any process, beside any other
envs, and when its actions are replayed.
"""

import contextlib
import ctypes
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

# Swapping torch's state costs as much as a fast env's step. It is swapped in each reset and in this
# many first steps, and in all steps once the env has drawn from it.
TORCH_DETECTION_STEPS = 200

# `random.getstate` and `setstate` take 12 microseconds. The state of the C type behind them is
# plain data after the object's header, and is copied in a fiftieth of that time.
_python_generator: Any = vars(random)["_inst"]
_python_state = memoryview(
    (ctypes.c_char * (random.Random.__mro__[1].__basicsize__ - object.__basicsize__)).from_address(
        id(_python_generator) + object.__basicsize__
    )
).cast("B")


class GeneratorStreams:
    """The states of Python's, NumPy's and torch's global generators for one env."""

    def __init__(self, seed: int) -> None:
        self._numpy_generator = np.random.MT19937(0)
        self._python_state = _python_state.tobytes()
        self._uses_torch = False
        self._detection_steps = TORCH_DETECTION_STEPS
        with self.activate_streams(seed):
            pass

    @contextlib.contextmanager
    def activate_streams(self, seed: int | None = None) -> Iterator[None]:
        if seed is not None:
            self._torch_seed, self._torch_state = seed + 2**31, None  # NumPy's stream has `seed`
        outer = self._swap_in()
        try:
            with self._activate_torch():
                if seed is not None:
                    random.seed(seed)
                    np.random.seed(seed)
                yield
        finally:
            self._swap_out(*outer)

    def call_step(self, step: Callable[[Any], Any], action: Any) -> Any:
        if self._detection_steps or self._uses_torch:
            self._detection_steps = max(self._detection_steps - 1, 0)
            with self.activate_streams():
                return step(action)
        outer = self._swap_in()
        try:
            return step(action)
        finally:
            self._swap_out(*outer)

    def _swap_in(self) -> tuple[Any, bytes, float | None]:
        outer = np.random.get_bit_generator(), _python_state.tobytes(), _python_generator.gauss_next
        np.random.set_bit_generator(self._numpy_generator)
        _python_state[:], _python_generator.gauss_next = self._python_state, None
        return outer

    def _swap_out(self, numpy_generator: Any, python_state: bytes, gauss: float | None) -> None:
        self._python_state = _python_state.tobytes()
        np.random.set_bit_generator(numpy_generator)
        _python_state[:], _python_generator.gauss_next = python_state, gauss

    @contextlib.contextmanager
    def _activate_torch(self) -> Iterator[None]:
        if (torch := sys.modules.get("torch")) is None:  # in a worker whose env has no use for it
            yield
            return
        generator = torch.default_generator
        outer_state, state = generator.get_state(), self._torch_state
        if state is None:
            state = generator.manual_seed(self._torch_seed).get_state()
        generator.set_state(state)
        try:
            yield
        finally:
            self._torch_state = generator.get_state()
            self._uses_torch = self._uses_torch or not torch.equal(state, self._torch_state)
            generator.set_state(outer_state)


def discard_cached_normal() -> None:
    """Swapping NumPy's generator has this effect on the caller's stream."""
    np.random.set_bit_generator(np.random.get_bit_generator())


def peek_global_seed() -> int:
    """Return a seed that follows from NumPy's global generator, without advancing it."""
    state = np.random.get_state()
    seed = int(np.random.randint(2**31))
    np.random.set_state(state)
    return seed
