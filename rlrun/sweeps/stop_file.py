"""A sweep is stopped through a file, which also reaches jobs that are queued or on other nodes."""

import time
from pathlib import Path

POLL_SECONDS = 0.2


class StopFile:
    def __init__(self, sweep_directory: Path) -> None:
        self._path = sweep_directory / ".stop"
        self._next_poll_time = 0.0

    def request_stop(self) -> None:
        self._path.touch()

    def clear_request(self) -> None:
        self._path.unlink(missing_ok=True)

    def exists(self) -> bool:
        return self._path.exists()

    def poll_request(self) -> bool:
        """Like `exists`, for a training loop: the disk is read once in POLL_SECONDS."""
        if (now := time.monotonic()) < self._next_poll_time:
            return False
        if self.exists():
            return True
        self._next_poll_time = now + POLL_SECONDS
        return False
