"""Fast, config-driven deep reinforcement learning experiments."""

import importlib

# `python -m rlrun` runs this file while the working directory is still first on `sys.path`, so
# it imports only what the interpreter has loaded already.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from rlrun.api import (
        evaluate,
        evaluate_sweep,
        export,
        load,
        make_env,
        repeat,
        report,
        resume,
        resume_sweep,
        sweep,
        train,
    )
    from rlrun.core.errors import InputError, RunError
    from rlrun.training.callback import Callback

__all__ = [
    "Callback",
    "InputError",
    "RunError",
    "evaluate",
    "evaluate_sweep",
    "export",
    "load",
    "make_env",
    "repeat",
    "report",
    "resume",
    "resume_sweep",
    "sweep",
    "train",
]
_MODULES = {"Callback": "training.callback", "InputError": "core.errors", "RunError": "core.errors"}


def __dir__() -> list[str]:
    return __all__


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that `rlrun --help` need not wait for Hydra."""
    if name in __all__:
        return getattr(importlib.import_module(f"rlrun.{_MODULES.get(name, 'api')}"), name)
    raise AttributeError(f"module 'rlrun' has no attribute {name!r}")
