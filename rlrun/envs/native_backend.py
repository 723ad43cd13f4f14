"""The backend for an env's own vector implementation, which steps all envs in one call."""

import copy
import sys
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode

from rlrun.core.errors import InputError, RunError
from rlrun.core.settings import EnvSettings
from rlrun.core.specs import Obs, Spaces
from rlrun.envs.backend import Backend, BackendStep
from rlrun.envs.construction import import_env_module, translate_construction_errors
from rlrun.envs.generator_streams import GeneratorStreams
from rlrun.envs.native_env import NativeEnv, NativeInfos, render_first_env
from rlrun.envs.spaces import describe_actions, describe_observations
from rlrun.rendering.frame_sink import FrameBroadcaster
from rlrun.rendering.wrappers import render_frame

MAX_REPLAYED_STEPS = 1_000_000


def list_unsupported_keys(settings: EnvSettings) -> Iterator[str]:
    """Yield the keys that are set and that act on each env alone."""
    for name in ("wrappers", "frame_size", "max_steps", "action_mask", "life_loss"):
        if getattr(settings, name):
            yield f"env.{name}"
    if settings.frame_skip != 1:
        yield "env.frame_skip"
    if settings.num_workers != "auto":
        yield "env.num_workers"


class NativeBackend(Backend):
    """All envs share one seed, so none is seeded again.

    Under next-step autoreset an env spends a step on its reset, which is no transition. Its row
    then repeats the transition of a running env (`source_rows`), as an episode of one step.
    """

    reseed_interval = sys.maxsize

    def __init__(
        self, settings: EnvSettings, num_envs: int, seed: int, broadcaster: FrameBroadcaster | None
    ) -> None:
        assert settings.id is not None
        name, kwargs = import_env_module(settings.id), copy.deepcopy(settings.kwargs)
        if name in gym.registry and gym.registry[name].vector_entry_point is None:
            raise InputError(
                f"env.backend=native: {name} has no vector_entry_point. Use env.backend=auto."
            )
        if broadcaster:
            kwargs["render_mode"] = "rgb_array"
        self._streams, self._broadcaster = GeneratorStreams(seed), broadcaster
        with self._streams.activate_streams(), translate_construction_errors(name, kwargs):
            self._native = NativeEnv(name, num_envs, kwargs)
        self.num_envs, self.step_limit = num_envs, self._native.step_limit
        self.max_log_rows = MAX_REPLAYED_STEPS // num_envs
        self._is_open = True
        try:
            self.spaces = self._describe_spaces(settings)
        except InputError:
            self.close()
            raise
        self._frames: Obs = ()  # as the env last returned them

    def reset(self, env_indices: np.ndarray, seeds: list[int] | None) -> tuple[Obs, np.ndarray]:
        mode, rows, self.source_rows = self._native.autoreset_mode, self.source_rows, None
        is_ending = np.zeros(self.num_envs, bool)
        is_ending[env_indices] = True
        if rows is not None:  # these have had their reset step
            is_ending &= rows == np.arange(self.num_envs)
        if seeds is not None or (mode != AutoresetMode.SAME_STEP and is_ending.all()):
            self._reset_envs(seeds[0] if seeds else None, None)
        elif mode == AutoresetMode.DISABLED:
            self._reset_envs(None, is_ending)
        elif mode == AutoresetMode.NEXT_STEP and is_ending.any():
            self.source_rows = _select_source_rows(is_ending)
        source_rows = env_indices if self.source_rows is None else self.source_rows[env_indices]
        if self._broadcaster and source_rows[0] == env_indices[0] == 0:
            self._broadcaster.start_episode(self._native.env.metadata.get("render_fps") or 30)
            self._broadcaster.add_frame(self._render_frame)
        return tuple(x[source_rows] for x in self._frames), np.zeros(len(env_indices), int)

    def send(self, actions: np.ndarray, is_active: np.ndarray) -> None:
        self._actions = self.spaces.actions.unflatten_batch(actions)

    def recv(self) -> BackendStep:
        native, previous_frames = self._native, self._frames
        result = self._streams.call_step(native.step_envs, self._actions)
        observations, reward, terminated, truncated, infos = result
        frames = self._frames = self._extract_frames(observations)
        done = terminated | truncated
        has_reset = native.autoreset_mode == AutoresetMode.SAME_STEP
        if has_reset and done.any():
            frames = self._insert_final_frames(done, infos, previous_frames)
        if (rows := self.source_rows) is not None:
            frames, reward, terminated = (
                tuple(x[rows] for x in frames),
                reward[rows],
                terminated[rows],
            )
            truncated = truncated[rows] | (rows != np.arange(self.num_envs))
            infos = infos.select_rows(rows)
        if self._broadcaster and not (has_reset and done[0]) and (rows is None or not rows[0]):
            self._broadcaster.add_frame(self._render_frame)
        lives = np.zeros(self.num_envs, int)
        return BackendStep(frames, reward, reward, terminated, truncated, lives, infos)

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            self._native.env.close()

    def _describe_spaces(self, settings: EnvSettings) -> Spaces:
        env = self._native.env
        leaves = describe_observations(env.single_observation_space, settings)
        return Spaces(tuple(leaves), describe_actions(env.single_action_space))

    def _reset_envs(self, seed: int | None, mask: np.ndarray | None) -> None:
        with self._streams.activate_streams(seed):
            frames = self._extract_frames(self._native.reset_envs(seed, mask)[0])
        if mask is not None:  # the env may return anything in the other rows
            for new, old in zip(frames, self._frames, strict=True):
                new[~mask] = old[~mask]
        self._frames = frames

    def _extract_frames(self, observations: Any) -> Obs:
        leaves = self.spaces.leaves
        frames = tuple(np.asarray(x.extract_array(observations), x.dtype) for x in leaves)
        for leaf, array in zip(leaves, frames, strict=True):
            if array.shape != (self.num_envs, *leaf.frame_shape):
                raise RunError(
                    f"The vector env gave an {leaf.name} of shape {array.shape}, but has "
                    f"{self.num_envs} envs whose single_observation_space says {leaf.frame_shape}."
                )
        return frames

    def _insert_final_frames(self, done: np.ndarray, infos: NativeInfos, previous: Obs) -> Obs:
        frames = tuple(array.copy() for array in self._frames)
        for index in np.flatnonzero(done).tolist():
            final = self._native.find_final_observation(infos, index)
            for leaf, array, old in zip(self.spaces.leaves, frames, previous, strict=True):
                array[index] = old[index] if final is None else leaf.extract_array(final)
        return frames

    def _render_frame(self) -> np.ndarray:
        return render_frame(self._native.env, render_first_env)


def _select_source_rows(is_resetting: np.ndarray) -> np.ndarray:
    """Give each resetting env the next running env, and each running env itself."""
    running_rows = np.flatnonzero(~is_resetting)
    positions = np.searchsorted(running_rows, np.arange(len(is_resetting)))
    return running_rows[positions % len(running_rows)]
