"""Checkpoint state: a component lists the attributes that change in `saved`."""

from collections import deque
from typing import Any, ClassVar

import numpy as np

from rlrun.core.errors import InputError, RlrunError

type State = dict[str, Any]


def get_saved_state(component: Any) -> State:
    """The attributes in the `saved` tuples of the component's class and its bases.

    Each is a plain value or container, a NumPy array or generator, a tensor, an object with a
    `state_dict`, or a list or tuple of such objects.
    """
    return {name: _export_value(getattr(component, name)) for name in _list_saved(component)}


def load_saved_state(component: Any, state: State) -> None:
    """The inverse of `get_saved_state`. `state` must have exactly the saved attributes."""
    names, owner = _list_saved(component), type(component).__name__
    if missing := [name for name in names if name not in state]:
        raise InputError(f"The checkpoint lacks {', '.join(missing)}, listed in {owner}.saved.")
    if unexpected := [name for name in state if name not in names]:
        raise InputError(f"The checkpoint has {', '.join(unexpected)}, not in {owner}.saved.")
    for name in names:
        try:
            setattr(component, name, _restore_value(getattr(component, name), state[name]))
        except (KeyError, RuntimeError) as error:  # from a nested dict, or from torch
            if isinstance(error, RlrunError):
                raise
            raise InputError(f"The checkpoint does not fit {owner}.{name}: {error!r}") from error


class Stateful:
    saved: ClassVar[tuple[str, ...]] = ()

    def state_dict(self) -> State:
        return get_saved_state(self)

    def load_state_dict(self, state: State) -> None:
        load_saved_state(self, state)


def _list_saved(component: object) -> list[str]:
    classes = reversed(type(component).__mro__)
    return list(dict.fromkeys(name for cls in classes for name in vars(cls).get("saved", ())))


def _export_value(value: Any) -> Any:
    if hasattr(value, "state_dict"):
        return value.state_dict()
    if isinstance(value, np.random.Generator):
        return value.bit_generator.state
    if _holds_components(value):
        return [item.state_dict() for item in value]
    if isinstance(value, dict):
        return {key: _export_value(item) for key, item in value.items()}
    return list(value) if isinstance(value, deque) else value


def _restore_value(current: Any, stored: Any) -> Any:
    """Components and tensors are restored in place, since compiled functions refer to them."""
    if hasattr(current, "load_state_dict"):
        current.load_state_dict(stored)
    elif isinstance(current, np.random.Generator):
        current.bit_generator.state = stored
    elif hasattr(current, "copy_"):
        tensor = stored if hasattr(stored, "copy_") else current.new_tensor(stored)
        if tensor.shape != current.shape and not current.requires_grad:  # it grows in training
            return tensor.to(current.device)
        current.detach().copy_(tensor)
    elif isinstance(current, np.ndarray):
        return np.asarray(stored)  # it is a tensor if a GPU run stored it
    elif isinstance(current, deque):
        return deque(stored, current.maxlen)
    elif isinstance(current, dict) and isinstance(stored, dict):  # its class is kept
        items = {key: _restore_value(current.get(key), item) for key, item in stored.items()}
        current.clear()
        for key, item in items.items():
            current[key] = item
    elif _holds_components(current) or (isinstance(current, tuple) and _holds_arrays(current)):
        if len(current) != len(stored):
            name = type(current[0]).__name__
            raise InputError(f"The checkpoint has {len(stored)} of {name}, not {len(current)}.")
        return type(current)(map(_restore_value, current, stored, strict=True))
    else:
        return stored
    return current


def _holds_components(value: object) -> bool:
    return isinstance(value, list | tuple) and bool(value) and hasattr(value[0], "state_dict")


def _holds_arrays(value: tuple[Any, ...]) -> bool:
    return bool(value) and all(hasattr(item, "shape") for item in value)
