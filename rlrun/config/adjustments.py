"""Adjusting the values that the user did not set, so that the keys they did set take effect."""

import copy
import math
import sys
from typing import Any

from rlrun.config.feature_defaults import list_features, merge_feature_defaults
from rlrun.config.interpolation import MISSING
from rlrun.config.layers import SCHEDULE_SECTIONS, LayeredValues, Source
from rlrun.core.settings import flatten_dict
from rlrun.core.trees import are_trees_equal

# Advantage estimates over fewer steps rest almost entirely on the value function.
MIN_SCALED_ROLLOUT = 8
# The fewest rollouts, or consecutive n-step returns, that each env's budget should hold.
MIN_ROLLOUT_COUNT, MIN_N_STEP_RETURN_COUNT = 8, 4
NETWORK_KEYS = ("network.", "algo.head_hidden", "algo.noisy")


def adjust_dependent_values(layered: LayeredValues) -> None:
    features = list_features(layered)
    for feature in features:
        merge_feature_defaults(layered, feature)
    is_untuned = not any(name.startswith("tuned/env/") for name in layered.file_names)
    may_be_tabular = is_untuned and not features and layered.get_layer("env.id").is_from_user
    tabular = copy.deepcopy(layered) if may_be_tabular else None
    _adjust_to_user_keys(layered)
    _record_tabular_defaults(layered, tabular)


def _record_tabular_defaults(layered: LayeredValues, tabular: LayeredValues | None) -> None:
    """Store what differs for a tabular env, since the spaces are unknown until it is built."""
    pending = flatten_dict(layered.values.get("tabular_defaults") or {})
    if tabular is not None:
        merge_feature_defaults(tabular, "tabular")
        layers = (layer for key, layer in layered.layers.items() if key.startswith(NETWORK_KEYS))
        if not any(x.is_from_user or x.name.startswith("network/") for x in layers):
            merge_feature_defaults(tabular, "table")  # its learning rate suits no other network
        _adjust_to_user_keys(tabular)
        values = flatten_dict(layered.values)
        pending |= {
            key: value
            for key, value in flatten_dict(tabular.values).items()
            if not are_trees_equal(value, values.get(key))
        }
    layered.values["tabular_defaults"] = {
        key: value for key, value in pending.items() if not layered.get_layer(key).is_from_user
    }


def _adjust_to_user_keys(layered: LayeredValues) -> None:
    _clear_shadowing_durations(layered)
    _rename_replaced_env(layered)
    # A preset also fixes the defaults that it inherits.
    if not any(layer.name.startswith("preset/") for layer in layered.layers.values()):
        _clear_default_step_budget(layered)
        _scale_to_env_count(layered)
        _keep_single_batch(layered)


def _takes_precedence(layered: LayeredValues, key: str, other_key: str) -> bool:
    layer = layered.get_layer(key)
    return (
        layer.is_from_user
        and layered.get_value(key) is not None
        and layer.precedence > layered.get_layer(other_key).precedence
    )


def _clear_shadowing_durations(layered: LayeredValues) -> None:
    """A schedule ignores `fraction` when it has `steps`, and both when it has `decay`."""
    for section in SCHEDULE_SECTIONS:
        for name, shadowing in ("fraction", "steps"), ("fraction", "decay"), ("steps", "decay"):
            key, shadowing_key = f"{section}.{name}", f"{section}.{shadowing}"
            if _takes_precedence(layered, key, shadowing_key):
                layered.set_value(shadowing_key, None)


def _clear_default_step_budget(layered: LayeredValues) -> None:
    """A default `train.steps` would end the run before the user's `train.episodes`."""
    is_default = layered.get_layer("train.steps").source is Source.DEFAULT
    if is_default and _takes_precedence(layered, "train.episodes", "train.steps"):
        layered.set_value("train.steps", None)


def _scale_to_env_count(layered: LayeredValues) -> None:
    """Shorten the tuned values that count steps per env, when the user asks for more envs."""
    env_count = layered.get_value("env.num_envs")
    tuned_env_count = layered.default_values.get("env.num_envs")
    if not (_is_count(env_count) and _is_count(tuned_env_count)) or env_count <= tuned_env_count:
        return
    steps = layered.get_value("train.steps")
    steps_per_env = int(steps // env_count) if _is_count(steps) else sys.maxsize
    rollout, n_step = layered.get_value("algo.rollout"), layered.get_value("algo.n_step")
    if _is_count(rollout) and layered.get_layer("algo.rollout").source is Source.DEFAULT:
        minimum = min(MIN_SCALED_ROLLOUT, max(steps_per_env // MIN_ROLLOUT_COUNT, 1))
        scaled = max(rollout * tuned_env_count // env_count, minimum)
        layered.set_value("algo.rollout", int(min(scaled, rollout)))
    n_step_layer = layered.get_layer("algo.n_step")
    if n_step_layer.source is Source.DEFAULT and n_step_layer.name.startswith("tuned/"):
        limit = max(steps_per_env // MIN_N_STEP_RETURN_COUNT, 1)
        layered.set_value("algo.n_step", min(n_step, limit))


def _keep_single_batch(layered: LayeredValues) -> None:
    """A default of one update on each rollout, as in A2C, holds for a rollout of any size."""
    keys, defaults = ("algo.rollout", "env.num_envs"), layered.default_values
    if (
        defaults.get("algo.epochs") != 1
        or layered.get_layer("algo.batch_size").source is not Source.DEFAULT
    ):
        return
    sizes = [layered.get_value(key) for key in keys]
    is_single = defaults["algo.batch_size"] == math.prod(defaults[key] for key in keys)
    if is_single and all(map(_is_count, sizes)):
        layered.set_value("algo.batch_size", int(math.prod(sizes)))


def _rename_replaced_env(layered: LayeredValues) -> None:
    """Reports group runs by `env.name`, so it must not outlive the id or game that it named."""
    for key in ("env.id", "env.game"):
        value = layered.get_value(key)
        is_replaced = layered.replaced_values.get(key) not in (None, MISSING, value)
        is_overridden = layered.get_layer(key).source is Source.OVERRIDE
        if is_replaced and is_overridden and _takes_precedence(layered, key, "env.name"):
            layered.set_value("env.name", value)


def _is_count(value: Any) -> bool:
    return isinstance(value, int | float) and 1 <= value < 2**63
