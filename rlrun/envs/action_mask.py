"""`env.action_mask`: the mask of valid actions as an entry of every observation."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from rlrun.core.errors import InputError, RunError
from rlrun.core.specs import MASK_KEY, attach_action_mask
from rlrun.envs.spaces import describe_actions
from rlrun.envs.wrapper_chain import Env, Wrapper


class ActionMaskWrapper(Wrapper):
    """Returns a Dict observation whose `action_mask` is a flat bool array.

    Each discrete dimension has a valid action in every mask. Where the env has none or gives no
    mask after an episode's last step, all are valid.
    """

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        counts = describe_actions(env.action_space).counts
        if not counts:
            raise InputError(f"env.action_mask needs discrete actions, not {env.action_space}.")
        self._size, self._offsets = sum(counts), np.cumsum([0, *counts[:-1]])
        space = env.observation_space
        entries = space.spaces if isinstance(space, spaces.Dict) else space
        self._is_in_observation = isinstance(space, spaces.Dict) and MASK_KEY in space.spaces
        mask_space = spaces.Box(0, 1, (self._size,), np.bool_)
        self.observation_space = spaces.Dict(list(attach_action_mask(entries, mask_space).items()))
        has_method = env.has_wrapper_attr("action_masks")
        self._get_masks = env.get_wrapper_attr("action_masks") if has_method else None

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        return self._attach_mask(observation, info, False, InputError), info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        observation = self._attach_mask(observation, info, terminated or truncated, RunError)
        return observation, reward, terminated, truncated, info

    def _attach_mask(
        self, observation: Any, info: dict[str, Any], is_final: bool, error_class: type[Exception]
    ) -> dict[str, Any]:
        source = (observation if self._is_in_observation else info).get(MASK_KEY)
        if source is None and self._get_masks is not None:
            source = self._get_masks()
        if source is None and not is_final:
            raise error_class(
                'env.action_mask=true, but the env gave no mask. Return info["action_mask"] from '
                "reset() and step(), add an action_mask entry to a Dict observation, or define "
                "action_masks()."
            )
        values = np.ones(self._size, bool) if source is None else _flatten_mask(source)
        mask = values.astype(bool)
        if len(mask) != self._size or np.count_nonzero(mask != values):
            raise error_class(
                f"The env's action mask is {values}, but {self.action_space} needs {self._size} "
                "values: 1 for a valid action and 0 for an invalid one."
            )
        if not np.logical_or.reduceat(mask, self._offsets).all():
            if not is_final:
                raise error_class(
                    f"The env's action mask {values} leaves no valid action in a running episode."
                )
            mask[:] = True
        return attach_action_mask(observation, mask)


def _flatten_mask(mask: Any) -> np.ndarray:
    """Concatenate the masks of several dimensions, as Gymnasium's `Space.sample` takes them."""
    parts = list(mask.values()) if isinstance(mask, Mapping) else mask
    if isinstance(parts, list | tuple) and not all(map(np.isscalar, parts)):
        return np.concatenate([_flatten_mask(part) for part in parts if part is not None])
    return np.ravel(parts)
