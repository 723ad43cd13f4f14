"""Detecting the parent's exit: a killed process cannot terminate its children."""

import os
import threading
import time
from collections.abc import Callable


def watch_parent_process(parent_pid: int, action: Callable[[], object]) -> None:
    def poll_parent() -> None:
        while os.getppid() == parent_pid:
            time.sleep(0.2)
        action()

    threading.Thread(target=poll_parent, daemon=True).start()
