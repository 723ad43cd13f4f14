"""Describing Gymnasium's spaces in rlrun's terms."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from gymnasium import spaces

from rlrun.core.errors import InputError, suggest_name
from rlrun.core.settings import EnvSettings
from rlrun.core.specs import MASK_KEY, ActionSpec, Normalization, ObservationSpec
from rlrun.core.trees import KeyPath, format_key_path

MIN_IMAGE_SIDE = 5
# An action bound this large, such as the maximum of its dtype, stands for no bound.
MIN_PLACEHOLDER_BOUND = 1e15
MAX_INTEGER_BOX_VALUES, MAX_FLOAT32_INTEGER = 2**16, 2**24


def describe_observations(
    space: spaces.Space[Any], settings: EnvSettings, normalization: Normalization | None = None
) -> list[ObservationSpec]:
    """Describe the leaves that `env.exclude_observations` keeps. An action mask comes last."""
    leaves = dict(_iterate_leaf_spaces(space))
    if settings.action_mask and (MASK_KEY,) not in leaves:  # a backend that applies no wrappers
        raise InputError(f"env.action_mask=true, but env={settings.name} has no action mask.")
    mask_space = leaves.pop((MASK_KEY,)) if settings.action_mask else None
    is_single = settings.action_mask and list(leaves) == [("observation",)]
    specs = [
        _describe_leaf(path, leaves[path], settings, normalization)
        for path in _exclude_paths(list(leaves), settings.exclude_observations)
    ]
    if is_single:
        specs = [replace(specs[0], label="observation")]
    if mask_space is not None:
        mask = _describe_leaf((MASK_KEY,), mask_space, settings, None)
        specs.append(replace(mask, kind="mask", label=MASK_KEY))
    return specs


def _iterate_leaf_spaces(
    space: spaces.Space[Any], path: KeyPath = ()
) -> Iterator[tuple[KeyPath, spaces.Space[Any]]]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        children = space.spaces.items() if isinstance(space, spaces.Dict) else enumerate(space)
        for key, child in children:
            yield from _iterate_leaf_spaces(child, (*path, key))
    else:
        yield path, space


def _exclude_paths(paths: list[KeyPath], excluded_keys: list[str]) -> list[KeyPath]:
    keys_by_path = {x: {format_key_path(x[: i + 1]) for i in range(len(x))} for x in paths}
    known_keys = set().union(*keys_by_path.values())
    for key in excluded_keys:
        if key not in known_keys:
            hint = suggest_name(key, known_keys) if known_keys else "It is not a Dict or Tuple."
            raise InputError(f"env.exclude_observations: the observation has no {key}. {hint}")
    kept = [path for path, keys in keys_by_path.items() if keys.isdisjoint(excluded_keys)]
    if not kept:
        raise InputError(f"env.exclude_observations={excluded_keys} leaves nothing to observe.")
    return kept


def _describe_leaf(
    path: KeyPath,
    space: spaces.Space[Any],
    settings: EnvSettings,
    normalization: Normalization | None,
) -> ObservationSpec:
    stack, is_legacy = settings.stack, settings.legacy_observations
    stack_axis = stack > 1 or settings.frame_size is not None
    details: dict[str, Any]
    if isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        counts = space.n if isinstance(space, spaces.Discrete) else space.nvec
        details = {
            "kind": "category",
            "starts": _to_flat_tuple(space.start),
            "counts": _to_flat_tuple(counts),
            "scale": 1.0 if is_legacy else None,
        }
    elif isinstance(space, spaces.Box) and _is_image(space, is_legacy):
        details = _describe_image(space, is_legacy)
    elif isinstance(space, spaces.Box | spaces.MultiBinary):
        details = {"kind": "vector"}
    elif path:
        keys = ",".join([*settings.exclude_observations, format_key_path(path)])
        raise InputError(
            f"env: cannot learn from the observation space {type(space).__name__} of the entry "
            f"{format_key_path(path)}. Leave it out with 'env.exclude_observations=[{keys}]', or "
            "convert it to a Box, Discrete, MultiDiscrete or MultiBinary (see env.wrappers)."
        )
    else:
        raise InputError(
            f"env: cannot learn from the observation space {space}. Use Box, Discrete, "
            "MultiDiscrete or MultiBinary, or a Dict or Tuple of them (see env.wrappers)."
        )
    shape = _to_flat_tuple(np.array(space.shape, dtype=int))
    return ObservationSpec(
        path=path,
        shape=(stack, *shape) if stack_axis else shape,
        dtype=str(space.dtype),
        stack=stack,
        stack_axis=stack_axis,
        normalization=normalization,
        **details,
    )


def describe_actions(space: spaces.Space[Any], is_legacy: bool = False) -> ActionSpec:
    if isinstance(space, spaces.Dict | spaces.Tuple) and any(_iterate_leaf_spaces(space)):
        return _describe_composite_actions(space)
    kind: Literal["discrete", "multi_discrete", "continuous"] = "multi_discrete"
    low: Any
    high: Any
    if isinstance(space, spaces.Discrete):
        kind, low, high = "discrete", space.start, space.start + space.n - 1
    elif isinstance(space, spaces.MultiDiscrete):
        low, high = space.start, space.start + space.nvec - 1
    elif isinstance(space, spaces.MultiBinary):
        low, high = np.zeros(space.shape, int), np.ones(space.shape, int)
    elif isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.floating):
        kind, low, high = "continuous", space.low, space.high
        if not is_legacy:
            low, high = _remove_placeholder(low, -np.inf), _remove_placeholder(high, np.inf)
    elif isinstance(space, spaces.Box):
        if (space.high.astype(float) - space.low).max() >= MAX_INTEGER_BOX_VALUES:
            raise InputError(
                f"env: the action space {space} has over {MAX_INTEGER_BOX_VALUES} values in one "
                "dimension, each of which needs an output. Narrow it, or use a Box of floats."
            )
        low, high = space.low.astype(int), space.high.astype(int)
    else:
        raise InputError(
            f"env: cannot act in the action space {space}. Use Discrete, MultiDiscrete, "
            "MultiBinary or Box, or a Dict or Tuple of them (see env.wrappers)."
        )
    shape = _to_flat_tuple(np.array(space.shape, dtype=int))
    return ActionSpec(kind, shape, str(space.dtype), _to_flat_tuple(low), _to_flat_tuple(high))


def _describe_composite_actions(space: spaces.Space[Any]) -> ActionSpec:
    specs = {path: describe_actions(leaf) for path, leaf in _iterate_leaf_spaces(space)}
    paths = sorted(specs, key=lambda path: specs[path].has_continuous)
    parts = tuple(specs[path] for path in paths)
    low = tuple(value for part in parts for value in part.low)
    high = tuple(value for part in parts for value in part.high)
    structure = _index_leaves(space, paths)
    if not parts[-1].has_continuous:
        return ActionSpec("multi_discrete", (len(low),), "int64", low, high, parts, structure)
    if any(abs(x) > MAX_FLOAT32_INTEGER for p in parts if p.counts for x in p.low + p.high):
        raise InputError(
            f"env: the action space {space} has integers beyond {MAX_FLOAT32_INTEGER} beside "
            "floats. Number them from 0 (see env.wrappers)."
        )
    kind: Literal["continuous", "mixed"] = "continuous" if parts[0].has_continuous else "mixed"
    return ActionSpec(kind, (len(low),), "float32", low, high, parts, structure)


def _index_leaves(space: spaces.Space[Any], paths: list[KeyPath], path: KeyPath = ()) -> Any:
    if isinstance(space, spaces.Dict):
        return {key: _index_leaves(x, paths, (*path, key)) for key, x in space.spaces.items()}
    if isinstance(space, spaces.Tuple):
        return tuple(_index_leaves(x, paths, (*path, index)) for index, x in enumerate(space))
    return paths.index(path)


def _remove_placeholder(bound: np.ndarray, infinity: float) -> np.ndarray:
    return np.where(np.abs(bound.astype(float)) >= MIN_PLACEHOLDER_BOUND, infinity, bound)


def _is_image(space: spaces.Box, is_legacy: bool) -> bool:
    """Axes before the last three are stacked frames or cameras."""
    shape = space.shape
    if len(shape) < 2 or (len(shape) > 3 and is_legacy):
        return False
    if len(shape) == 2:  # a matrix of floats is more likely a table of features
        return space.dtype == np.uint8 and min(shape) >= MIN_IMAGE_SIDE
    return sorted(shape[-3:])[1] >= MIN_IMAGE_SIDE


def _describe_image(space: spaces.Box, is_legacy: bool) -> dict[str, Any]:
    shape, channels_last = space.shape, False
    if len(shape) >= 3:
        is_board = shape[-3] == shape[-2] != shape[-1]  # such as 8x8 with 12 planes
        channels_last = shape[-1] < shape[-3] or (is_board and not is_legacy)
    # Only the bound of uint8 pixels says how large they are. Others are often placeholders.
    scale = None
    if space.dtype in (np.uint8, np.bool_) or is_legacy:
        scale = max(float(space.high.max()), 1.0) if space.is_bounded("above") else 1.0
    return {"kind": "image", "channels_last": channels_last, "scale": scale}


def _to_flat_tuple(values: Any) -> tuple[Any, ...]:
    """Python numbers, which unlike NumPy's can be loaded safely."""
    return tuple(np.ravel(values).tolist())
