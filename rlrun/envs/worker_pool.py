"""The parent's side of the env workers: starting them, calling them, and reporting failures."""

import contextlib
import os
import pickle
import select
import signal
import socket
import subprocess
import sys
from typing import Any

from rlrun.core.errors import RunError
from rlrun.envs.shared_rows import create_memory_file
from rlrun.envs.worker import Channel
from rlrun.rendering.frame_sink import FrameSink
from rlrun.utils.signals import block_stop_signals

SUPERVISOR_COMMAND = "from rlrun.envs.supervisor import supervise_workers; supervise_workers()"
SINGLE_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# The time that envs have to close: normally, and once one is known to hang.
CLOSE_TIMEOUT_SECONDS, HANG_CLOSE_TIMEOUT_SECONDS = 10.0, 1.0
MAX_POLL_MILLISECONDS = 2**31 - 1


class WorkerConnection(Channel):
    """Messages alternate in direction, so none waits in the reader's buffer, unseen by `poll`."""

    def __init__(self, connection: socket.socket, index: int, timeout: float | None) -> None:
        super().__init__(connection)
        self.name, self.timeout = f"Env worker {index}", timeout
        self._poller = select.poll()
        self._poller.register(connection, select.POLLIN)
        self.sink: FrameSink | None = None
        self.has_timed_out = False

    def send_request(self, method: str, *args: Any) -> None:
        self.send_bytes(pickle.dumps((method, args)))

    def send_bytes(self, request: bytes) -> None:
        with contextlib.suppress(ConnectionError):  # `receive_result` reports it
            self.socket.sendall(request)

    def wait_for_message(self) -> None:
        if not self._poller.poll(self.timeout and min(1000 * self.timeout, MAX_POLL_MILLISECONDS)):
            self.has_timed_out = True
            raise RunError(
                f"{self.name} hangs: it has not answered in {self.timeout:g} seconds. "
                "If the env is that slow, raise env.timeout."
            )

    def receive_result(self) -> Any:
        while True:
            kind, value = self._receive_or_raise()
            if kind == "result":
                return value
            if kind == "exit":
                raise RunError(f"{self.name} died: {_describe_exit(value)}.")
            if kind == "error":
                error_class, message = value
                if error_class is None:
                    raise RunError(f"{self.name} raised an exception.\n{message}\n")
                raise error_class(message)
            assert self.sink is not None
            if kind == "episode":
                self.sink.start_episode(value)
            else:
                self.sink.add_frame(lambda: self.call_method("render"))
            self.send_request("continue")

    def call_method(self, method: str, *args: Any) -> Any:
        self.send_request(method, *args)
        return self.receive_result()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)  # a forked process may have a copy of it
        self.reader.close()
        self.socket.close()

    def _receive_or_raise(self) -> Any:
        self.wait_for_message()
        try:
            return self.receive_message()
        except EOFError, ConnectionError, pickle.UnpicklingError:
            raise RunError(f"{self.name} died, and its exit status is unknown.") from None


class WorkerPool:
    def __init__(self, worker_count: int, timeout: float | None, preloads_torch: bool) -> None:
        self._command = "import torch; " * preloads_torch + SUPERVISOR_COMMAND
        self.workers: list[WorkerConnection] = []
        self._process: subprocess.Popen[bytes] | None = None
        self.memory_file = create_memory_file()
        try:
            self._start_workers(worker_count, timeout)
        except OSError as error:
            self.close()
            raise RunError(
                f"Cannot start {worker_count} env workers ({error}). Lower env.num_workers."
            ) from error

    def close(self) -> None:
        process, self._process = self._process, None
        for worker in self.workers:
            worker.close()
        if process is not None:
            hangs = any(worker.has_timed_out for worker in self.workers)
            try:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(HANG_CLOSE_TIMEOUT_SECONDS if hangs else CLOSE_TIMEOUT_SECONDS)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        with contextlib.suppress(OSError):  # it flushes again what a full device has refused
            self.memory_file.close()

    def _start_workers(self, worker_count: int, timeout: float | None) -> None:
        with contextlib.ExitStack() as child_sockets, block_stop_signals():
            descriptors = [self.memory_file.fileno()]
            for index in range(worker_count):
                parent_socket, child_socket = socket.socketpair()
                descriptors.append(child_sockets.enter_context(child_socket).fileno())
                self.workers.append(WorkerConnection(parent_socket, index, timeout))
            arguments = map(str, (os.getpid(), *descriptors))
            variables = dict.fromkeys(SINGLE_THREAD_VARIABLES, "1")
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", self._command, *arguments],
                env=os.environ | variables | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.DEVNULL,
                pass_fds=descriptors,
                process_group=0,  # Ctrl-C is for the run, which then closes its envs
            )


def _describe_exit(status: int) -> str:
    if status >= 0:
        return f"exit status {status}"
    cause = ", which the system also sends for lack of memory" * (-status == signal.SIGKILL)
    return f"signal {-status} ({signal.strsignal(-status)}){cause}"
