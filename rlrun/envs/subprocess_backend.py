"""The backend that steps envs in worker processes, between `send` and `recv`."""

import functools
import itertools
import pickle
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from rlrun.core.errors import InputError
from rlrun.core.settings import EnvSettings
from rlrun.core.specs import Obs
from rlrun.envs.backend import Backend, BackendStep, create_step
from rlrun.envs.construction import import_env_code, is_library_env, list_wrapper_names
from rlrun.envs.generator_streams import discard_cached_normal
from rlrun.envs.shared_rows import SharedRows, allocate_rows
from rlrun.envs.step_cost import StepCost
from rlrun.envs.sync import InstanceLimitError
from rlrun.envs.worker import EnvDescription, get_float_mode
from rlrun.envs.worker_pool import WorkerConnection, WorkerPool
from rlrun.rendering.frame_sink import FrameBroadcaster
from rlrun.utils.definitions import serialize_definitions

STEP_REQUEST = pickle.dumps(("step_envs", ()))
MIN_STARTUP_TIMEOUT_SECONDS = 60.0  # `env.timeout` may suit a step, and not the imports


class SubprocessBackend(Backend):
    """Each worker runs a `GymBackend` on consecutive envs, so results equal those of `sync`."""

    def __init__(
        self,
        settings: EnvSettings,
        seeds: list[int],
        worker_count: int,
        broadcaster: FrameBroadcaster | None = None,
        allow_fewer: bool = False,
    ) -> None:
        self._is_library_env = is_library_env(settings)
        self._workers: list[WorkerConnection] = []
        self._locations: list[tuple[WorkerConnection, int]] = []  # by env: its index in its worker
        self._pickled_infos: list[bytes] | None = None  # by worker, while a step is in progress
        self._pool, self._definitions = _start_workers(settings, worker_count)
        try:
            self._build_envs(settings, seeds, broadcaster, allow_fewer)
        except BaseException:
            self.close()
            raise

    def reset(self, env_indices: np.ndarray, seeds: list[int] | None) -> tuple[Obs, np.ndarray]:
        locations = [(*self._locations[x], i) for i, x in enumerate(env_indices.tolist())]
        float_mode, workers = get_float_mode() if seeds else b"", []
        for worker, group in itertools.groupby(locations, lambda location: location[0]):
            _, indices, positions = map(list, zip(*group, strict=True))
            worker_seeds = seeds and [seeds[position] for position in positions]
            worker.send_request("reset_envs", indices, worker_seeds, float_mode)
            workers.append(worker)
        for worker in workers:
            worker.receive_result()
        self._mirror_generator_swap()
        return tuple([x[env_indices] for x in self._rows.frames]), self._rows.lives[env_indices]

    def send(self, actions: np.ndarray, is_active: np.ndarray) -> None:
        self._rows.actions[...], self._rows.is_active[...] = actions, is_active
        for worker in self._workers:
            worker.send_bytes(STEP_REQUEST)
        self._pickled_infos = []

    def recv(self) -> BackendStep:
        # The last worker to start is usually the last to finish, so this process then wakes once.
        # A worker that renders needs answers, and so cannot wait for its turn.
        if self._workers[0].sink is None and not self._pickled_infos:
            self._workers[-1].wait_for_message()
        infos, rows = self._wait_for_step(self.worker_count), self._rows
        self._pickled_infos = None
        self._mirror_generator_swap()
        frames = tuple([view.copy() for view in rows.frames])
        return create_step(frames, rows.results, PickledInfos(infos, self.num_envs))

    def call_function(self, function: Callable[..., Any], *args: Any) -> Any:
        if self._pickled_infos is not None:
            self._wait_for_step(1)
        return self._workers[0].call_method("call_backend", "call_function", function, *args)

    def measure_cost(self) -> StepCost:
        return self._workers[0].call_method("measure_cost")

    def get_wrapper_state(self, env_index: int) -> list[Any]:
        if not self.has_reward_wrappers:
            return []
        worker, index = self._locations[env_index]
        return worker.call_method("call_backend", "get_wrapper_state", index)

    def set_wrapper_state(self, env_index: int, state: list[Any]) -> None:
        worker, index = self._locations[env_index]
        worker.call_method("call_backend", "set_wrapper_state", index, state)

    def close(self) -> None:
        self._pool.close()

    def _wait_for_step(self, worker_count: int) -> list[bytes]:
        """Wait for the first `worker_count` workers, and return their infos."""
        infos = self._pickled_infos
        assert infos is not None
        infos += [worker.receive_result() for worker in self._workers[len(infos) : worker_count]]
        return infos

    def _mirror_generator_swap(self) -> None:
        if not self._is_library_env:
            discard_cached_normal()

    def _build_envs(
        self,
        settings: EnvSettings,
        seeds: list[int],
        broadcaster: FrameBroadcaster | None,
        allow_fewer: bool,
    ) -> None:
        workers, definitions = self._pool.workers, self._definitions
        workers[0].sink = broadcaster
        for worker, part in zip(workers, np.array_split(seeds, len(workers)), strict=True):
            arguments = part.tolist(), worker.sink is not None, allow_fewer
            worker.send_request("build_envs", definitions, settings, *arguments)
        descriptions = _receive_descriptions(workers, allow_fewer)
        self._workers, self.worker_count = list(descriptions), len(descriptions)
        _, self.spaces, self.step_limit, self.has_reward_wrappers = descriptions[self._workers[0]]
        if any(description.spaces != self.spaces for description in descriptions.values()):
            raise InputError("The env's instances differ in their observation or action spaces.")
        self.num_envs = sum(description.num_envs for description in descriptions.values())

        allocate_rows(self._pool.memory_file, self.spaces, self.num_envs)
        self._rows = SharedRows(self._pool.memory_file.fileno(), self.spaces, slice(None))
        for worker, description in descriptions.items():
            start, count = len(self._locations), description.num_envs
            self._locations += [(worker, index) for index in range(count)]
            worker.call_method("map_rows", slice(start, start + count))
            worker.timeout = settings.timeout
            worker.name += f" (env {start}{f' to {start + count - 1}' * (count > 1)})"


