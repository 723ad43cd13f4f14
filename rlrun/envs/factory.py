"""Choosing the backend for a config's env."""

import contextlib
import logging
from dataclasses import dataclass

from rlrun.core.errors import InputError, RlrunError, RunError
from rlrun.core.settings import EnvSettings
from rlrun.envs.backend import Backend
from rlrun.envs.construction import import_env_code, import_env_module
from rlrun.envs.generator_streams import peek_global_seed
from rlrun.envs.info_columns import check_info_keys
from rlrun.envs.native_backend import NativeBackend, list_unsupported_keys
from rlrun.envs.native_env import is_vector_only
from rlrun.envs.step_cost import (
    StepCost,
    are_workers_faster,
    measure_step_cost,
    select_worker_count,
)
from rlrun.envs.subprocess_backend import SubprocessBackend
from rlrun.envs.sync import InstanceLimitError, make_sync_backend
from rlrun.rendering.frame_sink import FrameBroadcaster
from rlrun.utils.seeding import create_generator

RESEED_INTERVAL = 1_000
MAX_SINGLE_INSTANCE_WORKERS = 256
SINGLE_INSTANCE_HINT = (
    "If the env allows one instance in each process, leave env.backend and env.num_workers at "
    "auto. If it allows only one at a time, set env.num_envs=1 eval.every=0: "
    "the final evaluation starts after the training env is closed."
)

log = logging.getLogger(__name__)

_step_costs: dict[str, StepCost] = {}  # by settings, so that evaluation times no env again


def make_backend(
    settings: EnvSettings,
    num_envs: int,
    thread_count: int,
    broadcaster: FrameBroadcaster | None = None,
    allow_fewer: bool = False,
) -> Backend:
    """Build `num_envs` envs for `thread_count` cores.

    With `allow_fewer`, which evaluation sets, an env that limits its instances gets as many as it
    allows. What constructors draw from the global generators follows from NumPy's global state.
    """
    check_info_keys(settings.info_keys)
    if broadcaster and not broadcaster.sinks:
        broadcaster = None
    reseed_interval = RESEED_INTERVAL
    if settings.game is not None:
        from rlrun.envs import atari, atari_single

        if atari_single.uses_native_backend(settings):
            thread_count = thread_count if settings.num_workers == "auto" else settings.num_workers
            return atari.AtariBackend(settings, num_envs, thread_count, broadcaster)
        if settings.backend == "native":
            raise InputError(
                "env.backend=native: ALE's vector env needs env.frame_size, env.resize=area and "
                "one env.frame_skip, and takes no env.crop_top, env.wrappers or env.kwargs other "
                "than full_action_space. Use env.backend=auto."
            )
        reseed_interval = atari.RESEED_INTERVAL

    seeds = create_generator(peek_global_seed()).integers(2**31, size=num_envs).tolist()
    is_native = settings.game is None and _uses_native_env(settings)
    if is_native and not allow_fewer:  # an evaluation seeds each episode, so each env is separate
        return NativeBackend(settings, num_envs, seeds[0], broadcaster)
    try:
        builder = _BackendBuilder(settings, seeds, thread_count, broadcaster, allow_fewer)
        backend = builder.build_backend(prefers_sync=is_native)
    except InstanceLimitError as error:
        if allow_fewer or num_envs == 1:
            raise
        raise InputError(
            f"The env cannot be built env.num_envs={num_envs} times. {error}\n"
            + SINGLE_INSTANCE_HINT
        ) from error
    backend.reseed_interval = reseed_interval
    return backend


def _uses_native_env(settings: EnvSettings) -> bool:
    assert settings.id is not None
    import_env_code(settings)
    keys = ", ".join(list_unsupported_keys(settings))
    if settings.backend == "native" and keys:
        raise InputError(f"env.backend=native cannot apply {keys}. Use env.backend=auto.")
    if settings.backend == "auto" and is_vector_only(import_env_module(settings.id)):
        return not keys
    return settings.backend == "native"


@dataclass
class _BackendBuilder:
    """Chooses between `sync` and `subprocess`, whose results are the same."""

    settings: EnvSettings
    seeds: list[int]
    core_count: int
    broadcaster: FrameBroadcaster | None
    allow_fewer: bool

    def build_backend(self, prefers_sync: bool) -> Backend:
        settings, num_envs = self.settings, len(self.seeds)
        if settings.backend == "sync":
            return self._build_sync()
        if settings.num_workers != "auto":
            # Evaluation has more envs than training, and keeps a process for each one too.
            has_one_each = settings.num_workers >= settings.num_envs
            return self._build_subprocess(num_envs if has_one_each else settings.num_workers)
        try:
            if settings.backend == "subprocess":
                return self._build_workers()
            return self._build_sync() if prefers_sync or num_envs == 1 else self._build_fastest()
        except InstanceLimitError:
            if num_envs <= MAX_SINGLE_INSTANCE_WORKERS:
                with contextlib.suppress(InputError, RunError):
                    return self._build_subprocess(num_envs)
            raise

    def _build_fastest(self) -> Backend:
        num_envs, cost = len(self.seeds), self._get_cost(in_worker=False)
        if not are_workers_faster(cost, num_envs, self.core_count):
            return self._build_sync()
        try:
            return self._build_subprocess(select_worker_count(cost, num_envs, self.core_count))
        except InstanceLimitError:
            raise
        except RlrunError as error:
            backend = self._build_sync()
            log.warning("The envs step in turn, since worker processes failed: %s", error)
            return backend

    def _build_workers(self) -> Backend:
        """No env is built in this process, which a crash of the env therefore cannot end."""
        num_envs = len(self.seeds)
        if num_envs <= self.core_count:
            return self._build_subprocess(num_envs)
        cost = self._get_cost(in_worker=True)
        worker_count = select_worker_count(cost, num_envs, self.core_count)
        return self._build_subprocess(max(worker_count, self.core_count))

    def _build_sync(self) -> Backend:
        return make_sync_backend(self.settings, self.seeds, self.broadcaster, self.allow_fewer)

    def _build_subprocess(self, worker_count: int) -> Backend:
        worker_count = min(worker_count, len(self.seeds))
        return SubprocessBackend(
            self.settings, self.seeds, worker_count, self.broadcaster, self.allow_fewer
        )

    def _get_cost(self, in_worker: bool) -> StepCost:
        if (key := repr(self.settings)) not in _step_costs:
            if in_worker:
                with contextlib.closing(SubprocessBackend(self.settings, [0], 1)) as remote:
                    _step_costs[key] = remote.measure_cost()
            else:
                with contextlib.closing(make_sync_backend(self.settings, [0])) as local:
                    _step_costs[key] = measure_step_cost(local)
        return _step_costs[key]
