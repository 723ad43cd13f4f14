"""What a resume may change, and the step that it continues from. Nothing here writes a file."""

import contextlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from rlrun.config.serialization import apply_overrides, check_only_changes, read_config
from rlrun.config.validate import validate_config
from rlrun.core.credentials import REDACTED, find_secret_references
from rlrun.core.errors import InputError
from rlrun.core.schedules import TrainingProgress
from rlrun.core.settings import Config
from rlrun.core.trees import map_leaves
from rlrun.experiment.budget_history import Budget, get_budget, replace_history
from rlrun.storage.run_directory import Run

# The keys that can change without making the run another experiment.
RESUMABLE_KEYS = (
    "train.steps",
    "train.episodes",
    "train.stop_score",
    "train.checkpoint_every",
    "train.log_every",
    "train.snapshot_episodes",
    "train.video_every",
    "train.watch",
    "eval.every",
    "env.backend",
    "env.num_workers",
    "env.timeout",
    "cluster.address",
    "device",
    "threads",
    "compile",
    "precision",
    "buffer.storage",
    "logger.",
)


class ResumePlan(NamedTuple):
    old: Config  # what the run has trained with
    new: Config  # config.yaml with the overrides, and with the budget history of `old`
    has_work: bool
    rollback_step: int | None  # a finished budget's last step, if the run returns to it

    @property
    def changes_config(self) -> bool:
        return _redact_config(self.old) != _redact_config(self.new)


def has_pending_work(run: Run, overrides: Sequence[str]) -> bool:
    """Whether a sweep should resume this job. It refuses what it can without building."""
    summary, budget = run.summary, get_budget(read_config(run.path).train)
    is_complete = summary.get("status") == "finished" and _compute_fraction(budget, summary) >= 1
    if is_complete and not overrides:
        return False  # without opening a checkpoint
    plan = plan_resume(run, overrides)
    # A sweep keeps its overrides until every job has them, so naming the budget is not enough.
    return plan.has_work and (run.status != "finished" or plan.changes_config)


def plan_resume(run: Run, overrides: Sequence[str]) -> ResumePlan:
    """Edits of config.yaml are held to the same rules as `overrides`."""
    saved = read_config(run.path)
    has_started = run.summary_file.exists() or run.has_checkpoint
    old = (_read_trained_config(run) if has_started else None) or saved
    # The two differ by a prefix after a kill between a budget change and the next checkpoint.
    periods = zip(saved.train.budget_history, old.train.budget_history, strict=False)
    if all(get_budget(a) == get_budget(b) for a, b in periods):
        saved = replace_history(saved, old.train.budget_history)
    try:
        _check_changes(old, saved)
    except InputError as error:
        raise InputError(
            f"{run.config_file} was edited: {error} Undo the edit, or train a new run from it "
            "with `rlrun repeat`."
        ) from error
    return _create_plan(run, old, saved, overrides)


def apply_device_overrides(old: Config, saved: Config, overrides: Sequence[str]) -> Config:
    """`saved` with `overrides`. A new device resets the keys that were resolved for `old`'s."""
    new = apply_overrides(saved, overrides)
    if new.device != old.device:
        defaults = ["buffer.storage=auto"] * (saved.buffer.storage == old.buffer.storage)
        defaults += ["precision=auto"] * (saved.precision == old.precision == "tf32")
        new = apply_overrides(saved, [*defaults, *overrides])
    return new


def _create_plan(run: Run, old: Config, saved: Config, overrides: Sequence[str]) -> ResumePlan:
    new = apply_device_overrides(old, saved, overrides)
    _check_changes(saved, new)

    summary, budget = run.summary, get_budget(new.train)
    is_finished = summary.get("status") == "finished"
    result = [None, *summary.get("finished_results", ())][-1]
    if not is_finished and result and budget == (result["step_budget"], result["episode_budget"]):
        return ResumePlan(old, new, True, result["steps"])
    if budget == get_budget(old.train):
        # An early finish is continued by naming the budget, or by a new train.stop_score.
        is_continued = bool(summary.get("finish_reason")) and (
            new.train.stop_score != old.train.stop_score
            or not {"train.steps", "train.episodes"}.isdisjoint(new.overridden_keys)
        )
        return ResumePlan(old, new, is_continued or not is_finished, None)
    fraction = _compute_fraction(budget, summary)
    if fraction < 1 or (fraction == 1 and not is_finished):
        return ResumePlan(old, new, True, None)
    if not is_finished and result and _compute_fraction(budget, result) < 1:
        return ResumePlan(old, new, True, result["steps"])
    counts = result if result and not is_finished else summary
    raise InputError(
        f"{run.path} has made {counts['steps']:,} steps in {counts['episodes']:,} episodes. "
        "Give it a budget beyond both, through train.steps and train.episodes, or train a new "
        "run with `rlrun repeat`."
    )


def _compute_fraction(budget: Budget, counts: dict[str, Any]) -> float:
    return TrainingProgress(*budget, counts.get("steps", 0), counts.get("episodes", 0)).fraction


def _read_trained_config(run: Run) -> Config | None:
    """The newest checkpoint's config. A checkpoint of format 1 has none, but the models do."""
    from rlrun.storage.checkpoints import CheckpointStore
    from rlrun.storage.models import load_model

    if values := CheckpointStore(run.checkpoint_directory, None).read_newest_config():
        return validate_config(values)
    summary = run.summary
    is_finished = summary.get("status") == "finished"
    for name in ["final"] * is_finished + ["best", "half", "final"]:
        with contextlib.suppress(InputError):  # a resume needs no model file
            config = validate_config(load_model(run.get_model_path(name)).config)
            if is_finished or _compute_fraction(get_budget(config.train), summary) < 1:
                return config
            return config.model_copy(update={"train": read_config(run.path).train})
    return None


def _check_changes(old: Config, new: Config) -> None:
    check_only_changes(_redact_config(old), _redact_config(new), RESUMABLE_KEYS, "a resumed run")


def _redact_config(config: Config) -> Config:
    """A credential can be replaced, so it takes no part in a comparison."""
    values = config.to_dict()
    references = find_secret_references(values)
    return validate_config(
        map_leaves(values, lambda path, x: REDACTED if path in references else x)
    )