class PickledInfos(Sequence[dict[str, Any]]):
    """The infos of one step. Most are never read, so they are unpickled on first use."""

    def __init__(self, parts: list[bytes], length: int) -> None:
        self._parts, self._length = parts, length

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        return self._infos[index]

    @functools.cached_property
    def _infos(self) -> list[dict[str, Any]]:
        return [info for part in self._parts for info in pickle.loads(part)]


def _start_workers(settings: EnvSettings, worker_count: int) -> tuple[WorkerPool, bytes]:
    """Return the pool, and the definitions that its workers need to build the env."""
    module_names = import_env_code(settings)  # an info may hold instances of their classes
    definitions = serialize_definitions(settings.id, list_wrapper_names(settings))
    # If the env imports torch, the workers share one import: it takes 2 s and 200 MB.
    uses_torch = b"torch" in definitions or any(
        isinstance(value, ModuleType) and value.__name__.partition(".")[0] == "torch"
        for name in module_names - {"__main__"}
        for value in getattr(sys.modules.get(name), "__dict__", {}).values()
    )
    timeout = settings.timeout and max(settings.timeout, MIN_STARTUP_TIMEOUT_SECONDS)
    return WorkerPool(worker_count, timeout, uses_torch), definitions


def _receive_descriptions(
    workers: list[WorkerConnection], allow_fewer: bool
) -> dict[WorkerConnection, EnvDescription]:
    """With `allow_fewer`, workers that could build no env are left out."""
    descriptions, errors = {}, []
    for worker in workers:
        try:
            descriptions[worker] = worker.receive_result()
        except InputError as error:
            errors.append(error)
    if not descriptions:
        raise errors[0]
    if errors and not allow_fewer:
        raise InstanceLimitError(str(errors[0]))
    return descriptions
