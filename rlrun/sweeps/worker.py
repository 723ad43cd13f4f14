"""Child processes that execute jobs, so that a crash or a hang affects only one job."""

import contextlib
import gc
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection, Pipe
from typing import Any

import psutil

from rlrun.core.errors import InputError, RunError, format_error
from rlrun.utils.orphans import watch_parent_process
from rlrun.utils.process_tree import kill_process_tree
from rlrun.utils.signals import STOP_SIGNALS, block_stop_signals

POLL_SECONDS = 0.2
EXIT_TIMEOUT_SECONDS = 5
WORKER_COMMAND = "from rlrun.sweeps.worker import serve_requests; serve_requests()"

# Set in a worker whose parent has exited. Its job then saves a checkpoint and stops.
parent_exited = threading.Event()


class WorkerDiedError(RunError):
    """A worker process exited before it had answered a request."""


class Worker:
    """The parent's handle on one process, which executes one function call at a time."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = environment
        self.connection, child_connection = Pipe()
        descriptor = child_connection.fileno()
        with child_connection, block_stop_signals():
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", WORKER_COMMAND, str(descriptor), str(os.getpid())],
                pass_fds=[descriptor],
                env={**os.environ, **environment, "PYTHONPATH": os.pathsep.join(sys.path)},
            )

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    def submit_call(self, function: Callable[..., object], *args: object) -> None:
        with contextlib.suppress(ConnectionError):  # receive_result reports the exit
            self.connection.send((function, args))

    def has_result(self, timeout: float = 0) -> bool:
        # A process that the job forked keeps the pipe open, so the exit status is polled too.
        return self.connection.poll(timeout) or not self.is_alive

    def receive_result(self) -> Any:
        """Wait for the submitted call, and return its value or raise its error."""
        while not self.has_result(POLL_SECONDS):
            pass
        try:
            if not self.connection.poll():
                raise EOFError
            value, error = self.connection.recv()
        except EOFError, ConnectionError:
            self.close()
            raise WorkerDiedError(describe_process_exit(self.process.returncode)) from None
        if error is not None:
            raise error
        return value

    def call_function[T](self, function: Callable[..., T], *args: object) -> T:
        self.submit_call(function, *args)
        return self.receive_result()

    def close(self) -> None:
        self.connection.close()
        try:
            self.process.wait(EXIT_TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            self.force_close()

    def force_close(self) -> None:
        if self.is_alive:
            kill_process_tree(self.process.pid)
        self.process.wait()
        self.connection.close()


class WorkerPool(contextlib.AbstractContextManager["WorkerPool"]):
    """Workers by slot index. Each starts on first use and is reused, since importing is slow.

    An exception that leaves the `with` block kills the workers and their descendants.
    """

    def __init__(self) -> None:
        self._workers: dict[int, Worker] = {}

    def get_worker(self, slot: int = 0, core_count: int = 1, gpus: str | None = None) -> Worker:
        """`gpus` is the worker's CUDA_VISIBLE_DEVICES; None inherits this process's value."""
        worker = self._workers.get(slot)
        # CUDA reads the variable once, so a different value requires a new process.
        if worker and worker.is_alive and worker.environment.get("CUDA_VISIBLE_DEVICES") == gpus:
            return worker
        if worker:
            worker.close()
        environment = {"OMP_NUM_THREADS": str(core_count)}
        if gpus is not None:
            environment["CUDA_VISIBLE_DEVICES"] = gpus
        self._workers[slot] = Worker(environment)
        return self._workers[slot]

    def close(self) -> None:
        for worker in self._workers.values():
            worker.connection.close()  # first, so that they exit concurrently
        for worker in self._workers.values():
            worker.close()

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        try:
            if error_type is None:
                self.close()
        finally:
            for worker in self._workers.values():
                worker.force_close()


def describe_process_exit(exit_status: int | None = None) -> str:
    if exit_status is None:
        cause = "it crashed, or the system killed it, possibly for lack of memory"
    elif exit_status >= 0:
        cause = f"exit status {exit_status}"
    else:
        cause = f"signal {-exit_status} ({signal.strsignal(-exit_status)})"
        if -exit_status == signal.SIGKILL:
            cause += ", which the system also sends for lack of memory"
    return f"Its process died: {cause}."


def serve_requests() -> None:
    """The worker's main function: execute calls until the parent closes the connection."""
    descriptor, parent_id = map(int, sys.argv[1:])
    os.set_inheritable(descriptor, False)
    connection = Connection(descriptor)
    gc.set_threshold(100_000)  # importing torch allocates many objects and frees none
    # Ctrl-C reaches the whole process group. Only a training loop handles it; see `stop_file`.
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    watch_parent_process(parent_id, _exit_after_timeout)
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            connection.send(_execute_call(*connection.recv()))
    gc.freeze()  # skips the collection at exit


def _execute_call(
    function: Callable[..., object], args: tuple[object, ...]
) -> tuple[object, Exception | None]:
    try:
        return function(*args), None
    except Exception as error:  # sent as text, since a user's exception may not be picklable
        error_class = InputError if isinstance(error, InputError) else RunError
        return None, error_class(format_error(error))
    finally:
        sys.stdout.flush()


def _exit_after_timeout() -> None:
    """Give the job time to save a checkpoint, and kill it if it hangs."""
    parent_exited.set()
    threading.Event().wait(EXIT_TIMEOUT_SECONDS)
    for process in psutil.Process().children():
        kill_process_tree(process.pid)
    os._exit(1)
