"""Naming the directories of runs, sweeps and reports."""

import re
import secrets
import time
from pathlib import Path

from rlrun.core.credentials import redact_text
from rlrun.core.settings import Config


def create_unique_path(*parts: object) -> Path:
    name = "-".join(map(str, (*parts, time.strftime("%Y%m%d-%H%M%S"), secrets.token_hex(3))))
    return Path("outputs", sanitize_name(name))


def sanitize_name(text: str) -> str:
    """Return a single directory name that needs no shell quoting and holds no credential."""
    return re.sub(r"[^\w.-]+", "_", redact_text(text), flags=re.ASCII)


def create_run_path(config: Config) -> Path:
    return create_unique_path(
        config.preset_name or config.algo.name, config.env.name, f"seed{config.seed}"
    )
