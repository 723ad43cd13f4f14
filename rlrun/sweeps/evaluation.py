"""Evaluating every finished run of a sweep."""

import logging
from collections.abc import Sequence
from pathlib import Path

from rlrun.core.errors import InputError
from rlrun.experiment.trained_models import evaluate_model, prepare_evaluation
from rlrun.storage.run_directory import Run
from rlrun.sweeps.manifest import Sweep
from rlrun.training.evaluator import Evaluation

log = logging.getLogger(__name__)


def evaluate_sweep(
    path: Path, model: str, overrides: Sequence[str], trust: bool, save_name: str | None
) -> dict[Run, Evaluation]:
    """Every model and config is checked before the first evaluation."""
    sweep = Sweep.load(path)
    runs = [run for run in sweep.valid_runs if run.status == "finished" and not run.is_pruned]
    if not runs:
        raise InputError(f"{path} has no finished job. Continue it with `rlrun resume`.")
    for run in runs:
        try:
            prepare_evaluation(run.path, model, overrides, trust)
        except InputError as error:
            raise InputError(f"{run.path}: {error}") from error
    if skipped_count := len(sweep.runs) - len(runs):
        log.warning("Skipping the jobs that are unfinished, failed or pruned: %d.", skipped_count)
    return {
        run: evaluate_model(run.path, model, overrides, trust, save_name=save_name) for run in runs
    }
