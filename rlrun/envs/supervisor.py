"""The process that forks the env workers, reports their exits, and ends them with the run.

It imports the libraries once for all workers. It leads their process group and runs no env code,
so it can end a worker that hangs in native code.
"""

import contextlib
import gc
import os
import pickle
import signal
import socket
import sys
import time

from rlrun.envs.worker import EnvWorker
from rlrun.utils.orphans import watch_parent_process
from rlrun.utils.signals import STOP_SIGNALS

ORPHAN_TIMEOUT_SECONDS = 2


def supervise_workers() -> None:
    parent_pid, memory_descriptor, *descriptors = map(int, sys.argv[1:])
    del sys.argv[1:]
    # A scheduler signals every process of a job. The run then saves a checkpoint and closes these.
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    for descriptor in (memory_descriptor, *descriptors):
        os.set_inheritable(descriptor, False)
    gc.freeze()  # a collection in a worker would copy the pages that it shares

    descriptors_by_pid = {}
    for descriptor in descriptors:
        if not (pid := os.fork()):
            for other in set(descriptors) - {descriptor}:
                os.close(other)
            _run_worker(descriptor, memory_descriptor)
            return
        descriptors_by_pid[pid] = descriptor

    watch_parent_process(parent_pid, _kill_group_after_timeout)
    while descriptors_by_pid:
        pid, status = os.wait()
        connection = socket.socket(fileno=descriptors_by_pid.pop(pid))
        with connection, contextlib.suppress(OSError):  # the parent may have closed its end
            connection.sendall(pickle.dumps(("exit", os.waitstatus_to_exitcode(status))))
            connection.shutdown(socket.SHUT_RDWR)  # an env's own child may have a copy of it
    os.killpg(0, signal.SIGKILL)  # processes that an env has left running


def _run_worker(descriptor: int, memory_descriptor: int) -> None:
    # Otherwise the first worker to wake preempts the parent, before it has woken the others.
    with contextlib.suppress(AttributeError, OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    connection = socket.socket(fileno=descriptor)
    EnvWorker(connection, memory_descriptor).serve_requests()


def _kill_group_after_timeout() -> None:
    time.sleep(ORPHAN_TIMEOUT_SECONDS)
    os.killpg(0, signal.SIGKILL)
