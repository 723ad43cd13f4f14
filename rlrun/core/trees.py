"""Operations on nested dicts and lists."""

import math
from collections.abc import Callable, Iterator
from typing import Any

type KeyPath = tuple[Any, ...]


def iterate_leaves(tree: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """Yield each scalar of `tree` with its dict keys and list indices."""
    if isinstance(tree, dict | list | tuple):
        for key, child in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from iterate_leaves(child, (*path, key))
    else:
        yield path, tree


def map_leaves(tree: Any, function: Callable[[KeyPath, Any], Any], path: KeyPath = ()) -> Any:
    """Copy `tree` with `function(path, scalar)` in place of each scalar. Tuples become lists."""
    if isinstance(tree, dict):
        return {key: map_leaves(child, function, (*path, key)) for key, child in tree.items()}
    if isinstance(tree, list | tuple):
        return [map_leaves(child, function, (*path, index)) for index, child in enumerate(tree)]
    return function(path, tree)


def copy_tree(tree: Any) -> Any:
    return map_leaves(tree, lambda _, value: value)


def are_trees_equal(first: Any, second: Any) -> bool:
    """Compare as `==` does, except that NaN equals NaN."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(
            are_trees_equal(child, second[key]) for key, child in first.items()
        )
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(are_trees_equal, first, second, strict=True))
    return first == second or all(isinstance(x, float) and math.isnan(x) for x in (first, second))


def format_key_path(path: KeyPath) -> str:
    return ".".join(map(str, path))
