"""Sending another process the envs and classes that the calling script defined."""

import contextlib
import pickle
import re
import sys
import warnings
from collections.abc import Iterable
from typing import Any


def serialize_definitions(env_id: str | None, names: Iterable[str]) -> bytes:
    """Serialize the `names` that are in `__main__`, and this process's registration of `env_id`."""
    main_module = vars(sys.modules["__main__"])
    matches = (re.match(r"__main__[.:](\w+)", name) for name in names)
    objects = {x[1]: main_module[x[1]] for x in matches if x and x[1] in main_module}
    env_id = (env_id or "").removeprefix("__main__:")
    registry = getattr(sys.modules.get("gymnasium"), "registry", {})
    env_specs = {
        name: spec
        for name, spec in registry.items()
        if env_id in (name, name.rpartition("-v")[0]) and spec.namespace not in ("rlrun", "ALE")
    }
    if not (objects or env_specs):
        return b""
    # A function, unlike a class, is likely to make an env that the script registered or imported.
    has_function = any(
        callable(spec.entry_point) and not isinstance(spec.entry_point, type)
        for spec in env_specs.values()
    )
    other_specs = [x for x in registry.values() if has_function and x.namespace != "factory"]
    return pickle.dumps(
        (_serialize_value((objects, env_specs)), [*map(_serialize_value, other_specs)])
    )


def import_definitions(definitions: bytes | None) -> None:
    if not definitions:
        return
    import gymnasium

    # A package that is imported later registers its envs again.
    warnings.filterwarnings("ignore", ".*Overriding environment")
    required, other_specs = pickle.loads(definitions)
    for data in other_specs:
        with contextlib.suppress(Exception):  # most are unrelated to the run
            spec = pickle.loads(data)
            gymnasium.registry[spec.id] = spec
    if required:
        objects, env_specs = pickle.loads(required)
        vars(sys.modules["__main__"]).update(objects)
        gymnasium.registry.update(env_specs)


def _serialize_value(value: Any) -> bytes:
    """If this fails, the other process still finds what is importable, and names what is not."""
    import cloudpickle  # type: ignore[import-untyped]

    try:
        return cloudpickle.dumps(value)
    except pickle.PicklingError, TypeError, RuntimeError:
        return b""
