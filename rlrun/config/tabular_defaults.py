"""Applying the fallback values of a tabular env, once its spaces are known."""

from rlrun.config.layers import LayeredValues, Source
from rlrun.config.validate import validate_config
from rlrun.core.errors import InputError
from rlrun.core.settings import Config, flatten_dict
from rlrun.core.specs import Spaces

SECTIONS = ("train", "eval", "algo", "network", "buffer", "schedule")  # the env is already built


def resolve_tabular_defaults(config: Config, spaces: Spaces) -> Config:
    """Return `config` with `tabular_defaults` empty: applied if `spaces` are tabular."""
    if not config.tabular_defaults or not spaces.is_tabular:
        return config.model_copy(update={"tabular_defaults": {}})
    layered = LayeredValues()
    layered.merge_file(config.to_resolved_dict(), Source.FIXED, "config")
    for key, value in flatten_dict(config.tabular_defaults).items():
        if key.partition(".")[0] not in SECTIONS or key not in layered.layers:
            raise InputError(f"tabular_defaults: {key} is no key of {', '.join(SECTIONS)}.")
        layered.set_value(key, value)
    resolved = validate_config(layered.values)
    sections = {name: getattr(resolved, name) for name in SECTIONS}
    return config.model_copy(update=sections | {"tabular_defaults": {}})
