"""Validating the observations, action masks and states that a user gives to a policy."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rlrun.core.errors import InputError
from rlrun.core.specs import (
    MASK_KEY,
    Obs,
    ObservationSpec,
    Spaces,
    attach_action_mask,
    get_newest_mask,
)


def extract_leaves(
    spaces: Spaces, observations: Any, action_mask: Any, allow_single: bool = False
) -> tuple[Obs, bool]:
    """Return a batch for each leaf, and whether `observations` was a single observation."""
    if action_mask is not None:
        if not spaces.has_mask:
            raise InputError("action_mask= needs a model that was trained with env.action_mask.")
        observations = attach_action_mask(observations, action_mask)
    elif spaces.has_mask and not (isinstance(observations, Mapping) and MASK_KEY in observations):
        raise InputError(
            "This model was trained with env.action_mask. Give the valid actions as action_mask=, "
            f'or as the "{MASK_KEY}" entry of the observations.'
        )
    arrays = [_extract_array(leaf, observations) for leaf in spaces.leaves]
    is_single = allow_single and arrays[0].shape == spaces.leaves[0].shape
    obs = tuple(
        _validate_leaf(leaf, array[None] if is_single else array)
        for leaf, array in zip(spaces.leaves, arrays, strict=True)
    )
    if len({len(array) for array in obs}) > 1:
        sizes = (f"{leaf.name} has {len(x)}" for leaf, x in zip(spaces.leaves, obs, strict=True))
        raise InputError(f"The batch sizes differ: {', '.join(sizes)}.")
    if spaces.has_mask:
        for mask in np.split(get_newest_mask(obs), np.cumsum(spaces.actions.counts)[:-1], axis=1):
            if not (has_action := mask.any(1)).all():
                raise InputError(f"Row {has_action.argmin()} of {MASK_KEY} has no valid action.")
    return obs, is_single


def validate_state(
    state: Any, episode_start: Any, batch_size: int, state_size: int
) -> np.ndarray | None:
    """Return a `[batch_size, state_size]` copy of `state`, zeroed where `episode_start` is true."""
    if state is None:
        return None
    if not state_size:
        raise InputError("This policy is not recurrent, so its state is always None.")
    expected = f"the state that predict() returned, of shape [{batch_size}, {state_size}], or None"
    try:
        array = np.array(state, np.float32, ndmin=2)
    except (TypeError, ValueError) as error:
        raise InputError(f"state is not an array of numbers: give {expected}.") from error
    if array.shape != (batch_size, state_size):
        raise InputError(f"state has shape {list(np.shape(state))}: give {expected}.")
    if episode_start is not None:
        is_start = np.array(episode_start, bool, ndmin=1)
        if is_start.shape != (batch_size,):
            raise InputError(
                f"episode_start has shape {list(is_start.shape)}: give [{batch_size}] bools."
            )
        array[is_start] = 0
    if not np.isfinite(array).all():
        raise InputError(f"state holds {array[~np.isfinite(array)][0]}: give {expected}.")
    return array


def _describe_batch(leaf: ObservationSpec) -> str:
    shape = leaf.frame_shape if leaf.kind == "mask" else leaf.shape
    return f"a batch of shape [{', '.join(map(str, ('batch', *shape)))}]"


def _extract_array(leaf: ObservationSpec, observations: Any) -> np.ndarray:
    try:
        return np.array(leaf.extract_array(observations))
    except (LookupError, TypeError, ValueError) as error:
        message = f"{leaf.name} is missing or ragged: give {_describe_batch(leaf)}."
        raise InputError(message) from error


def _validate_leaf(leaf: ObservationSpec, array: np.ndarray) -> np.ndarray:
    shapes = (leaf.shape, leaf.frame_shape) if leaf.kind == "mask" else (leaf.shape,)
    if not array.ndim or array.shape[1:] not in shapes:
        shape = list(array.shape)
        raise InputError(f"{leaf.name} has shape {shape}: give {_describe_batch(leaf)}.")
    if array.dtype.kind not in "biuf":
        raise InputError(f"{leaf.name} is not numeric: give {_describe_batch(leaf)}.")
    if leaf.kind == "image" and leaf.dtype == "uint8" and array.dtype.kind == "f":
        raise InputError(f"{leaf.name} holds floats: give uint8 pixels, before any scaling.")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise InputError(f"{leaf.name} holds {array[~np.isfinite(array)][0]}: give finite values.")
    if leaf.kind == "category":
        offsets = array.reshape(len(array), leaf.stack, len(leaf.counts)) - np.array(leaf.starts)
        if ((offsets < 0) | (offsets >= leaf.counts) | (offsets % 1 != 0)).any():
            raise InputError(f"{leaf.name} holds a value outside its discrete space.")
    if leaf.kind == "mask" and ((array != 0) & (array != 1)).any():
        raise InputError(
            f"{leaf.name} holds values other than 0 and 1: give a bool for each action."
        )
    return array.astype(leaf.dtype, copy=False)
