"""Resolving `${...}` interpolations. References to credentials stay unresolved."""

import os
import re
from collections.abc import Callable
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from rlrun.core.credentials import (
    find_secret_references,
    is_credential_path,
    is_credential_variable,
)
from rlrun.core.errors import InputError
from rlrun.core.trees import KeyPath, format_key_path, iterate_leaves, map_leaves

type ResolverCache = dict[Any, Any]  # the results of `${now:...}`, by format

MISSING = "???"
# OmegaConf resolves a reference again at each use, so nested references take exponential time.
MAX_EXPANDED_SIZE = 5_000
MAX_REFERENCE_DEPTH = 16

_ENVIRONMENT_CALL = re.compile(r"""(?<!\\)\$\{\s*oc\.env:\s*['"]?(\w+)['"]?\s*(,[^{}]*)?\}""")
_KEY_REFERENCE = re.compile(r"\$\{\s*(?:oc\.select:\s*)?(\.*)([\w.\[\]-]+)\s*[,}]")
_HYDRA_CALL = re.compile(r"(?<!\\)\$\{\s*hydra:\s*")
_PLACEHOLDER = re.compile("\ue000(\\w+)\ue000")  # delimited by a private-use character

OmegaConf.register_new_resolver("product", lambda a, b: a * b, replace=True)


def drop_null_keys(tree: Any) -> Any:
    """Copy `tree` without the null keys, which OmegaConf refuses."""
    if isinstance(tree, dict):
        return {key: drop_null_keys(child) for key, child in tree.items() if key is not None}
    return [drop_null_keys(child) for child in tree] if isinstance(tree, list) else tree


def resolve_interpolations(
    values: dict[str, Any],
    is_literal: Callable[[KeyPath], bool] = lambda _: False,
    is_requested: Callable[[KeyPath], bool] = lambda _: True,
    cache: ResolverCache | None = None,
) -> dict[str, Any]:
    """Resolve the interpolations in `values`, except at the paths for which `is_literal` holds.

    One that is not requested is resolved only for those that refer to it.
    """
    expressions = {
        path: _HYDRA_CALL.sub("${hydra.", value)  # Hydra's resolver needs its global config
        for path, value in iterate_leaves(values)
        if isinstance(value, str) and ("${" in value or value == MISSING) and not is_literal(path)
    }
    if not (requested := list(filter(is_requested, expressions))):
        return values
    for path in requested:
        if expressions[path] == MISSING:
            raise InputError(f"{format_key_path(path)} is missing. Give it a value.")
    _check_expansion(values, expressions, requested)

    def prepare_leaf(path: KeyPath, value: Any) -> Any:
        if path in expressions:
            return _insert_placeholders(path, expressions[path])
        return escape_interpolations(value)

    try:
        root = OmegaConf.create(drop_null_keys(map_leaves(values, prepare_leaf)))
        OmegaConf.get_cache(root)["now"] = {} if cache is None else cache
        results = {path: _resolve_path(root, path) for path in requested}
    except OmegaConfBaseException as error:
        key = f"{error.full_key}: " if error.full_key else ""
        raise InputError(key + str(error).strip().splitlines()[0]) from None
    resolved = map_leaves(values, lambda path, value: results.get(path, value))
    for path in find_secret_references(resolved).keys() & results.keys():
        raise InputError(
            f"{format_key_path(path)} cannot be stored: its text would be read back as a "
            "reference to a credential. Remove the backslash, or change the text."
        )
    return map_leaves(
        resolved, lambda _, x: _PLACEHOLDER.sub(r"${oc.env:\1}", x) if isinstance(x, str) else x
    )


def resolve_hydra_key(
    key: str, values: dict[str, Any], node: dict[str, Any], cache: ResolverCache | None = None
) -> Any:
    """Return the value at a dotted `key` of the `hydra` node. The job's `values` are resolved."""
    result: Any = resolve_interpolations(
        values | {"hydra": node},
        is_literal=lambda path: path[0] != "hydra",
        is_requested=lambda path: format_key_path(path) == key,
        cache=cache,
    )
    return next(value for path, value in iterate_leaves(result) if format_key_path(path) == key)


def escape_interpolations(value: Any) -> Any:
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value


def _insert_placeholders(path: KeyPath, expression: str) -> str:
    """Hide each reference to a credential's environment variable from OmegaConf."""

    def replace_match(match: re.Match[str]) -> str:
        name, default = match.groups()
        is_secret = is_credential_path(path) or is_credential_variable(name)
        if not is_secret or (default and name not in os.environ):
            return match[0]
        prefix = expression[: match.start()]
        if prefix.count("${") <= prefix.count("}"):
            return f"\ue000{name}\ue000"
        if is_credential_path(path):  # the result is redacted as a literal
            return match[0]
        raise InputError(
            f"{format_key_path(path)} passes the credential {name} to another interpolation, "
            f"whose result would be stored. Use ${{oc.env:{name}}} directly."
        )

    return _ENVIRONMENT_CALL.sub(replace_match, expression)


def _resolve_path(root: Any, path: KeyPath) -> Any:
    if None in path:
        raise InputError(f"{format_key_path(path)}: a null key cannot hold an interpolation.")
    node = root
    for key in path:
        node = node[key]
    return OmegaConf.to_container(node, resolve=True) if OmegaConf.is_config(node) else node


def _check_expansion(
    values: dict[str, Any], expressions: dict[KeyPath, str], requested: list[KeyPath]
) -> None:
    """Refuse references that are circular, or expand to more than `MAX_EXPANDED_SIZE` values."""
    texts = {format_key_path(path): (path, text) for path, text in expressions.items()}
    keys = [format_key_path(path) for path, _ in iterate_leaves(values)]
    size = 0
    pending = [(key, key, 0) for key in map(format_key_path, requested)]
    while pending:
        origin, key, depth = pending.pop()
        size += 1
        if size > MAX_EXPANDED_SIZE or depth > MAX_REFERENCE_DEPTH:
            raise InputError(
                f"{origin}: interpolations are circular, or exceed the limit of "
                f"{MAX_REFERENCE_DEPTH} levels or {MAX_EXPANDED_SIZE:,} values."
            )
        if key in texts:
            path, text = texts[key]
            for dots, name in _KEY_REFERENCE.findall(text):
                parents = path[: -len(dots)] if dots else ()
                target = format_key_path((*parents, name.replace("[", ".").replace("]", "")))
                matches = (x for x in keys if x == target or x.startswith(f"{target}."))
                pending += [(origin, match, depth + 1) for match in matches]
