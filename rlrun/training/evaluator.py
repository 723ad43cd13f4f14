"""Scoring a policy."""

import contextlib
import math
import reprlib
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

import numpy as np

from rlrun.algos.policy import Policy, PolicyState
from rlrun.core.errors import InputError
from rlrun.core.settings import Config
from rlrun.core.specs import Obs
from rlrun.core.transition import EpisodeRecord
from rlrun.envs.backend import Backend
from rlrun.envs.factory import SINGLE_INSTANCE_HINT, make_backend
from rlrun.envs.frame_stack import FrameStack
from rlrun.envs.info_columns import SUCCESS_KEY
from rlrun.envs.step_limit import select_step_limit
from rlrun.envs.vector import VectorEnv
from rlrun.rendering.frame_sink import FrameBroadcaster
from rlrun.utils.process import limit_threads, seed_global_generators
from rlrun.utils.resources import get_core_count
from rlrun.utils.seeding import Stream, create_generator, derive_seed

# Emulators cannot idle while the last games finish, so a machine without a GPU runs few of them.
MAX_CPU_ATARI_ENVS, MAX_GPU_ATARI_ENVS = 4, 32
MAX_ENVS = 20  # the default eval.episodes, so that all of them run at once


@dataclass(frozen=True)
class Evaluation:
    returns: list[float]
    lengths: list[int]
    capped: int  # the number of episodes that a step limit ended
    # For `is_success` and each of env.info_keys, its value in each episode, or None if absent.
    info_values: dict[str, list[float | None]] = field(default_factory=dict)

    @property
    def mean(self) -> float:
        return float(np.mean(self.returns))

    @property
    def std(self) -> float:
        return float(np.std(self.returns))

    @property
    def success_rate(self) -> float | None:
        """None if no episode reports `is_success`. Otherwise one that omits it has failed."""
        values = self.info_values.get(SUCCESS_KEY)
        return None if values is None else sum(map(bool, values)) / len(values)

    @property
    def info_means(self) -> dict[str, float]:
        """The mean of each of env.info_keys, over the episodes that report it."""
        return {
            key: fmean(x for x in values if x is not None)
            for key, values in self.info_values.items()
            if key != SUCCESS_KEY
        }

    def to_dict(self) -> dict[str, Any]:
        statistics = ("mean", "std", "success_rate", "info_means")
        return {name: getattr(self, name) for name in statistics} | vars(self)


class Evaluator:
    """Runs exactly the first `eval.episodes` episodes that start, each to its end.

    It has its own envs and random streams, so it cannot affect training, and one seed always
    gives the same episodes.
    """

    def __init__(
        self,
        policy: Policy,
        config: Config,
        check_stop: Callable[[], None] = lambda: None,
        broadcaster: FrameBroadcaster | None = None,
    ) -> None:
        self.policy, self._config = policy, config
        self._check_stop, self._broadcaster = check_stop, broadcaster
        self._backend: Backend | None = None

    def evaluate_policy(self) -> Evaluation:
        backend, config = self.open_envs(), self._config
        seed, episode_count, limit = config.seed, config.eval.episodes, config.eval.max_steps
        if limit == "auto":
            limit = select_step_limit(config.env, backend.step_limit)
        limit = min(limit, config.env.max_steps or limit)
        settings = config.env.model_copy(update={"max_steps": limit})
        envs = VectorEnv(backend, settings, seed, Stream.EVALUATION, episode_count)
        stack = FrameStack(envs.spaces, envs.num_envs, envs.settings.padding, self.policy.device)
        rng = create_generator(seed, Stream.EVALUATION)
        episodes: list[EpisodeRecord] = []
        state: PolicyState = None
        # With one thread, the score depends on the weights and the seed alone.
        with seed_global_generators(derive_seed(seed, Stream.EVALUATION)), limit_threads(1):
            envs.reset()
            stack.reset(envs.frames)
            while len(episodes) < episode_count:
                self._check_stop()
                action, state = self._select_action(stack.obs, state, rng)
                envs.send(action)
                result, ended_episodes = envs.recv()
                stack.push_frames(envs.frames, result.done)
                if state is not None:
                    state[result.done] = 0
                episodes += ended_episodes
        episodes.sort(key=lambda episode: episode.number)
        return Evaluation(
            [episode.score for episode in episodes],
            [episode.length for episode in episodes],
            sum(episode.capped for episode in episodes),
            _collect_info_values(episodes, [SUCCESS_KEY, *config.env.info_keys]),
        )

    def open_envs(self) -> Backend:
        if self._backend is None:
            settings, count = self._config.env, self._count_envs()
            with seed_global_generators(derive_seed(self._config.seed, Stream.EVALUATION)):
                self._backend = make_backend(
                    settings, count, get_core_count(), self._broadcaster, allow_fewer=True
                )
        if self._backend.spaces != self.policy.spaces:
            differences = self._backend.spaces.list_differences(self.policy.spaces)
            raise InputError(
                "The env's observations or actions are not those that the model was trained on. "
                + "; ".join(
                    f"{name}: {_format_value(new)} in the env, {_format_value(old)} in the model"
                    for name, new, old in differences
                )
                + "."
            )
        return self._backend

    def check_periodic_evaluation(self, has_local_actors: bool) -> None:
        """Refuse an env that cannot be built beside the training envs, if that will be needed."""
        config = self._config
        if config.env.id is None or not 0 < config.eval.every < (config.train.steps or math.inf):
            return
        try:
            with contextlib.ExitStack() as stack:
                if has_local_actors:  # they have not built their envs yet
                    with seed_global_generators(0):
                        stack.callback(make_backend(config.env, 1, 1).close)
                    stack.callback(self.close)
                self.open_envs()
        except InputError as error:
            raise InputError(
                f"eval.every={config.eval.every} needs another instance of the env during "
                f"training. {error}\n{SINGLE_INSTANCE_HINT}"
            ) from error

    def close(self) -> None:
        backend, self._backend = self._backend, None
        if backend is not None:
            backend.close()

    def _count_envs(self) -> int:
        config = self._config
        atari_limit = MAX_CPU_ATARI_ENVS if config.device == "cpu" else MAX_GPU_ATARI_ENVS
        limit = atari_limit if config.env.game else MAX_ENVS
        return 1 if self._broadcaster else min(config.eval.episodes, limit)

    def _select_action(
        self, obs: Obs, state: PolicyState, rng: np.random.Generator
    ) -> tuple[np.ndarray, PolicyState]:
        settings = self._config.eval
        action, state = self.policy.compute_step(obs, state, rng if settings.sample else None)
        if settings.epsilon:
            for index in np.flatnonzero(rng.random(len(action)) < settings.epsilon).tolist():
                action[index] = self.policy.sample_uniform_action(obs, index, rng)
        return action, state


def _collect_info_values(
    episodes: list[EpisodeRecord], keys: list[str]
) -> dict[str, list[float | None]]:
    """A value that is not finite counts as absent, and a key without any value is omitted."""
    columns = {key: [episode.columns.get(key, math.nan) for episode in episodes] for key in keys}
    return {
        key: [value if math.isfinite(value) else None for value in values]
        for key, values in columns.items()
        if any(map(math.isfinite, values))
    }


def _format_value(value: Any) -> str:
    if isinstance(value, tuple):
        value = value[0] if len(value) == 1 else list(value)
    return reprlib.Repr(maxlist=32, maxstring=80).repr(value)
