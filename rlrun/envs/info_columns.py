"""The values of an episode's last `info` that become columns of episodes.csv."""

import logging
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from rlrun.core.errors import InputError, RunError

SUCCESS_KEY = "is_success"
BUILTIN_COLUMNS = frozenset((
    "step", "return", "length", "env", "actor", "clipped_return", "wrapped_return",
    "in_play_return", "epsilon", "max_q", "replay_size", "return_mean100", "max_q_mean100",
))  # fmt: skip

log = logging.getLogger(__name__)


def check_info_keys(keys: list[str]) -> None:
    if clashes := sorted(BUILTIN_COLUMNS.intersection(keys)):
        raise InputError(
            f"env.info_keys: {clashes[0]} is a built-in column of episodes.csv. "
            "Rename that key of info with a wrapper in env.wrappers."
        )


class InfoColumns:
    """Reads `is_success` and `env.info_keys`. An episode whose info lacks a key omits it."""

    def __init__(self, keys: list[str]) -> None:
        self._keys = keys
        self._reported_keys: set[str] = set()

    def extract_values(self, info: Mapping[str, Any]) -> dict[str, float]:
        columns = {}
        if SUCCESS_KEY in info and (success := _convert_number(info[SUCCESS_KEY])) is not None:
            columns[SUCCESS_KEY] = success
        for key in self._keys:
            if (value := _find_value(info, key)) is None:
                self._report_missing_key(key, info)
            elif (number := _convert_number(value)) is not None:
                columns[key] = number
            else:
                raise RunError(
                    f"env.info_keys: info[{key!r}] is {reprlib.repr(value)}, and must be one "
                    "number. Convert it with a wrapper in env.wrappers."
                )
        return columns

    def _report_missing_key(self, key: str, info: Mapping[str, Any]) -> None:
        if key not in self._reported_keys:
            self._reported_keys.add(key)
            log.warning(
                "env.info_keys: an episode's last info has no %s. Its keys are %s.", key, [*info]
            )


def _find_value(info: Any, key: str) -> Any:
    """A dotted `key` also names a value in nested dicts."""
    if not isinstance(info, Mapping):
        return None
    first, separator, rest = key.partition(".")
    return _find_value(info.get(first), rest) if separator and key not in info else info.get(key)


def _convert_number(value: Any) -> float | None:
    try:
        array = np.asarray(value)
    except TypeError, ValueError, RuntimeError:
        return None
    return float(array.item()) if array.size == 1 and array.dtype.kind in "biuf" else None
