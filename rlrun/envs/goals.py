"""The rewards and terminal flags that a goal-conditioned env gives for other goals."""

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from rlrun.core.errors import InputError
from rlrun.envs.wrapper_chain import Env


def evaluate_goals(
    env: Env, achieved: np.ndarray, desired: np.ndarray
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the reward of each pair of goals, and its terminal flag if `env` defines them."""
    reward = _call_on_batch(env.get_wrapper_attr("compute_reward"), achieved, desired)
    if not env.has_wrapper_attr("compute_terminated"):
        return reward, None
    try:
        return reward, _call_on_batch(env.get_wrapper_attr("compute_terminated"), achieved, desired)
    except NotImplementedError:  # Gymnasium-Robotics' base class
        return reward, None


def check_goal_functions(env: Env, achieved: np.ndarray, desired: np.ndarray) -> None:
    try:
        evaluate_goals(env, achieved, desired)
    except Exception as error:
        raise InputError(
            "buffer=her needs an env with compute_reward(achieved_goal, desired_goal, info), which "
            "like its optional compute_terminated must work with an empty info. "
            f"{type(error).__name__}: {error}"
        ) from error


def _call_on_batch(
    function: Callable[..., Any], achieved: np.ndarray, desired: np.ndarray
) -> np.ndarray:
    """Call a function that is not vectorized once for each row."""
    with contextlib.suppress(Exception):
        result = np.asarray(function(achieved, desired, np.full(len(achieved), {})))
        if result.shape == (len(achieved),):
            return result
    rows = [function(*goals, {}) for goals in zip(achieved, desired, strict=True)]
    return np.reshape(rows, len(achieved))
