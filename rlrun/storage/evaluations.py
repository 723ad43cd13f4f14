"""Evaluations that are saved under a name, in a run's `evaluations` directory."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from rlrun.core.errors import InputError
from rlrun.storage.atomic import write_atomically
from rlrun.storage.migrations import FORMAT_VERSION, check_format
from rlrun.storage.run_directory import Run

NAME_PATTERN = re.compile(r"\w[\w.-]{0,59}")


class SavedEvaluation(NamedTuple):
    model: str  # the stem of its file in `models`
    run_steps: int  # the run's step count when it was evaluated
    overrides: dict[str, Any]  # the `env` and `eval` keys that were set, by dotted key
    results: dict[str, Any]  # as `rlrun eval --json` prints them
    config: dict[str, Any]  # the evaluation's, without credentials


def check_evaluation_name(name: str) -> None:
    if not NAME_PATTERN.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name an evaluation. Use up to 60 letters, digits, dots, hyphens and "
            "underscores, and start with a letter or digit."
        )


def list_evaluation_names(run: Run) -> list[str]:
    return sorted(file.stem for file in (run.path / "evaluations").glob("*.json"))


def save_evaluation(run: Run, name: str, evaluation: SavedEvaluation) -> None:
    content = {"format_version": FORMAT_VERSION, **evaluation._asdict()}
    text = json.dumps(content, indent=2, default=str, skipkeys=True)
    write_atomically(get_evaluation_path(run, name), f"{text}\n".encode())


def load_evaluation(run: Run, name: str) -> SavedEvaluation:
    file = get_evaluation_path(run, name)
    content = json.loads(file.read_bytes())
    check_format(content, file)
    return SavedEvaluation(*(content[key] for key in SavedEvaluation._fields))


def get_evaluation_path(run: Run, name: str) -> Path:
    return run.path / "evaluations" / f"{name}.json"
