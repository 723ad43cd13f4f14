"""Flattening nested tuples and lists of tensors, faster than torch's private pytree."""

from collections.abc import Iterator, Sequence
from typing import Any

from torch import Tensor

CONTAINER_TYPES = (tuple, list)


def flatten_tensors(nested: Sequence[Any], tensors: list[Tensor]) -> list[Tensor]:
    """Append the leaves to `tensors`, made contiguous: compiled kernels do not check strides."""
    for item in nested:
        if isinstance(item, CONTAINER_TYPES):
            flatten_tensors(item, tensors)
        else:
            tensors.append(item.contiguous())
    return tensors


def unflatten_tensors(template: Any, tensors: Iterator[Tensor]) -> Any:
    if not isinstance(template, CONTAINER_TYPES):
        return next(tensors)
    children = [unflatten_tensors(child, tensors) for child in template]
    return getattr(template, "_make", type(template))(children)
