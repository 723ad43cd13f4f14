"""Recognizing envs that implement the Gym 0.21 API."""

import ast
import contextlib
import functools
import inspect
import textwrap
from collections.abc import Callable
from typing import Any

from rlrun.core.errors import InputError
from rlrun.envs.wrapper_chain import Env, is_from_gymnasium, iterate_wrappers

STEP_MESSAGE = (
    "The env's step() returns 4 values, as in the Gym 0.21 API. Gymnasium's API needs 5: "
    "return observation, reward, terminated, truncated, info."
)
RESET_MESSAGE = (
    "The env's reset() follows the Gym 0.21 API. Gymnasium's API needs "
    "reset(self, *, seed=None, options=None), which calls super().reset(seed=seed) and returns "
    "observation, info."
)


def check_gymnasium_api(env: Env) -> None:
    """Refuse the old API without calling the env, where its source code shows it."""
    # A user's wrapper may convert the API of what it wraps.
    layer = next((x for x in iterate_wrappers(env) if not is_from_gymnasium(x)), env.unwrapped)
    if is_from_gymnasium(layer):
        return
    if not _accepts_seed(layer.reset):
        raise InputError(RESET_MESSAGE)
    if _returns_four_values(type(layer).step):
        raise InputError(STEP_MESSAGE)


def diagnose_reset_failure(env: Env) -> None:
    """After `env.reset` has failed, raise an `InputError` if the old API is the cause."""
    is_legacy = not _accepts_seed(env.unwrapped.reset)
    with contextlib.suppress(Exception):  # the caller raises the first error
        is_legacy = is_legacy or not is_reset_result(env.unwrapped.reset())
    if is_legacy:
        raise InputError(RESET_MESSAGE)


def diagnose_step_failure(error: ValueError) -> None:
    """Raise an `InputError` if `error` comes from unpacking the result of an old `step`."""
    if "(expected 5, got 4)" in str(error):
        raise InputError(STEP_MESSAGE) from error


def is_reset_result(result: object) -> bool:
    return isinstance(result, tuple | list) and len(result) == 2 and isinstance(result[1], dict)


def _accepts_seed(reset: Callable[..., Any]) -> bool:
    parameters = inspect.signature(reset).parameters
    return "seed" in parameters or any(x.kind is x.VAR_KEYWORD for x in parameters.values())


@functools.cache
def _returns_four_values(step: Callable[..., Any]) -> bool:
    if hasattr(step, "__wrapped__"):  # a decorator may convert the result
        return False
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(step)))
    except OSError, TypeError, SyntaxError:
        return False
    results = [node.value for node in ast.walk(tree) if isinstance(node, ast.Return)]
    return bool(results) and all(
        isinstance(result, ast.Tuple)
        and len(result.elts) == 4
        and not any(isinstance(element, ast.Starred) for element in result.elts)
        for result in results
    )
