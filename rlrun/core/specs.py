"""Observations and actions as plain data, so that a model needs no env to be rebuilt."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, Literal, Self

import numpy as np

from rlrun.core.errors import InputError
from rlrun.core.trees import format_key_path, iterate_leaves

# A NumPy array on the host, or a tensor on a GPU: see `rlrun.utils.devices`.
type Array = Any
# A batch of observations: one array for each leaf of the observation space.
type Obs = tuple[Array, ...]

FIELD_LABELS = {"counts": "number of values", "starts": "lowest value"}
MASK_KEY = "action_mask"


@dataclass(frozen=True)
class Normalization:
    """A `NormalizeObservation` wrapper of the env, whose work the encoder does."""

    clip: float | None  # the bound of a clipping wrapper that followed it


@dataclass(frozen=True)
class ObservationSpec:
    """One array in an observation, as the policy receives it (stacked, if frames are)."""

    path: tuple[str | int, ...]
    kind: Literal["vector", "image", "category", "mask"]
    shape: tuple[int, ...]
    dtype: str
    stack: int = 1
    stack_axis: bool = False  # whether `shape` starts with the stack
    channels_last: bool = False  # images
    # The divisor of pixel values or one-hot codes; None if the encoder chooses it.
    scale: float | None = 1.0
    starts: tuple[int, ...] = ()  # categories: each element's lowest value
    counts: tuple[int, ...] = ()  # categories: each element's number of values
    normalization: Normalization | None = None
    label: str | None = None  # replaces the name that `path` gives

    @property
    def name(self) -> str:
        return self.label or ".".join(map(str, ("observation", *self.path)))

    @cached_property
    def frame_shape(self) -> tuple[int, ...]:
        return self.shape[1:] if self.stack_axis else self.shape

    @property
    def frame_bytes(self) -> int:
        return math.prod(self.frame_shape) * np.dtype(self.dtype).itemsize

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        if normalization := values.get("normalization"):
            values = values | {"normalization": Normalization(**normalization)}
        return cls(**values)

    def create_padding_frame(self) -> np.ndarray:
        """The frame that pads a stack before an episode's first frame."""
        lowest = np.reshape(self.starts, self.frame_shape) if self.starts else 0
        return np.full(self.frame_shape, lowest, self.dtype)

    def extract_array(self, observation: Any) -> Any:
        for key in self.path:
            observation = observation[key]
        return observation


@dataclass(frozen=True)
class ActionSpec:
    """An action space. `low` and `high` are flat and inclusive.

    Networks, buffers and backends see a Tuple or Dict as one vector of its `parts`, in which the
    discrete dimensions come first. It is `mixed` if it also has continuous ones.
    """

    kind: Literal["discrete", "multi_discrete", "continuous", "mixed"]
    shape: tuple[int, ...]
    dtype: str
    low: tuple[float, ...]
    high: tuple[float, ...]
    parts: tuple[ActionSpec, ...] = ()
    structure: Any = None  # the nested tuples and dicts, with an index of `parts` at each leaf

    @property
    def size(self) -> int:
        return len(self.low)

    @property
    def counts(self) -> list[int]:
        """The number of choices in each discrete dimension."""
        if self.parts or self.kind == "continuous":
            return [count for part in self.parts for count in part.counts]
        return [int(high - low) + 1 for low, high in zip(self.low, self.high, strict=True)]

    @property
    def has_continuous(self) -> bool:
        return self.kind in ("continuous", "mixed")

    @property
    def names(self) -> list[str]:
        """The name of each array of an action, in the order of the env's space."""
        return [format_key_path(("action", *path)) for path, _ in iterate_leaves(self.structure)]

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        values = values | {"parts": tuple(map(cls.from_dict, values.get("parts", ())))}
        return cls(**values)

    def unflatten_batch(
        self, actions: Array, convert: Callable[[Array, str], Array] = np.astype
    ) -> Any:
        """Return the env's Tuple or Dict, with `convert(batch, dtype)` in each leaf."""
        if not self.parts:
            return actions
        bounds = pairwise(accumulate((part.size for part in self.parts), initial=0))
        arrays = [
            convert(actions[:, start:stop].reshape(-1, *part.shape), part.dtype)
            for part, (start, stop) in zip(self.parts, bounds, strict=True)
        ]
        return _fill_structure(self.structure, arrays)

    def unflatten_action(self, action: np.ndarray) -> Any:
        if not self.parts:
            return action
        return self.unflatten_batch(action[None], lambda x, dtype: x.astype(dtype)[0])


