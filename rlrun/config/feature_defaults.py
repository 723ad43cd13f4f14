"""The tuned values that a feature brings, such as a shorter rollout for a recurrent network.

`configs/tuned/feature/FEATURE/` mirrors the built-in files: `suite/ppo/gym.yaml` in it applies to
each job that merged `tuned/suite/ppo/gym`, and `family/off_policy.yaml` to each that merged
`family/off_policy`.
"""

import functools
from typing import Any

from rlrun.config.layers import LayeredValues
from rlrun.config.options import BUILTIN_DIRECTORY, find_option_file
from rlrun.config.yaml_io import read_yaml


def list_features(layered: LayeredValues) -> list[str]:
    """Return the features in use, in order of precedence: the last one wins."""
    is_used = {
        "recurrent": layered.get_value("network.recurrent") not in (None, "none"),
        "her": layered.get_value("buffer.name") == "her",
    }
    return [feature for feature in is_used if is_used[feature]]


def merge_feature_defaults(layered: LayeredValues, feature: str) -> None:
    """Replace default and tuned values. Keys and groups that the user named keep theirs."""
    if not any(name.startswith("preset/") for name in layered.file_names):
        for merged_name in layered.file_names:
            name = f"tuned/feature/{feature}/{merged_name.removeprefix('tuned/')}"
            layered.merge_defaults(_read_builtin_file(name), name)


@functools.cache
def _read_builtin_file(name: str) -> dict[str, Any]:
    path = find_option_file(BUILTIN_DIRECTORY, name)
    return {} if path is None else read_yaml(path)[0]
