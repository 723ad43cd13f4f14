"""How an env's rendered frames reach videos and windows."""

import contextlib
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

import numpy as np

# Returns `[height, width, 3]`. Rendering is slow, so a sink calls it only for frames that it keeps.
type FrameRenderer = Callable[[], np.ndarray]


class FrameSink(ABC):
    @abstractmethod
    def start_episode(self, fps: float) -> None: ...

    @abstractmethod
    def add_frame(self, render_frame: FrameRenderer) -> None: ...

    @abstractmethod
    def close(self) -> None: ...


class FrameBroadcaster(FrameSink):
    """Passes the frames of a backend's first env to several sinks."""

    def __init__(self, sinks: Sequence[FrameSink]) -> None:
        self.sinks = self._active_sinks = sinks

    @contextlib.contextmanager
    def pause_broadcast(self) -> Iterator[None]:
        self._active_sinks = ()
        try:
            yield
        finally:
            self._active_sinks = self.sinks

    def start_episode(self, fps: float) -> None:
        for sink in self._active_sinks:
            sink.start_episode(fps)

    def add_frame(self, render_frame: FrameRenderer) -> None:
        render_once = functools.cache(render_frame)
        for sink in self._active_sinks:
            sink.add_frame(render_once)

    def close(self) -> None:
        for sink in self.sinks:
            sink.close()
