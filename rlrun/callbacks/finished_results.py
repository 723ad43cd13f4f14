"""Keeping the scores, models and checkpoint of each budget that a run finished and went past."""

from typing import TYPE_CHECKING, Any

from rlrun.callbacks.evaluation import EvaluationCallback
from rlrun.storage.atomic import write_atomically
from rlrun.storage.run_directory import MODEL_NAMES, Run
from rlrun.training.callback import Callback

if TYPE_CHECKING:
    from rlrun.training.trainer import Trainer

RESULT_KEYS = (
    "steps", "episodes", "seconds", "final_score", "final_capped", "final_success_rate",
    "final_info_means", "best_score",
)  # fmt: skip


class FinishedResults(Callback):
    """The results are in `trainer.summary`, since they must outlast the loss of a checkpoint."""

    def __init__(self, evaluation: EvaluationCallback) -> None:
        self._evaluation = evaluation

    def on_train_start(self, trainer: Trainer) -> None:
        if results := trainer.summary["finished_results"]:
            trainer.checkpoints.retain_checkpoint(results[-1]["steps"])

    def on_budget_reached(self, trainer: Trainer) -> None:
        progress = trainer.progress
        if not trainer.is_last_budget and self._evaluation.last_step == progress.steps:
            values = {
                "steps": progress.steps,
                "episodes": progress.episodes,
                "seconds": round(trainer.timer.total_seconds, 3),
                **self._evaluation.get_final_results(),
            }
            budget = progress.step_budget, progress.episode_budget
            record_finished_result(trainer, trainer.summary | values, budget)
            self.on_train_start(trainer)

    def on_train_end(self, trainer: Trainer) -> None:
        if trainer.status == "finished":
            trainer.checkpoints.retain_checkpoint(None)


def record_finished_result(
    trainer: Trainer, summary: dict[str, Any], budget: tuple[int | None, int | None]
) -> None:
    """Add the `summary` at the end of `budget` to the results, and copy the current models."""
    steps = summary["steps"]
    for name in MODEL_NAMES:
        _copy_model(trainer.run, name, f"{name}_{steps}")
    result = {key: summary.get(key) for key in RESULT_KEYS}
    if reason := summary.get("finish_reason"):
        result["finish_reason"], budget = reason, (steps, None)
    result |= {"step_budget": budget[0], "episode_budget": budget[1]}
    earlier = [x for x in trainer.summary["finished_results"] if x["steps"] < steps]
    trainer.summary["finished_results"] = [*earlier, result]


def revert_to_finished_result(trainer: Trainer, summary: dict[str, Any]) -> None:
    """Discard the extension that `summary` describes, except for a new best model."""
    run, steps = trainer.run, trainer.progress.steps
    if (best_step := summary.get("best_step") or 0) > steps:
        _copy_model(run, "best", f"best_{best_step}")
    for name in MODEL_NAMES:
        _copy_model(run, f"{name}_{steps}", name)
    trainer.checkpoints.remove_unused_files()
    if trainer.progress.fraction >= 1:  # the result is the run's own again
        trainer.summary["finished_results"] = trainer.summary["finished_results"][:-1]


def _copy_model(run: Run, source: str, destination: str) -> None:
    if (path := run.get_model_path(source)).exists():
        write_atomically(run.get_model_path(destination), path.read_bytes())
