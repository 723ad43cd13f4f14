"""Ending a child process together with those that it started."""

import contextlib

import psutil


def kill_process_tree(process_id: int) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        root = psutil.Process(process_id)
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
