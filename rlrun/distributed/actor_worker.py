"""An actor's side of the protocol: it receives weights and returns transitions, as data alone."""

import contextlib
import pkgutil
import time
from typing import Protocol

from rlrun.algos.apex import ApexActor
from rlrun.core.errors import format_error
from rlrun.core.state import State
from rlrun.core.transition import EpisodeRecord
from rlrun.storage.serialization import decode_message, encode_message
from rlrun.training.local_collector import LocalCollector


class ActorLostError(Exception):
    """The actor's process or machine is gone."""


class ActorConnection(Protocol):
    """The learner's end. An actor has one request at a time, which bounds every queue."""

    def send_request(self, step_count: int, weights: bytes) -> None: ...

    def poll_response(self, timeout: float) -> bytes | None:
        """None after `timeout` seconds. Raises `ActorLostError`."""

    def close(self) -> None: ...


class ActorWorker:
    """`setup["builder"]` names a context manager that builds the collector from `setup`."""

    def __init__(self, setup: bytes) -> None:
        self._setup = decode_message(setup)
        self._resources = contextlib.ExitStack()
        self._collector: LocalCollector | None = None

    def handle_request(self, step_count: int, weights: bytes) -> bytes:
        try:
            return bytes(encode_message(self._collect_transitions(step_count, weights)))
        except Exception as error:
            return bytes(encode_message({"error": format_error(error)}))

    def close(self) -> None:
        self._resources.close()

    def _collect_transitions(self, step_count: int, weights: bytes) -> State:
        if self._collector is None:
            open_collector = pkgutil.resolve_name(self._setup["builder"])
            self._collector = self._resources.enter_context(open_collector(self._setup))
            self._collector.reset()
        start_time, actor = time.perf_counter(), self._collector.agent
        assert isinstance(actor, ApexActor)
        actor.model.load_state_dict(decode_message(weights)["weights"])
        progress, first_step = actor.context.progress, actor.context.progress.steps
        episodes: list[EpisodeRecord] = []
        while progress.steps < first_step + step_count:
            episodes += self._collector.collect_step()
            if episodes and actor.settings.handover_episodes:
                break
        progress.episodes += len(episodes)
        return actor.export_transitions() | {
            "steps": progress.steps - first_step,
            "episodes": [tuple(x._replace(step=x.step - first_step)) for x in episodes],
            "seconds": time.perf_counter() - start_time,
        }
