"""Bringing a new trainer to the state that a resume continues from."""

import logging
import shlex
from typing import Any

from rlrun.callbacks.finished_results import record_finished_result, revert_to_finished_result
from rlrun.callbacks.summary import get_package_versions
from rlrun.config.validate import validate_config
from rlrun.core.errors import InputError
from rlrun.core.settings import Config
from rlrun.experiment.budget_history import get_budget, record_budget_change
from rlrun.experiment.resume_plan import ResumePlan
from rlrun.storage.checkpoints import Checkpoint, DamagedReplayError
from rlrun.training.trainer import Trainer

# A change of one of these changes the arithmetic, or the envs.
NUMERIC_KEYS = ("device", "threads", "compile", "precision")
NUMERIC_PACKAGES = ("torch", "numpy", "gymnasium", "ale-py")

log = logging.getLogger(__name__)


def restore_trainer(trainer: Trainer, plan: ResumePlan, skip_damaged_replay: bool) -> None:
    """No file changes until the checkpoint has been restored."""
    summary = trainer.run.summary
    trainer.summary["finished_results"] = summary.get("finished_results", [])
    if checkpoint := _load_checkpoint(trainer, plan.rollback_step, skip_damaged_replay):
        trainer.restore_checkpoint(checkpoint)
        log.warning("Resuming from step %s.", f"{trainer.progress.steps:,}")
        old = validate_config(checkpoint.config) if checkpoint.config else plan.old
        _record_inexact_resume(trainer, old, summary, bool(checkpoint.lost_rows))
    elif checkpoint_step := summary.get("checkpoint_step"):
        raise InputError(
            f"The checkpoint of step {checkpoint_step:,} is missing from "
            f"{trainer.run.checkpoint_directory}. Restore it, or start anew with `rlrun repeat`."
        )
    elif summary:
        log.warning("This run stopped before its first checkpoint: starting again from its seed.")
        trainer.summary["resumed_from"] = 0

    if summary.get("status") == "finished":
        record_finished_result(trainer, summary, get_budget(plan.old.train))
    if any(x["steps"] == trainer.progress.steps for x in trainer.summary["finished_results"]):
        trainer.finish_reason = None  # the run is being extended
    if plan.rollback_step is not None:
        if discarded_steps := summary["steps"] - plan.rollback_step:
            log.warning("Discarding the extension's %s steps.", f"{discarded_steps:,}")
        revert_to_finished_result(trainer, summary)
    if get_budget(plan.new.train) != get_budget(plan.old.train):
        log.warning("The budget has changed: schedules tied to it are recomputed.")
        finished_steps = [result["steps"] for result in trainer.summary["finished_results"]]
        step = max([trainer.progress.steps, *finished_steps])
        trainer.config = record_budget_change(plan.old, trainer.config, step)


def _load_checkpoint(trainer: Trainer, step: int | None, skip_damaged: bool) -> Checkpoint | None:
    try:
        return trainer.checkpoints.load_checkpoint(step, skip_damaged)
    except DamagedReplayError as error:
        raise InputError(
            f"{error} Restore it from a backup, or resume without those transitions, which is "
            "recorded as not exact (in Python, skip_damaged_replay=True):\n"
            f"  rlrun resume {shlex.quote(str(trainer.run.path))} --skip-damaged-replay"
            + "".join(f" {key}={value}" for key, value in _get_budget_overrides(trainer).items())
        ) from error


def _get_budget_overrides(trainer: Trainer) -> dict[str, object]:
    config = trainer.config
    values = {"train.steps": config.train.steps, "train.episodes": config.train.episodes}
    return {key: x or "null" for key, x in values.items() if key in config.overridden_keys}


def _record_inexact_resume(
    trainer: Trainer, old: Config, summary: dict[str, Any], has_lost_rows: bool
) -> None:
    step, versions = trainer.progress.steps, get_package_versions()
    changes = {key: (getattr(old, key), getattr(trainer.config, key)) for key in NUMERIC_KEYS}
    for name in NUMERIC_PACKAGES:
        changes[name] = summary.get("versions", versions)[name], versions[name]
    reasons = [f"{name} changed from {a} to {b}" for name, (a, b) in changes.items() if a != b]
    reasons += ["the envs started new episodes"] * (not trainer.collector.is_exact)
    reasons += ["damaged transitions were left out of replay"] * has_lost_rows
    records = [x for x in summary.get("inexact_resumes", ()) if x["step"] <= step]
    if reasons and trainer.progress.fraction < 1:
        log.warning("This resume is not exact: %s.", "; ".join(reasons))
        records.append({"step": step, "reasons": reasons})
        trainer.is_exact_resume = False
    trainer.summary["inexact_resumes"] = records
