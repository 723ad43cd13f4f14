"""Sending a worker the envs and classes that the calling script defined, which it cannot import."""

from rlrun.config.trust import find_user_code
from rlrun.core.settings import Config
from rlrun.utils.definitions import import_definitions, serialize_definitions

__all__ = ["export_definitions", "import_definitions"]


def export_definitions(config: Config) -> bytes:
    return serialize_definitions(config.env.id, find_user_code(config))
