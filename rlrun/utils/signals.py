"""Handling SIGINT and SIGTERM."""

import contextlib
import ctypes
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from types import FrameType

from rlrun.core.errors import Interrupted

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
# `timeout`, `make` and `uv run` deliver one signal twice: directly, and to the process group.
DUPLICATE_SIGNAL_SECONDS = 0.1
DUPLICATE_GRACE_SECONDS = 2


@contextlib.contextmanager
def handle_signals(
    numbers: Sequence[int], handler: Callable[[int, FrameType | None], object]
) -> Iterator[None]:
    """Install `handler` for the duration. Outside the main thread this does nothing."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, handler) for number in numbers if in_main_thread}
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


@contextlib.contextmanager
def block_stop_signals() -> Iterator[None]:
    """Ctrl-C reaches a whole process group. Processes started in this context inherit the block."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class StopRequest:
    """Records SIGINT and SIGTERM, so that a run stops where it can be checkpointed."""

    def __init__(self, should_stop: Callable[[], bool] | None = None) -> None:
        self.signal_number: int | None = None
        self._should_stop = should_stop
        self._signal_time = 0.0
        self._is_stopping = False

    def raise_if_requested(self) -> None:
        if self.signal_number is not None or (self._should_stop and self._should_stop()):
            self._is_stopping = True
            raise Interrupted(self.signal_number or signal.SIGTERM)

    @contextlib.contextmanager
    def install_handlers(self) -> Iterator[None]:
        with handle_signals(STOP_SIGNALS, self.record_signal):
            for number in STOP_SIGNALS:
                if signal.getsignal(number) == self.record_signal and not _is_under_timeout():
                    _reset_handler_on_delivery(number)
            yield

    def record_signal(self, number: int, frame: FrameType | None) -> None:
        if self.signal_number is None:
            self.signal_number, self._signal_time = number, time.monotonic()
            signal.signal(number, signal.getsignal(number))  # undoes `_reset_handler_on_delivery`
        elif time.monotonic() > self._signal_time + DUPLICATE_SIGNAL_SECONDS:
            os._exit(128 + number)  # as safe as SIGKILL: every file is written atomically
        else:
            timer = threading.Timer(DUPLICATE_GRACE_SECONDS, self._exit_if_hanging, [number])
            timer.daemon = True
            timer.start()

    def _exit_if_hanging(self, number: int) -> None:
        if not self._is_stopping:
            os._exit(128 + number)


def _is_under_timeout() -> bool:
    """Its duplicate arrives before Python can handle the first signal, and must not kill."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{os.getpgrp()}/comm").read_bytes() == b"timeout\n"
    return False


def _reset_handler_on_delivery(number: int) -> None:
    """Python handlers never run while an env hangs in native code: let a second signal kill."""
    if sysv_signal := getattr(ctypes.CDLL(None), "sysv_signal", None):
        get_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)
        handler = get_handler(("PyOS_getsig", ctypes.pythonapi))(number)
        sysv_signal(number, ctypes.c_void_p(handler))
