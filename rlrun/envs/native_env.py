"""An env's own vector implementation, with its arrays and its autoreset mode normalized."""

import copy
import functools
import logging
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space, concatenate, create_empty_array, iterate

from rlrun.core.errors import RunError
from rlrun.core.trees import iterate_leaves

FINAL_OBSERVATION_KEYS = ("final_obs", "final_observation")

log = logging.getLogger(__name__)


class NativeEnv:
    """Takes and returns NumPy arrays, which it does not reuse, whatever the env works with."""

    def __init__(self, name: str, num_envs: int, kwargs: dict[str, Any]) -> None:
        self.env: Any = gym.make_vec(name, num_envs, "vector_entry_point", **kwargs)
        self.num_envs = num_envs
        # ALE's metadata is shared between its instances.
        mode = getattr(self.env, "autoreset_mode", None) or self.env.metadata.get("autoreset_mode")
        self.autoreset_mode = AutoresetMode(mode or AutoresetMode.NEXT_STEP)
        self.step_limit: int | None = self.env.unwrapped.spec.kwargs.get("max_episode_steps")
        self._convert_input: Callable[[np.ndarray], Any] = np.array
        self._has_warned = False

    def reset_envs(
        self, seed: int | None, mask: np.ndarray | None = None
    ) -> tuple[Any, NativeInfos]:
        options = None if mask is None else {"reset_mask": self._convert_input(mask)}
        observations, info = self.env.reset(seed=seed, options=options)
        _, first = next(iterate_leaves(observations))
        if (torch := sys.modules.get("torch")) and isinstance(first, torch.Tensor):
            self._convert_input = functools.partial(torch.tensor, device=first.device)
        return _convert_output(observations), NativeInfos(info, self.num_envs)

    def step_envs(
        self, actions: Any
    ) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, NativeInfos]:
        observations, *scalars, info = self.env.step(_map_arrays(actions, self._convert_input))
        reward, terminated, truncated = map(
            self._convert_scalars, scalars, (float, bool, bool), strict=True
        )
        infos = NativeInfos(info, self.num_envs)
        return _convert_output(observations), reward, terminated, truncated, infos

    def find_final_observation(self, infos: NativeInfos, index: int) -> Any:
        """Under same-step autoreset, the last observation of the episode that ended, or None."""
        final = next((infos.batch[x] for x in FINAL_OBSERVATION_KEYS if x in infos.batch), None)
        if final is None:
            if not self._has_warned:
                self._has_warned = True
                log.warning(
                    'The vector env resets in the same step and gives no info["final_obs"]. '
                    "The observation before an episode's last one takes its place."
                )
            return None
        if isinstance(final, list) or (isinstance(final, np.ndarray) and final.dtype == object):
            return _convert_output(final[index])
        return _map_arrays(final, lambda array: array[index])

    def _convert_scalars(self, values: Any, dtype: type) -> np.ndarray:
        array = np.asarray(_convert_output(values), dtype)
        if array.size != self.num_envs:
            raise RunError(
                f"The vector env's step() gave rewards or flags of shape {array.shape}, and must "
                f"give one for each of its {self.num_envs} envs."
            )
        return array.reshape(-1)


class NativeInfos(Sequence[dict[str, Any]]):
    """The info of each env, from the dict of batches that a vector env returns."""

    def __init__(self, info: Mapping[str, Any], num_envs: int) -> None:
        self._info, self._num_envs = info, num_envs
        self._rows: Any = range(num_envs)

    def select_rows(self, rows: np.ndarray) -> NativeInfos:
        infos = copy.copy(self)
        infos._rows = rows
        return infos

    @functools.cached_property
    def batch(self) -> dict[str, Any]:
        return _convert_output(self._info)

    def __len__(self) -> int:
        return self._num_envs

    def __getitem__(self, index: Any) -> Any:
        info = self._select_row(self.batch, self._rows[index])
        return info.get("final_info") or info

    def _select_row(self, batch: Mapping[str, Any], index: int) -> dict[str, Any]:
        row = {}
        for key, value in batch.items():
            is_mask = isinstance(key, str) and key.startswith("_") and key[1:] in batch
            if is_mask or (f"_{key}" in batch and not batch[f"_{key}"][index]):
                continue
            if isinstance(value, Mapping):
                value = self._select_row(value, index)
            elif isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0:
                value = value[index] if len(value) == self._num_envs else value
            row[key] = value
        return row


class SingleNativeEnv(gym.Env[Any, Any]):
    """A vector env of size 1 as an ordinary env, which can be wrapped, seeded and reset alone."""

    def __init__(self, name: str, kwargs: dict[str, Any]) -> None:
        self._native = NativeEnv(name, 1, kwargs)
        env = self._native.env
        self.observation_space, self.action_space = (
            env.single_observation_space,
            env.single_action_space,
        )
        self.metadata, self.render_mode = env.metadata, env.render_mode
        self.step_limit = self._native.step_limit
        self._batch_space = batch_space(self.observation_space, 1)
        self._observation: Any = None
        self._frame: Any = None
        self._has_autoreset = False

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._has_autoreset = False
        observations, infos = self._native.reset_envs(seed)
        self._observation = next(iterate(self._batch_space, observations))
        return self._observation, infos[0]

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        native, space = self._native, self.action_space
        actions = concatenate(space, [action], create_empty_array(space, 1))
        observations, reward, terminated, truncated, infos = native.step_envs(actions)
        is_done = terminated[0] or truncated[0]
        self._has_autoreset = is_done and native.autoreset_mode == AutoresetMode.SAME_STEP
        if not self._has_autoreset:
            self._observation = next(iterate(self._batch_space, observations))
        elif (final := native.find_final_observation(infos, 0)) is not None:
            self._observation = final
        return self._observation, reward.item(), terminated.item(), truncated.item(), infos[0]

    def render(self) -> Any:
        if self._frame is None or not self._has_autoreset:  # the env would show the next episode
            self._frame = render_first_env(self._native.env)
        return self._frame

    def close(self) -> None:
        self._native.env.close()


def is_vector_only(name: str) -> bool:
    spec = gym.registry.get(name)
    return spec is not None and spec.entry_point is None and spec.vector_entry_point is not None


def render_first_env(env: Any) -> Any:
    frames = env.render()
    return None if frames is None else _convert_output(frames[0])


def _map_arrays(tree: Any, function: Callable[[Any], Any]) -> Any:
    if isinstance(tree, Mapping):
        return {key: _map_arrays(value, function) for key, value in tree.items()}
    if isinstance(tree, tuple):
        return tuple(_map_arrays(value, function) for value in tree)
    return function(tree)


def _convert_output(tree: Any) -> Any:
    return _map_arrays(tree, _copy_to_numpy)


def _copy_to_numpy(value: Any) -> Any:
    if hasattr(value, "detach"):
        value = value.detach().cpu().numpy()
    return np.array(value) if hasattr(value, "__array__") else value
