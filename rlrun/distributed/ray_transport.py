"""Joining a Ray cluster that the user runs. rlrun never starts one."""

import contextlib
import logging
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rlrun.core.errors import InputError
from rlrun.distributed.actor_worker import ActorLostError, ActorWorker
from rlrun.utils.imports import require_extra

UPLOAD_EXCLUDES = ["outputs", ".?*", "venv", "__pycache__", "checkpoints", "tensorboard"]


@contextlib.contextmanager
def connect_to_cluster(address: str, send_launch_directory: bool) -> Iterator[Any]:
    """Yields the `ray` module. The launch directory holds the user's modules and their files."""
    ray = require_extra("ray", "ray", "cluster.address")
    if ray.is_initialized():  # the caller's own connection
        yield ray
        return
    directory = {"working_dir": str(Path.cwd()), "excludes": UPLOAD_EXCLUDES}
    check_reachable(address)
    try:
        ray.init(
            address,
            runtime_env=directory if send_launch_directory else {},
            logging_level=logging.ERROR,
        )
    except (OSError, ValueError, RuntimeError) as error:
        raise _create_connection_error(address, error) from error
    try:
        yield ray
    finally:
        ray.shutdown()


def check_reachable(address: str) -> None:
    """Ray itself would retry for minutes, and with `local` it would start a cluster."""
    require_extra("ray", "ray", "cluster.address")
    if address == "auto":
        return
    try:
        url = urlsplit(address if "://" in address else f"//{address}")
        if url.port is None:
            raise ValueError("it has no port")
        socket.create_connection((url.hostname, url.port), timeout=5).close()
    except (OSError, ValueError) as error:
        raise _create_connection_error(address, error) from error


def _create_connection_error(address: str, error: Exception) -> InputError:
    return InputError(
        f"cluster.address={address}: cannot join a Ray cluster there ({error}). "
        "Start one with `ray start --head`, and give its HOST:PORT."
    )


class RayConnection:
    def __init__(self, ray: Any, use_gpu: bool, is_replacement: bool, setup: bytes) -> None:
        self._ray = ray
        self._response: Any = None
        self._actor = (
            ray.remote(ActorWorker)
            .options(
                # After a node is lost there may be no free core, so a replacement shares one.
                num_cpus=0 if is_replacement else 1,
                num_gpus=0.1 if use_gpu else 0,
                scheduling_strategy="SPREAD",
            )
            .remote(setup)
        )

    def send_request(self, step_count: int, weights: bytes) -> None:
        self._response = self._actor.handle_request.remote(step_count, weights)

    def poll_response(self, timeout: float) -> bytes | None:
        errors = self._ray.exceptions
        try:
            return self._ray.get(self._response, timeout=timeout)
        except errors.GetTimeoutError:
            return None
        except (errors.RayActorError, errors.ObjectLostError) as error:
            raise ActorLostError("its process or node is gone") from error

    def close(self) -> None:
        with contextlib.suppress(self._ray.exceptions.RayError):
            self._ray.get(self._actor.close.remote(), timeout=2)
        self._ray.kill(self._actor)
