"""Parsing `key=value` overrides."""

import functools
import re
from collections.abc import Sequence
from itertools import accumulate

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException

from rlrun.config.options import OPTIONAL_GROUPS
from rlrun.config.yaml_io import MAX_DEPTH
from rlrun.core.credentials import is_credential_path, register_secret
from rlrun.core.errors import InputError

# Mappings whose keys the user defines, so that setting one needs no `+`.
OPEN_MAPPING = re.compile(r"(env|network)\.kwargs[.=]")
PATH_KEYS = ("hydra.run.dir", "hydra.sweep.dir", "hydra.sweep.subdir", "train.init_from")

_MAPPING_ENTRY = re.compile(r"(?=[{,]\s*([\w-]+)\s*:([^,}\]]+))")


def parse_overrides(overrides: Sequence[str]) -> list[Override]:
    """Parse `overrides`. The results are cached, so never modify them."""
    return [_parse_override(line) for line in overrides]


def format_override(override: Override) -> str:
    """Return the line that Hydra's own parser reads as `override`."""
    return _normalize_line(str(override.input_line))


@functools.lru_cache(maxsize=4096)
def _parse_override(line: str) -> Override:
    key, _, value = line.partition("=")
    _register_secrets(key, value)
    if max(accumulate((x in "[{(") - (x in "]})") for x in line), default=0) > MAX_DEPTH:
        raise InputError(f"{key} is nested deeper than the limit of {MAX_DEPTH} levels.")
    try:
        override = _get_parser().parse_override(_normalize_line(line))
    except HydraException:
        if "=" not in line and line.endswith((".yaml", ".yml")):
            raise InputError(
                f"{line} is an experiment file, not an override. Train it with `rlrun FILE`, or "
                "from Python with config=FILE."
            ) from None
        raise InputError(
            f"Cannot read {line!r} as key=value. A value with special characters "
            """needs quotes of its own: 'key="a=b"'."""
        ) from None
    override.input_line = line
    return override


@functools.cache
def _get_parser() -> OverridesParser:
    return OverridesParser.create()


def _normalize_line(line: str) -> str:
    key, _, value = line.partition("=")
    if key.lstrip("+") in OPTIONAL_GROUPS and not value.startswith("{"):
        return f"{key.lstrip('+')}={'[]' if value == 'null' else value}" if value else line
    if key in PATH_KEYS:
        # Hydra's grammar allows no unquoted `=`, accent or bracket.
        if value[:1] in "'\"" or re.fullmatch(r"[\w/.,${}:%-]*", value, re.ASCII):
            return line
        return "{}='{}'".format(key, value.replace("'", "\\'"))
    # In an ASCII locale, Python decodes the UTF-8 bytes of an argument to surrogates.
    line = line.encode(errors="surrogateescape").decode(errors="surrogateescape")
    return f"++{line}" if OPEN_MAPPING.match(line) else line


def _register_secrets(key: str, value: str) -> None:
    """Register credentials before parsing, so that a syntax error does not print them."""
    secrets = [text for name, text in _MAPPING_ENTRY.findall(value) if is_credential_path((name,))]
    if is_credential_path(tuple(key.split("."))):
        secrets += [value, *value.split(",")]
    for secret in secrets:
        if "${" not in secret and secret.lower() not in ("null", "true", "false"):
            register_secret(secret.strip(" '\""))
