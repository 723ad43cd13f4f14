"""Reading and writing YAML, within limits on size and nesting."""

import math
import re
import sys
from pathlib import Path
from typing import Any

import yaml

from rlrun.config.options import GROUPS
from rlrun.core.errors import InputError
from rlrun.core.trees import KeyPath, format_key_path

MAX_FILE_BYTES = 1_000_000
MAX_DEPTH = 32
MAX_NODE_COUNT = 50_000  # keys and values, with aliases expanded

_TAG_PREFIX = "tag:yaml.org,2002:"
# YAML 1.1 requires a dot and a signed exponent, so it would read 1e-3 as a string.
_SCIENTIFIC_FLOAT = re.compile(r"^[-+]?([0-9][0-9_]*(\.[0-9_]*)?|\.[0-9][0-9_]*)[eE][-+]?[0-9]+$")
_SURROGATE = re.compile("[\ud800-\udfff]")


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen_keys = set()
        for key_node, _ in node.value:
            if isinstance(key_node, yaml.ScalarNode) and key_node.tag != f"{_TAG_PREFIX}merge":
                if (key := self.construct_object(key_node)) in seen_keys:
                    raise yaml.MarkedYAMLError(
                        problem=f"found duplicate key {key}", problem_mark=key_node.start_mark
                    )
                seen_keys.add(key)
        return super().construct_mapping(node, deep)


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


for _class in (_Loader, _Dumper):
    _class.add_implicit_resolver(f"{_TAG_PREFIX}float", _SCIENTIFIC_FLOAT, list("-+0123456789."))
for _tag in ("timestamp", "value"):  # a date and a bare `=` are strings
    _Loader.add_constructor(_TAG_PREFIX + _tag, lambda _, node: node.value)


def read_yaml(path: Path) -> tuple[Any, str]:
    """Return the values and the text of the file at `path`."""
    text = _read_text(path)
    return parse_yaml(text, path), text


def parse_yaml(text: str, path: Path | str) -> Any:
    try:
        _check_limits(text)
        values = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        line, problem = _explain_syntax_error(text, line, str(error.problem))
        raise InputError(f"{path}, line {line}: {problem}.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {' '.join(str(error).split())}") from None
    return {} if values is None else values


def dump_yaml(values: Any) -> str:
    return yaml.dump(values, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=2**30)


def check_storable(values: dict[str, Any]) -> None:
    """Refuse `values` unless `read_yaml` would return them unchanged from `dump_yaml`'s text."""
    pending: list[tuple[KeyPath, Any]] = [((), values)]
    node_count = max_byte_count = 0
    while pending:
        path, value = pending.pop()
        node_count += 1
        max_byte_count += 2 * len(path) + 8
        if node_count > MAX_NODE_COUNT:
            raise InputError(f"The config has more than {MAX_NODE_COUNT:,} keys and values.")
        if isinstance(value, dict | list | tuple):
            if len(path) >= MAX_DEPTH:
                key = format_key_path(path[:3])
                raise InputError(f"{key} is nested more than {MAX_DEPTH} levels deep.")
            children = value.items() if isinstance(value, dict) else enumerate(value)
            pending += [((*path, key), child) for key, child in children]
            if isinstance(value, dict):
                if any(isinstance(key, float) and math.isnan(key) for key in value):
                    raise InputError(f"{format_key_path(path)} has the key nan. Quote it.")
                pending += [(path, key) for key in value]
        elif isinstance(value, str) and _SURROGATE.search(value):
            raise InputError(f"{format_key_path(path)} is not valid UTF-8 text.")
        elif isinstance(value, float) and 0 < abs(value) < sys.float_info.min:
            raise InputError(f"{format_key_path(path)} is subnormal, and training flushes it to 0.")
        elif isinstance(value, str | int | float | None):
            max_byte_count += 10 * len(str(value))
        else:
            raise InputError(
                f"{format_key_path(path)} holds a value of type {type(value).__name__}, which "
                "cannot be stored. Use a string, number, boolean, null, list or mapping."
            )
    if max_byte_count > MAX_FILE_BYTES and len(dump_yaml(values).encode()) > MAX_FILE_BYTES:
        raise InputError(f"The config is larger than {MAX_FILE_BYTES:,} bytes as YAML.")


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(
                f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes. "
                "Keep data in a file of its own, and pass its path."
            )
        return data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _explain_syntax_error(text: str, line: int, problem: str) -> tuple[int, str]:
    """Return the line and the cause, for mistakes that the parser's `problem` does not name."""
    lines = ["", *text.split("\n"), ""]
    if lines[line].lstrip(" ").startswith("\t"):
        return line, "YAML allows no tab here; use spaces"
    if lines[line].startswith("```"):
        return line, "this is a Markdown code fence; remove it"
    if (key := problem.removeprefix("found duplicate key ")) in GROUPS:
        return line, f"{problem}; beside `{key}: OPTION`, write its keys as `{key}.KEY: VALUE`"
    for number in (line - 1, line):
        if ":\xa0" in lines[number]:
            return number, "a no-break space follows the colon; use an ordinary space"
    return line, problem


def _check_limits(text: str) -> None:
    """Measure the document from parser events, before anything recursive is built from it."""
    node_count = 0
    anchor_sizes: dict[str | None, tuple[int, int]] = {}  # node count and height
    open_collections: list[tuple[str | None, int]] = []  # anchor and preceding node count
    heights = [0]
    for event in yaml.parse(text, _Loader):
        problem = None
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, node_count))
            heights.append(0)
            node_count += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, preceding_count = open_collections.pop()
            height = heights.pop() + 1
            anchor_sizes[anchor] = (node_count - preceding_count, height)
            heights[-1] = max(heights[-1], height)
        elif isinstance(event, yaml.AliasEvent):
            size, height = anchor_sizes.get(event.anchor, (1, 0))
            node_count += size
            heights[-1] = max(heights[-1], height)
            if any(anchor == event.anchor for anchor, _ in open_collections):
                problem = f"the alias *{event.anchor} refers to a value that contains it"
        elif isinstance(event, yaml.ScalarEvent):
            node_count += 1
        if len(open_collections) + heights[-1] > MAX_DEPTH:
            problem = f"values are nested deeper than the limit of {MAX_DEPTH} levels"
        elif node_count > MAX_NODE_COUNT:
            problem = f"keys and values, aliases expanded, exceed the limit of {MAX_NODE_COUNT:,}"
        if problem:
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)  # type: ignore[arg-type]
