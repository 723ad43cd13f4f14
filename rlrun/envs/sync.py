"""Building envs in this process: for `env.backend=sync`, and in each worker of `subprocess`."""

import contextlib
from collections.abc import Sequence

from rlrun.core.errors import InputError
from rlrun.core.settings import EnvSettings
from rlrun.envs.construction import (
    WrappedEnv,
    apply_wrappers,
    import_env_code,
    is_library_env,
    make_unwrapped_env,
)
from rlrun.envs.generator_streams import GeneratorStreams
from rlrun.envs.gym import GymBackend
from rlrun.envs.observation_wrappers import check_no_running_statistics
from rlrun.rendering.frame_sink import FrameBroadcaster

# The settings of each env that this process has built, and whether it rendered.
_built_envs: set[tuple[str, bool]] = set()


class InstanceLimitError(InputError):
    """An env that this process has built before cannot be built again."""


def make_sync_backend(
    settings: EnvSettings,
    seeds: Sequence[int],
    broadcaster: FrameBroadcaster | None = None,
    allow_fewer: bool = False,
) -> GymBackend:
    """Build an env for each of `seeds`, which seed the global generators for its constructor."""
    import_env_code(settings)
    envs: list[WrappedEnv] = []
    streams = None if is_library_env(settings) else [GeneratorStreams(seed) for seed in seeds]
    with contextlib.ExitStack() as cleanup:
        for index in range(len(seeds)):
            key = repr(settings), broadcaster is not None
            try:
                with streams[index].activate_streams() if streams else contextlib.nullcontext():
                    env = make_unwrapped_env(settings, None if index else broadcaster)
                    cleanup.callback(env.close)
                    envs.append(apply_wrappers(env, settings))
            except InputError as error:
                if index and allow_fewer:
                    break
                if key in _built_envs:
                    raise InstanceLimitError(str(error)) from error
                raise
            _built_envs.add(key)
        if not settings.legacy_observations:
            check_no_running_statistics(envs[0].env)
        backend = GymBackend(envs, settings, streams and streams[: len(envs)])
        cleanup.pop_all()
    return backend
