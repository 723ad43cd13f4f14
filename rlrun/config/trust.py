"""The imports and environment variables that a stored config may use only with `--trust`."""

import re

from rlrun.core.credentials import ENVIRONMENT_REFERENCE, find_secret_references
from rlrun.core.errors import InputError
from rlrun.core.settings import Config
from rlrun.core.trees import KeyPath, format_key_path

BUILTIN_ALGORITHM = re.compile(r"rlrun\.algos\.[a-z]\w*\.[A-Z]\w*")
# RecordVideo writes to the directory in its arguments.
SAFE_WRAPPER = re.compile(r"gymnasium\.wrappers\.(?!RecordVideo)[A-Z]\w*")


def find_model_code(config: Config) -> set[str]:
    """Return the user's classes that building the model imports."""
    algo = set() if BUILTIN_ALGORITHM.fullmatch(config.algo.target) else {config.algo.target}
    return algo | ({config.network.target} if config.network.target else set())


def find_env_code(config: Config) -> set[str]:
    """Return the user's module and wrappers that building the env imports."""
    names = (str(x if isinstance(x, str) else x.get("_target_")) for x in config.env.wrappers)
    module = (config.env.id or "").rpartition(":")[0]
    return {name for name in names if not SAFE_WRAPPER.fullmatch(name)} | {module} - {""}


def find_user_code(config: Config) -> set[str]:
    """Return all the user's code that training imports."""
    callbacks = {str(entry.get("_target_")) for entry in config.callbacks}
    return find_model_code(config) | find_env_code(config) | callbacks


def needs_trust(config: Config) -> bool:
    """Test whether evaluating a model with this config needs `--trust`."""
    return bool(find_model_code(config) or find_env_code(config) or _find_env_references(config))


def require_trust(code: set[str], trust: bool) -> None:
    if code and not trust:
        raise InputError(
            f"This model asks to import {', '.join(sorted(code))}, which runs that code. "
            "If you trust it, add --trust (in Python, trust=True)."
        )


def require_trust_for_secrets(config: Config, trust: bool) -> None:
    """Refuse a reference to an environment variable that a file holds and no override replaced."""
    for path, reference in _find_env_references(config).items():
        keys = {format_key_path(path[: index + 1]) for index in range(len(path))}
        if not trust and keys.isdisjoint(config.overridden_keys):
            key, names = format_key_path(path), ", ".join(ENVIRONMENT_REFERENCE.findall(reference))
            raise InputError(
                f"This model asks to read {key} from the environment variable {names}. If you "
                f"trust it, add --trust (in Python, trust=True). Otherwise supply {key}=VALUE."
            )


def _find_env_references(config: Config) -> dict[KeyPath, str]:
    references = find_secret_references(config.to_stored_dict())
    return {path: reference for path, reference in references.items() if path[0] == "env"}
