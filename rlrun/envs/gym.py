"""The backend that steps Gymnasium envs in turn."""

import contextlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rlrun.core.errors import InputError, RunError
from rlrun.core.settings import EnvSettings
from rlrun.core.specs import Obs, ObservationSpec, Spaces
from rlrun.envs import legacy_api
from rlrun.envs.backend import RESULT_DTYPES, Backend, BackendStep, create_step
from rlrun.envs.construction import WrappedEnv
from rlrun.envs.generator_streams import GeneratorStreams
from rlrun.envs.reward_wrappers import RewardNormalizers
from rlrun.envs.scalars import to_scalar
from rlrun.envs.spaces import describe_actions, describe_observations
from rlrun.envs.step_limit import read_step_limit


class GymBackend(Backend):
    def __init__(
        self, envs: list[WrappedEnv], settings: EnvSettings, streams: list[GeneratorStreams] | None
    ) -> None:
        """`streams` is None for envs that are known not to use the global generators."""
        self.envs = [wrapped.env for wrapped in envs]
        self.num_envs, self._streams = len(envs), streams
        self._step_functions: list[Callable[[Any], Any]] = [
            partial(streams[index].call_step, env.step) if streams else env.step
            for index, env in enumerate(self.envs)
        ]
        first, _, normalization = envs[0]
        leaves = describe_observations(first.observation_space, settings, normalization)
        actions = describe_actions(first.action_space, settings.legacy_observations)
        self.spaces = Spaces(tuple(leaves), actions)
        self.step_limit = read_step_limit(first)
        self._recorders = [x.reward_recorder for x in envs if x.reward_recorder is not None]
        self.has_reward_wrappers = bool(self._recorders)
        self._reward_normalizers = [RewardNormalizers(env) for env in self.envs]
        self._observations: list[Any] = [None] * self.num_envs
        self.set_result_arrays([np.zeros(self.num_envs, x) for x in RESULT_DTYPES.values()])

    def reset(self, env_indices: np.ndarray, seeds: list[int] | None) -> tuple[Obs, np.ndarray]:
        lives = []
        for position, index in enumerate(env_indices):
            self._observations[index], info = self._reset_env(index, seeds and seeds[position])
            lives.append(info.get("lives", 0))
        observations = [self._observations[index] for index in env_indices]
        frames = self._stack_observations(observations)
        if seeds is not None:
            for leaf, array in zip(self.spaces.leaves, frames, strict=True):
                _check_conversion(leaf, observations[0], array[0])
        return frames, np.array(lives)

    def send(self, actions: np.ndarray, is_active: np.ndarray) -> None:
        self._actions = actions.copy()  # an env may write into its action
        self._is_active = is_active

    def recv(self) -> BackendStep:
        frames, infos = self.step_envs(self._actions, self._is_active)
        return create_step(frames, self._results, infos)

    def set_result_arrays(self, arrays: list[np.ndarray]) -> None:
        """Give `step_envs` an array to write into for each of `RESULT_DTYPES`."""
        self._results = arrays
        self._result_views: list[Any] = [array.data for array in arrays]  # faster for one element

    def step_envs(self, actions: np.ndarray, is_active: Any) -> tuple[Obs, list[dict[str, Any]]]:
        rewards, env_rewards, terminations, truncations, lives = self._result_views
        observations, recorders = self._observations, self._recorders
        infos: list[dict[str, Any]] = []
        idle_info: dict[str, Any] = {}
        for i, step in enumerate(self._step_functions):
            try:
                observations[i], reward, terminated, truncated, info = (
                    step(actions[i])
                    if is_active[i]
                    else (observations[i], 0.0, False, False, idle_info)
                )
            except ValueError as error:
                legacy_api.diagnose_step_failure(error)
                raise
            rewards[i] = reward = reward if type(reward) is float else to_scalar(reward, "reward")
            env_rewards[i] = recorders[i].pop_total(reward) if recorders else reward
            terminations[i] = terminated is not False and to_scalar(terminated, "terminated")
            truncations[i] = truncated is not False and to_scalar(truncated, "truncated")
            lives[i] = info.get("lives", 0)
            infos.append(info)
        return self._stack_observations(observations), infos

    def call_function(self, function: Callable[..., Any], *args: Any) -> Any:
        return function(self.envs[0], *args)

    def get_wrapper_state(self, env_index: int) -> list[Any]:
        return self._reward_normalizers[env_index].get_state()

    def set_wrapper_state(self, env_index: int, state: list[Any]) -> None:
        self._reward_normalizers[env_index].set_state(state)

    def close(self) -> None:
        envs, self.envs, self._step_functions = self.envs, [], []
        for env in envs:
            env.close()

    def _reset_env(self, index: int, seed: Any) -> tuple[Any, dict[str, Any]]:
        env = self.envs[index]
        if self._recorders:
            self._recorders[index].total = 0.0
        streams = self._streams
        try:
            with streams[index].activate_streams(seed) if streams else contextlib.nullcontext():
                result = env.reset(seed=seed)
        except TypeError, ValueError:
            legacy_api.diagnose_reset_failure(env)
            raise
        if not legacy_api.is_reset_result(result):
            raise InputError(legacy_api.RESET_MESSAGE)
        return result

    def _stack_observations(self, observations: list[Any]) -> Obs:
        return tuple([_stack_leaf(leaf, observations) for leaf in self.spaces.leaves])


def _stack_leaf(leaf: ObservationSpec, observations: list[Any]) -> np.ndarray:
    arrays = [leaf.extract_array(x) for x in observations] if leaf.path else observations
    frames = np.array(arrays, dtype=leaf.dtype)
    if frames.shape[1:] != leaf.frame_shape:
        raise RunError(
            f"The env gave an {leaf.name} of shape {frames.shape[1:]}, "
            f"but its observation space says {leaf.frame_shape}."
        )
    return frames


def _check_conversion(leaf: ObservationSpec, observation: Any, converted: np.ndarray) -> None:
    original = np.asarray(leaf.extract_array(observation))
    if converted.dtype.kind != "f" and not np.allclose(original, converted, rtol=0.01, atol=0):
        raise RunError(
            f"The env gave an {leaf.name} of dtype {original.dtype}, with values that the "
            f"{leaf.dtype} of its observation space cannot hold. Correct the space's dtype."
        )
