"""The learner's side: requesting transitions from actors, and replacing lost actors."""

import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from rlrun.algos.apex import Apex
from rlrun.core.errors import RunError
from rlrun.core.state import State
from rlrun.core.transition import EpisodeRecord
from rlrun.distributed.actor_worker import ActorConnection, ActorLostError
from rlrun.storage.serialization import decode_message, encode_message
from rlrun.training.collector import Collector

MAX_CONSECUTIVE_FAILURES = 3
SLOW_ACTOR_WARNING_SECONDS = 120

log = logging.getLogger(__name__)


class ActorPool(Collector):
    """Each `collect_step` adds one actor's batch of transitions.

    With `algo.hold_ratio`, batches are added in request order, and each is followed by the updates
    that it makes due. The result then does not depend on timing.
    """

    saved = ("actor_steps", "actor_episodes", "actor_starts", "actor_restarts")

    def __init__(
        self,
        learner: Apex,
        connect: Callable[[State], ActorConnection],
        check_stop: Callable[[], None],
    ) -> None:
        self.learner, self.settings, self.progress = learner, learner.settings, learner.progress
        self.actor_steps, self.actor_episodes, self.actor_starts, self._failure_counts = (
            [0] * self.settings.actors for _ in range(4)
        )
        self.actor_restarts = 0
        self._connect, self._check_stop = connect, check_stop
        self._connections: list[ActorConnection] = []
        self._requested_steps: dict[int, int] = {}  # by actor, in request order
        self._weights, self._weights_update_count = b"", -1

    def reset(self) -> None:
        pass

    def collect_step(self) -> list[EpisodeRecord]:
        learner, settings = self.learner, self.settings
        startup_time = None if self._connections else time.perf_counter()
        if startup_time is not None:
            self._connections = [self._start_actor(x, False) for x in range(settings.actors)]
        if not self._requested_steps:  # at the start of each budget
            self._request_from_idle_actors()
        is_async = not settings.hold_ratio and self.progress.steps >= settings.learning_starts
        response = self._poll_any_actor() if is_async else self._wait_for_oldest_request()
        episodes = self._add_response(*response, startup_time) if response else []
        self._request_from_idle_actors()
        learner.run_updates(settings.updates if is_async else learner.count_pending_updates())
        return episodes

    def close(self) -> None:
        connections, self._connections = self._connections, []
        with ThreadPoolExecutor(64) as pool:  # concurrently, since each may take seconds
            list(pool.map(lambda connection: connection.close(), connections))

    def get_counters(self) -> State:
        names = ("actor_steps", "actor_episodes", "actor_restarts")
        return {name: getattr(self, name) for name in names}

    def load_state_dict(self, state: State) -> None:
        super().load_state_dict(state)
        self.is_exact = False  # the actors start new episodes

    def _start_actor(self, actor: int, is_replacement: bool) -> ActorConnection:
        self.actor_starts[actor] += 1
        return self._connect(
            {
                "actor": actor,
                "start": self.actor_starts[actor],
                "is_replacement": is_replacement,
                "steps": self.actor_steps[actor],
                "episodes": self.actor_episodes[actor],
            }
        )

    def _request_from_idle_actors(self) -> None:
        for actor in range(self.settings.actors):
            if actor not in self._requested_steps and (steps := self._count_steps(actor)) > 0:
                self._requested_steps[actor] = steps
                self._send_request(actor)

    def _count_steps(self, actor: int) -> int:
        """The steps of the actor's next request: `algo.handover`, within the budget."""
        settings, progress = self.settings, self.progress
        budget = progress.step_budget
        remaining = budget - progress.steps if budget else settings.handover
        if settings.handover_episodes:
            episode_quota = (progress.episode_budget or math.inf) / settings.actors
            remaining *= self.actor_episodes[actor] < episode_quota
        elif budget:
            remaining -= sum(self._requested_steps.values())
        num_envs = self.learner.context.num_envs
        return math.ceil(min(remaining, settings.handover) / num_envs) * num_envs

    def _send_request(self, actor: int) -> None:
        if self._weights_update_count != self.learner.update_count:
            self._weights = bytes(encode_message({"weights": self.learner.model.state_dict()}))
            self._weights_update_count = self.learner.update_count
        self._connections[actor].send_request(self._requested_steps[actor], self._weights)

    def _wait_for_oldest_request(self) -> tuple[int, bytes]:
        actor = next(iter(self._requested_steps))
        warning_time = time.monotonic() + SLOW_ACTOR_WARNING_SECONDS
        while (message := self._poll_actor(actor, timeout=0.2)) is None:
            self._check_stop()
            if time.monotonic() > warning_time:
                log.warning("Waiting for actor %d: its env is slow, or it has no free core.", actor)
                warning_time = math.inf
        return actor, message

    def _poll_any_actor(self) -> tuple[int, bytes] | None:
        responses = ((actor, self._poll_actor(actor, timeout=0)) for actor in self._requested_steps)
        return next(((actor, message) for actor, message in responses if message), None)

    def _poll_actor(self, actor: int, timeout: float) -> bytes | None:
        try:
            return self._connections[actor].poll_response(timeout)
        except ActorLostError as error:
            self._check_stop()  # a scheduler signals every process of a job
            self._failure_counts[actor] += 1
            if self._failure_counts[actor] >= MAX_CONSECUTIVE_FAILURES:
                raise RunError(f"Actor {actor} keeps dying: {error}.") from error
            log.warning("Actor %d was lost: %s. Restarting it.", actor, error)
            self.actor_restarts += 1
            self._connections[actor].close()
            self._connections[actor] = self._start_actor(actor, True)
            self._send_request(actor)
            return None

    def _add_response(
        self, actor: int, message: bytes, startup_time: float | None
    ) -> list[EpisodeRecord]:
        """`startup_time` is when the actors were started, if this is their first response."""
        learner, batch, first_step = self.learner, decode_message(message), self.progress.steps
        if "error" in batch:
            raise RunError(f"Actor {actor} failed. {batch['error']}")
        if startup_time is not None:
            startup_seconds = time.perf_counter() - startup_time - batch["seconds"]
            learner.context.executor.timer.seconds["overhead"] += max(startup_seconds, 0)
        del self._requested_steps[actor]
        self._failure_counts[actor] = 0
        learner.add_transitions(batch)
        self.progress.steps += batch["steps"]
        self.actor_steps[actor] += batch["steps"]
        self.actor_episodes[actor] += len(batch["episodes"])
        learner.metrics[f"actor_{actor}/steps_per_second"] = batch["steps"] / batch["seconds"]
        columns = {"actor": actor, "replay_size": len(learner.replay)}
        return [
            episode._replace(step=first_step + episode.step, columns=episode.columns | columns)
            for episode in map(EpisodeRecord._make, batch["episodes"])
        ]
