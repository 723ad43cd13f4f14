"""The settings by which runs are compared."""

import json
import math
from typing import Any

from rlrun.core.credentials import REDACTED, find_literal_secrets, is_credential_path
from rlrun.core.settings import Config, flatten_dict
from rlrun.core.trees import KeyPath, map_leaves
from rlrun.reporting.collect import RunResult

# These keys select where a run executes and what it logs. `precision` changes the arithmetic, and
# one of `callbacks` can change the training, so both are compared.
IGNORED_KEYS = {
    "seed", "format_version", "device", "threads", "compile", "cluster.address",
    "algo.actor_device", "buffer.storage", "eval.every", "train.checkpoint_every",
    "train.log_every", "train.snapshot_episodes", "train.video_every", "train.watch",
    "env.backend", "env.num_workers", "env.timeout", "env.info_keys",
}  # fmt: skip
HISTORY_KEY = "train.budget_history"


def extract_settings(result: RunResult) -> dict[str, Any]:
    """JSON values by dotted key, without credentials. Equal settings have equal values."""
    values = result.config.to_stored_dict()
    del values["logger"]
    secrets = find_literal_secrets(values)

    def redact_leaf(path: KeyPath, value: Any) -> Any:
        if path in secrets:  # the remainder of a URL still distinguishes runs
            return str(value).replace(secrets[path], REDACTED)
        return REDACTED if isinstance(value, str) and is_credential_path(path) else value

    settings = flatten_dict(_normalize_value(map_leaves(values, redact_leaf)))
    settings["eval.max_steps"] = _get_evaluation_cap(result.config)
    settings[HISTORY_KEY] = result.budget.format_history() or None
    if settings.get("algo.reward_unit") == 1:  # format 1 lacks the key
        del settings["algo.reward_unit"]
    env = result.config.env
    if not (env.wrappers or ":" in (env.id or "")):  # both formats encode these observations alike
        del settings["env.legacy_observations"]
    settings |= flatten_dict({"evaluation": _normalize_value(result.evaluation_settings)})
    # Under train.stop_score, the interval between evaluations sets the step that a run ends at.
    ignored_keys = IGNORED_KEYS - (
        {"eval.every"} if result.config.train.stop_score is not None else set()
    )
    return {key: value for key, value in settings.items() if key not in ignored_keys}


def format_setting(value: Any) -> str:
    """Format `value` as an override takes it."""
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def describe_protocol(config: Config) -> str:
    env, evaluation = config.env, config.eval
    cap = _get_evaluation_cap(config)
    parts = {
        f"{evaluation.episodes} episode{'s' * (evaluation.episodes > 1)}": True,
        f"cap {cap or 0:,}": cap,
        "sampled": evaluation.sample,
        f"epsilon {evaluation.epsilon:g}": evaluation.epsilon,
        "greedy": not (evaluation.sample or evaluation.epsilon),
        f"sticky {env.sticky:g}": env.sticky,
        f"{env.noops} no-ops": env.noops,
        f"skip {format_setting(env.frame_skip)}": env.frame_skip != 1,
    }
    return ", ".join(part for part, applies in parts.items() if applies)


def _get_evaluation_cap(config: Config) -> int | None:
    """The step limit that applies to an evaluation episode."""
    limits = (config.eval.max_steps, config.env.max_steps)
    return min((limit for limit in limits if isinstance(limit, int)), default=None)


def _normalize_value(value: Any) -> Any:
    """Make `1e3` equal to `1000`, and every value representable in JSON."""
    match value:
        case dict():
            return {str(key): _normalize_value(item) for key, item in value.items()}
        case list() | tuple():
            return [_normalize_value(item) for item in value]
        case float() if math.isfinite(value):
            return int(value) if value.is_integer() and abs(value) < 2**53 else value
        case str() | int() | None:
            return value
        case _:
            return str(value)
