"""Wrappers whose observations depend on statistics of earlier episodes.

Those statistics would be missing from the model, and differ in each evaluation env. So
`NormalizeObservation` is bypassed and the model's encoder normalizes; other such wrappers are
refused.
"""

import copy
import math
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import wrappers
from gymnasium.utils.env_checker import data_equivalence

from rlrun.core.errors import InputError
from rlrun.core.specs import Normalization
from rlrun.envs.generator_streams import GeneratorStreams
from rlrun.envs.space_adapters import SPACE_ADAPTERS
from rlrun.envs.wrapper_chain import Env, Wrapper, is_from_gymnasium, iterate_wrappers

# These move or append elements without changing them, so normalization can come after them.
LAYOUT_WRAPPERS = (
    wrappers.DelayObservation,
    wrappers.FlattenObservation,
    wrappers.FrameStackObservation,
    wrappers.ReshapeObservation,
    wrappers.TimeAwareObservation,
)
CLIP_TEST_VALUES = (-1e6, -30.0, -3.0, -0.3, 0.0, 0.3, 3.0, 30.0, 1e6)
# A wrapper that remembers an observation for longer than this keeps running statistics.
MEMORY_TEST_STEPS = 32


def bypass_normalization(env: Env) -> Normalization | None:
    """Disable `NormalizeObservation` in `env`, and return what the encoder must do instead."""
    chain = list(iterate_wrappers(env))
    indices = [index for index, wrapper in enumerate(chain) if _is_running_normalizer(wrapper)]
    if not indices:
        return None
    clip = None
    for wrapper in reversed(chain[: indices[-1] + 1]):
        if _is_running_normalizer(wrapper):
            _bypass_wrapper(wrapper)
        elif (bound := _find_clip_bound(wrapper)) is not None:
            clip = min(bound, clip or math.inf)
            _bypass_wrapper(wrapper)
        elif _changes_observation_values(wrapper):
            raise InputError(
                f"{type(wrapper).__name__} changes the output of NormalizeObservation, whose "
                "statistics rlrun keeps in the model. Make NormalizeObservation the last "
                "observation wrapper, or remove it and set network.normalize=true."
            )
    return Normalization(clip)


def check_no_running_statistics(env: Env) -> None:
    for wrapper in iterate_wrappers(env):
        is_known = is_from_gymnasium(wrapper) or isinstance(wrapper, SPACE_ADAPTERS)
        if not is_known and _keeps_running_statistics(wrapper):
            raise InputError(
                f"The output of {type(wrapper).__name__} depends on the observations of earlier "
                "episodes, which a saved model and an evaluation would lack. Remove the wrapper "
                "and set network.normalize=true, or clear its state in reset()."
            )


def _keeps_running_statistics(wrapper: Wrapper) -> bool:
    if isinstance(wrapper, wrappers.NormalizeObservation):
        return False  # it is bypassed or frozen
    if "obs_rms" in vars(wrapper):  # a copy of Gym's normalizer
        return all(getattr(wrapper, name, True) for name in ("update_running_mean", "training"))
    return _depends_on_history(wrapper)


def _is_running_normalizer(wrapper: Wrapper) -> bool:
    return isinstance(wrapper, wrappers.NormalizeObservation) and wrapper.update_running_mean


def _bypass_wrapper(wrapper: Wrapper) -> None:
    vars(wrapper)["observation"] = _return_unchanged
    wrapper.observation_space = wrapper.env.observation_space


def _return_unchanged(observation: Any) -> Any:
    return observation


def _find_clip_bound(wrapper: Wrapper) -> float | None:
    """Return `bound` if `wrapper` is a `TransformObservation` that clips to [-bound, bound]."""
    shape = wrapper.env.observation_space.shape
    if not isinstance(wrapper, wrappers.TransformObservation) or shape is None:
        return None
    inputs = [np.full(shape, value, np.float32) for value in CLIP_TEST_VALUES]
    try:
        outputs = np.array([wrapper.observation(x.copy()) for x in inputs], np.float32)
    except Exception:  # a clip would accept any array
        return None
    bound = float(outputs.max())
    return bound if bound > 0 and np.array_equal(outputs, np.clip(inputs, -bound, bound)) else None


def _changes_observation_values(wrapper: Wrapper) -> bool:
    if isinstance(wrapper, wrappers.DtypeObservation):
        return not np.issubdtype(wrapper.dtype, np.floating)
    return not isinstance(wrapper, LAYOUT_WRAPPERS) and (
        isinstance(wrapper, gym.ObservationWrapper | wrappers.MaxAndSkipObservation)
        or wrapper.observation_space != wrapper.env.observation_space
    )


class _ScriptedEnv(gym.Env[Any, Any]):
    """Returns `observation` from every call."""

    observation: Any

    def __init__(self, env: Env) -> None:
        self.observation_space, self.action_space = env.observation_space, env.action_space

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        return copy.deepcopy(self.observation), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        return copy.deepcopy(self.observation), 0.0, False, False, {}


def _depends_on_history(wrapper: Wrapper) -> bool:
    """Run copies of `wrapper` on two episodes that differ only in their first observation."""

    def compute_last_output(observations: list[Any]) -> Any:
        env = _ScriptedEnv(wrapper.env)
        clone = copy.deepcopy(wrapper, {id(wrapper.env): env, id(wrapper.unwrapped): env})
        action_space = copy.deepcopy(wrapper.action_space)
        action_space.seed(0)
        with GeneratorStreams(0).activate_streams():
            for index, observation in enumerate(observations):
                env.observation, is_reset = observation, index in (0, len(observations) - 2)
                output = clone.reset(seed=0) if is_reset else clone.step(action_space.sample())
        return output[0]

    try:
        space = copy.deepcopy(wrapper.env.observation_space)
        space.seed(0)
        first, other, *rest = (space.sample() for _ in range(MEMORY_TEST_STEPS))
        expected, repeated, changed = (
            compute_last_output([x, *rest]) for x in (first, first, other)
        )
        is_deterministic = data_equivalence(expected, repeated, exact=True)
        return is_deterministic and not data_equivalence(expected, changed, exact=True)
    except Exception:  # it cannot be copied, or needs the real env
        return False
