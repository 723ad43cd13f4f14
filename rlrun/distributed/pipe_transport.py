"""Actors as child processes. Each is a new interpreter, since a fork would copy torch's threads."""

import contextlib
import multiprocessing
import os
import subprocess
import sys
from multiprocessing.connection import Connection

from rlrun.distributed.actor_worker import ActorLostError, ActorWorker
from rlrun.utils.orphans import watch_parent_process

DISCONNECT_ERRORS = (EOFError, ConnectionError)
CLOSE_TIMEOUT = 2


class PipeConnection:
    def __init__(self, setup: bytes) -> None:
        self._pipe, child_pipe = multiprocessing.Pipe()
        with child_pipe:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(child_pipe.fileno()), str(os.getpid())],
                env=os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.DEVNULL,
                pass_fds=[child_pipe.fileno()],
                process_group=0,  # Ctrl-C is for the learner, which then saves and ends its actors
            )
        self._send_message(setup)

    def send_request(self, step_count: int, weights: bytes) -> None:
        self._send_message(str(step_count).encode())
        self._send_message(weights)

    def poll_response(self, timeout: float) -> bytes | None:
        try:
            return self._pipe.recv_bytes() if self._pipe.poll(timeout) else None
        except (EOFError, OSError) as error:
            raise ActorLostError(f"its process ended with status {self._process.wait()}") from error

    def close(self) -> None:
        self._pipe.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(CLOSE_TIMEOUT)
        self._process.kill()
        self._process.wait()

    def _send_message(self, message: bytes) -> None:
        with contextlib.suppress(*DISCONNECT_ERRORS):  # `poll_response` reports it
            self._pipe.send_bytes(message)


def _serve_requests(pipe: Connection, parent_pid: int) -> None:
    watch_parent_process(parent_pid, lambda: os._exit(1))
    os.set_inheritable(pipe.fileno(), False)  # an env's own child must not keep it open
    with (
        contextlib.suppress(*DISCONNECT_ERRORS),
        contextlib.closing(ActorWorker(pipe.recv_bytes())) as worker,
    ):
        while True:
            pipe.send_bytes(worker.handle_request(int(pipe.recv_bytes()), pipe.recv_bytes()))


if __name__ == "__main__":
    _serve_requests(Connection(int(sys.argv[1])), int(sys.argv[2]))
    sys.stdout.flush()
    os._exit(0)  # tearing torch down takes half a second, which the learner would wait for
