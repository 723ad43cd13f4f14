"""An env worker: a process that steps some of a run's envs. It imports no torch."""

import contextlib
import ctypes
import os
import pickle
import socket
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rlrun.core.errors import InputError, RlrunError, RunError, format_error
from rlrun.core.settings import EnvSettings
from rlrun.core.specs import Spaces
from rlrun.envs.gym import GymBackend
from rlrun.envs.shared_rows import SharedRows
from rlrun.envs.step_cost import StepCost, measure_step_cost
from rlrun.envs.sync import InstanceLimitError, make_sync_backend
from rlrun.rendering.frame_sink import FrameBroadcaster, FrameRenderer, FrameSink
from rlrun.utils.definitions import import_definitions

REPORTED_ERRORS = (InstanceLimitError, InputError, RunError)


class EnvDescription(NamedTuple):
    num_envs: int
    spaces: Spaces
    step_limit: int | None
    has_reward_wrappers: bool


class Channel:
    """Pickled messages: `(method, args)` from the parent, and `(kind, value)` from a worker."""

    def __init__(self, connection: socket.socket) -> None:
        # `makefile` would read through a layer of Python.
        self.socket, self.reader = connection, os.fdopen(connection.fileno(), "rb", closefd=False)

    def send_message(self, *message: Any) -> None:
        self.socket.sendall(pickle.dumps(message))

    def receive_message(self) -> Any:
        return pickle.load(self.reader)


class RemoteSink(FrameSink):
    """Offers each frame to the parent's sinks, and renders it only if they request it."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def start_episode(self, fps: float) -> None:
        self._channel.send_message("episode", fps)
        self._channel.receive_message()

    def add_frame(self, render_frame: FrameRenderer) -> None:
        self._channel.send_message("frame", None)
        while self._channel.receive_message()[0] == "render":
            self._channel.send_message("result", render_frame())

    def close(self) -> None:
        pass


class EnvWorker:
    """The parent calls these methods by name."""

    _backend: GymBackend
    _rows: SharedRows

    def __init__(self, connection: socket.socket, memory_descriptor: int) -> None:
        self._channel, self._memory_descriptor = Channel(connection), memory_descriptor
        self._resources = contextlib.ExitStack()

    def serve_requests(self) -> None:
        """Return when the parent has closed its socket."""
        channel = self._channel
        with self._resources, contextlib.suppress(EOFError, ConnectionError):
            while True:
                method, args = channel.receive_message()
                try:
                    channel.send_message("result", getattr(self, method)(*args))
                except Exception as error:  # sent as text, since it may not be picklable
                    channel.send_message("error", _describe_error(error))

    def build_envs(
        self,
        definitions: bytes,
        settings: EnvSettings,
        seeds: list[int],
        renders: bool,
        allow_fewer: bool,
    ) -> EnvDescription:
        import_definitions(definitions)
        broadcaster = FrameBroadcaster([RemoteSink(self._channel)]) if renders else None
        self._backend = backend = make_sync_backend(settings, seeds, broadcaster, allow_fewer)
        self._resources.callback(backend.close)
        return EnvDescription(
            backend.num_envs, backend.spaces, backend.step_limit, backend.has_reward_wrappers
        )

    def map_rows(self, envs: slice) -> None:
        self._rows = SharedRows(self._memory_descriptor, self._backend.spaces, envs)
        self._backend.set_result_arrays(self._rows.results)

    def reset_envs(self, indices: list[int], seeds: list[int] | None, float_mode: bytes) -> None:
        if seeds is not None:
            ctypes.CDLL(None).fesetenv(float_mode)
        frames, self._rows.lives[indices] = self._backend.reset(np.array(indices), seeds)
        for view, array in zip(self._rows.frames, frames, strict=True):
            view[indices] = array

    def step_envs(self) -> bytes:
        """Write the results to the shared rows, and return the pickled infos."""
        rows = self._rows
        frames, infos = self._backend.step_envs(rows.actions.copy(), rows.is_active.tolist())
        for view, array in zip(rows.frames, frames, strict=True):
            view[...] = array
        return _serialize_infos(infos)

    def measure_cost(self) -> StepCost:
        return measure_step_cost(self._backend)

    def call_backend(self, method: str, *args: Any) -> Any:
        return getattr(self._backend, method)(*args)


def get_float_mode() -> bytes:
    """This thread's floating-point mode. A run flushes denormals to zero, and so must its envs."""
    buffer = ctypes.create_string_buffer(64)
    ctypes.CDLL(None).fegetenv(buffer)
    return buffer.raw


def _describe_error(error: Exception) -> tuple[type[RlrunError] | None, str]:
    return next((x for x in REPORTED_ERRORS if isinstance(error, x)), None), format_error(error)


def _serialize_infos(infos: Sequence[dict[str, Any]]) -> bytes:
    try:
        return pickle.dumps(infos)
    except Exception:
        return pickle.dumps([_drop_unpicklable_values(info) for info in infos])


def _drop_unpicklable_values(info: dict[str, Any]) -> dict[str, Any]:
    kept = {}
    for key, value in info.items():
        with contextlib.suppress(Exception):
            value = _drop_unpicklable_values(value) if isinstance(value, dict) else value
            pickle.dumps((key, value))
            kept[key] = value
    return kept