def _fill_structure(structure: Any, arrays: list[Array]) -> Any:
    if isinstance(structure, dict):
        return {key: _fill_structure(child, arrays) for key, child in structure.items()}
    if isinstance(structure, tuple):
        return tuple(_fill_structure(child, arrays) for child in structure)
    return arrays[structure]


@dataclass(frozen=True)
class Spaces:
    leaves: tuple[ObservationSpec, ...]
    actions: ActionSpec

    @property
    def has_images(self) -> bool:
        return any(leaf.kind == "image" for leaf in self.leaves)

    @property
    def has_mask(self) -> bool:
        """Whether the last leaf is the mask of valid actions, with `sum(actions.counts)` bools."""
        return self.leaves[-1].kind == "mask"

    @property
    def is_tabular(self) -> bool:
        """Whether the observation is one category, apart from a mask, and actions are discrete."""
        parts = [(x.kind, math.prod(x.shape)) for x in self.leaves if x.kind != "mask"]
        return parts == [("category", 1)] and not self.actions.has_continuous

    def find_goal_leaves(self) -> tuple[int, int]:
        """Return the indices of the `achieved_goal` and `desired_goal` leaves."""
        indices = {(x.path, x.shape): index for index, x in enumerate(self.leaves)}
        for (path, shape), index in indices.items():
            if path == ("achieved_goal",) and (key := (("desired_goal",), shape)) in indices:
                return index, indices[key]
        raise InputError(
            "buffer=her needs a Dict observation whose achieved_goal and desired_goal are arrays "
            f"of one shape. This env has {', '.join(f'{x.name} {x.shape}' for x in self.leaves)}."
        )

    def list_differences(self, other: Spaces) -> Iterator[tuple[str, Any, Any]]:
        """Yield the name of each property that differs, its value here, and that in `other`."""
        names, other_names = ([leaf.name for leaf in x.leaves] for x in (self, other))
        pairs: list[tuple[str, Any, Any]] = [("action", self.actions, other.actions)]
        if names == other_names:
            pairs[:0] = zip(names, self.leaves, other.leaves, strict=True)
        else:
            yield "observation keys", names, other_names
        for name, *specs in pairs:
            values, other_values = map(asdict, specs)
            for key, value in values.items():
                if value != other_values[key]:
                    yield f"{name} {FIELD_LABELS.get(key, key)}", value, other_values[key]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        return cls(
            tuple(map(ObservationSpec.from_dict, values["leaves"])),
            ActionSpec.from_dict(values["actions"]),
        )


def attach_action_mask(observation: Any, mask: Any) -> dict[str, Any]:
    """Return the observation of an env under `env.action_mask`, or a batch of them."""
    entries = observation if isinstance(observation, Mapping) else {"observation": observation}
    return {**entries, MASK_KEY: mask}


def get_newest_mask(obs: Obs) -> Array:
    """Return the `[B, sum(counts)]` mask of a batch whose `Spaces.has_mask`, stacked or not."""
    return obs[-1][:, -1] if obs[-1].ndim == 3 else obs[-1]


def select_rows(obs: Obs, index: Any) -> Obs:
    return tuple(array[index] for array in obs)


def get_newest_frames(leaves: tuple[ObservationSpec, ...], obs: Obs) -> Obs:
    return tuple(array[:, -1] for array in obs) if leaves[0].stack_axis else obs
