"""Describing a trial as an experiment file that needs none of the search's own YAML files."""

import contextlib
from collections.abc import Collection, Mapping
from typing import Any

from rlrun.config.compose import Composer
from rlrun.config.options import BUILTIN_DIRECTORY, GROUPS, find_option_file
from rlrun.core.credentials import REDACTED, find_literal_secrets, redact_text
from rlrun.core.errors import InputError
from rlrun.core.settings import Config, flatten_dict
from rlrun.core.trees import KeyPath, are_trees_equal, map_leaves

# A key that is added can change another one's default, as `env.num_envs` does for `algo.rollout`.
MAX_PASS_COUNT = 5


def create_experiment(
    config: Config, choices: Mapping[str, Any], searched_keys: Collection[str]
) -> dict[str, Any]:
    """Return the built-in options in `choices`, and the keys that turn them into `config`.

    Where those cannot, as for a user's own algorithm, return the complete config.
    """
    options = {
        group: choices[group]
        for group in GROUPS
        if find_option_file(BUILTIN_DIRECTORY, f"{group}/{choices.get(group)}")
    }
    options.setdefault("env", "atari" if config.env.game else "gym")
    values = flatten_dict(config.to_stored_dict())
    required_keys = {"gym": ["env.id"], "atari": ["env.game"]}.get(options["env"], [])
    experiment: dict[str, Any] = {x: options[x] for x in ("preset", "algo", "env") if x in options}
    experiment |= {x: values[x] for x in (*required_keys, *searched_keys) if x in values}
    with contextlib.suppress(InputError):
        for _ in range(MAX_PASS_COUNT):
            job = Composer(config=experiment).compose_job([])
            if job.config == config:
                return _redact_secrets(experiment)
            missing_options = {x: y for x, y in options.items() if job.choices.get(x) != y}
            experiment |= missing_options or find_changed_values(job.config, config)
    return config.to_dict()


def find_changed_values(old: Config, new: Config) -> dict[str, Any]:
    """The values of `new` that differ in `old` or that it lacks, by `section.name`."""
    old_values = split_sections(old)
    return {
        key: value
        for key, value in split_sections(new).items()
        if key not in old_values or not are_trees_equal(old_values[key], value)
    }


def split_sections(config: Config) -> dict[str, Any]:
    """The values by `section.name`. A mapping such as `env.kwargs` is one value."""
    values: dict[str, Any] = {}
    for section, content in config.to_stored_dict().items():
        if isinstance(content, dict):
            values |= {f"{section}.{name}": value for name, value in content.items()}
        else:
            values[section] = content
    return values


def _redact_secrets(experiment: dict[str, Any]) -> dict[str, Any]:
    """`redact_text` also finds a credential that an interpolation copied to another key."""
    secrets = find_literal_secrets(experiment)

    def redact_leaf(path: KeyPath, value: Any) -> Any:
        is_copy = isinstance(value, str) and redact_text(value) != value
        return REDACTED if path in secrets or is_copy else value

    return map_leaves(experiment, redact_leaf)
