"""Merging files and overrides, while recording which of them set each key."""

import enum
from collections.abc import Iterator
from typing import Any, NamedTuple

from hydra.core.override_parser.types import Override

from rlrun.config.interpolation import MISSING
from rlrun.config.keys import describe_unknown_key
from rlrun.config.overrides import OPEN_MAPPING
from rlrun.core.errors import InputError
from rlrun.core.settings import flatten_dict
from rlrun.core.trees import KeyPath, copy_tree, format_key_path

SCHEDULE_SECTIONS = ("schedule", "algo.lr_schedule", "algo.clip_schedule", "buffer.beta")
SCHEDULE_KEYS = ("name", "start", "end", "steps", "fraction", "delay", "decay", "spread")

# The groups whose options set only what the user asks for by naming them.
NAMED_GROUPS = ("env/", "network/", "buffer/", "schedule/")


class UnknownKeyError(InputError):
    pass


class Source(enum.Enum):
    DEFAULT = enum.auto()  # a built-in file, tuned values included
    FIXED = enum.auto()  # a built-in preset, or a complete saved config
    USER_FILE = enum.auto()
    OVERRIDE = enum.auto()


class Layer(NamedTuple):
    source: Source
    name: str  # an option such as `env/cartpole`; empty for an override
    precedence: int

    @property
    def is_from_user(self) -> bool:
        return self.source in (Source.USER_FILE, Source.OVERRIDE)


class LayeredValues:
    """A config's values before validation."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.layers: dict[str, Layer] = {}  # by dotted key, the last layer that set it
        self.replaced_values: dict[str, Any] = {}  # by dotted key, the value beneath that layer
        self.default_values: dict[str, Any] = {}  # by dotted key, the last built-in value
        self.file_names: list[str] = []  # in merge order
        self._layer_count = 0

    def merge_file(self, values: dict[str, Any], source: Source, name: str) -> None:
        self._layer_count += 1
        self.file_names.append(name)
        for key, value in values.items():
            self._merge_value(self.values, (key,), value, Layer(source, name, self._layer_count))

    def merge_defaults(self, values: dict[str, Any], name: str) -> None:
        """Merge a built-in file beneath the user's files, overrides and named groups."""
        for key, value in flatten_dict(values).items():
            layer, parent_key = self.get_layer(key), key.rpartition(".")[0]
            parent = self.get_value(parent_key) if parent_key else self.values
            if layer.source is not Source.DEFAULT or layer.name.startswith(NAMED_GROUPS):
                self.default_values[key] = value
            elif isinstance(parent, dict):
                self._merge_value(parent, tuple(key.split(".")), value, layer._replace(name=name))

    def apply_override(self, override: Override) -> None:
        key, value = override.key_or_group, override.value()
        if override.package is not None:
            raise InputError(f"{override.input_line}: there is no config group {key}.")
        can_add = override.is_add() or override.is_force_add()
        parent, path = self._find_parent(key, can_add)
        if override.is_delete():
            if value is not None and parent[path[-1]] != value:
                raise InputError(f"{override.input_line}: {key} has a different value.")
            del parent[path[-1]]
            return
        if not can_add and isinstance(value, dict) and isinstance(self.get_value(key), dict):
            for child_path in _iterate_mapping_paths(value, path):
                self._find_parent(format_key_path(child_path), can_add=False)
        if value == {}:  # merging it would have no effect
            parent[path[-1]] = None
        # All overrides have one precedence, so that two which conflict are refused.
        self._merge_value(parent, path, value, Layer(Source.OVERRIDE, "", self._layer_count + 1))

    def get_value(self, key: str) -> Any:
        """Return the value at a dotted key, or None if there is none."""
        node: Any = self.values
        for name in key.split("."):
            node = node.get(name) if isinstance(node, dict) else None
        return node

    def set_value(self, key: str, value: Any) -> None:
        """Replace the value at a dotted key with a derived one."""
        section, _, name = key.rpartition(".")
        self.get_value(section)[name] = value
        self.layers.pop(key, None)

    def get_layer(self, key: str) -> Layer:
        return self.layers.get(key, Layer(Source.DEFAULT, "", 0))

    def is_overridden(self, path: KeyPath) -> bool:
        """Test whether an override set the value at `path`, or a list that contains it."""
        keys = (format_key_path(path[: index + 1]) for index in range(len(path)))
        return any(self.get_layer(key).source is Source.OVERRIDE for key in keys)

    def _merge_value(self, parent: Any, path: KeyPath, value: Any, layer: Layer) -> None:
        name, key = path[-1], format_key_path(path)
        previous = parent.get(name) if isinstance(parent, dict) else parent[name]
        if isinstance(value, dict):
            if not isinstance(previous, dict):
                self._replace_with_mapping(parent, path, previous)
            for child_name, child in value.items():
                self._merge_value(parent[name], (*path, child_name), child, layer)
        elif value != MISSING or previous is None:
            if isinstance(previous, dict):
                self.layers = {k: x for k, x in self.layers.items() if not k.startswith(f"{key}.")}
            parent[name] = copy_tree(value)
            self.layers[key], self.replaced_values[key] = layer, previous
            if not layer.is_from_user:
                self.default_values[key] = value

    def _replace_with_mapping(self, parent: Any, path: KeyPath, previous: Any) -> dict[Any, Any]:
        self.layers.pop(format_key_path(path), None)
        is_schedule = _is_constant_beta(path, previous)
        parent[path[-1]] = {"name": "linear", "start": previous, "end": 1.0} if is_schedule else {}
        return parent[path[-1]]

    def _find_parent(self, key: str, can_add: bool) -> tuple[Any, KeyPath]:
        """Return the dict or list that holds a dotted key, and the key's path."""
        can_add = can_add or bool(OPEN_MAPPING.match(key))
        node: Any = self.values
        path: KeyPath = ()
        for name in key.split("."):
            if path:
                child = node.get(path[-1]) if isinstance(node, dict) else node[path[-1]]
                if (child is None and can_add) or _is_constant_beta(path, child):
                    child = self._replace_with_mapping(node, path, child)
                node = child
            names = range(len(node)) if isinstance(node, list) else ()
            matches = [x for x in (node if isinstance(node, dict) else names) if str(x) == name]
            is_schedule_key = format_key_path(path) in SCHEDULE_SECTIONS and name in SCHEDULE_KEYS
            if not matches and not (isinstance(node, dict) and (can_add or is_schedule_key)):
                raise UnknownKeyError(describe_unknown_key(key, self.values))
            path = (*path, matches[0] if matches else name)
        return node, path


def _is_constant_beta(path: KeyPath, value: Any) -> bool:
    return path == ("buffer", "beta") and isinstance(value, int | float)


def _iterate_mapping_paths(mapping: dict[Any, Any], path: KeyPath) -> Iterator[KeyPath]:
    for name, value in mapping.items():
        if isinstance(value, dict) and value:
            yield from _iterate_mapping_paths(value, (*path, name))
        else:
            yield (*path, name)
