"""Checking the arguments of the Python API, by parameter name."""

import annotationlib
import functools
import inspect
import os
import reprlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from rlrun.core.errors import InputError


class ArgumentType(NamedTuple):
    description: str
    accepts: Callable[[Any], bool]


def is_path(value: object) -> bool:
    path = os.fspath(value) if isinstance(value, str | os.PathLike) else None
    return isinstance(path, str) and path != "" and "\0" not in path


def check_arguments[**P, R](
    types: Mapping[str, ArgumentType], function: Callable[P, R]
) -> Callable[P, R]:
    """Make a wrong call raise `InputError`. None is accepted where it is the default."""
    signature = inspect.signature(function, annotation_format=annotationlib.Format.STRING)
    prefix = f"rlrun.{function.__name__}"

    @functools.wraps(function)
    def call_checked(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            arguments = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise InputError(f"{prefix}: {error}. {_describe_parameters(signature)}") from None
        for name, argument in arguments.items():
            parameter, expected = signature.parameters[name], types[name]
            for value in argument if parameter.kind is parameter.VAR_POSITIONAL else [argument]:
                if not (value is None is parameter.default or expected.accepts(value)):
                    raise InputError(
                        f"{prefix}: {name} takes {expected.description}, "
                        f"not {type(value).__name__} {reprlib.repr(value)}."
                    )
        return function(*args, **kwargs)

    return call_checked


def _describe_parameters(signature: inspect.Signature) -> str:
    text = f"Its parameters are {', '.join(signature.parameters)}."
    has_overrides = "overrides" in signature.parameters
    return text + ' A config key is an override, such as "seed=1".' * has_overrides
