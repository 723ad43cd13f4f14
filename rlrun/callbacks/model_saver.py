"""Saving the best, half and final models, and periodic snapshots."""

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING

from rlrun.core.state import State
from rlrun.core.transition import EpisodeRecord
from rlrun.storage.models import SavedModel, save_model
from rlrun.training.callback import Callback
from rlrun.training.evaluator import Evaluation

if TYPE_CHECKING:
    from rlrun.training.trainer import Trainer


class ModelSaver(Callback):
    saved = ("best", "is_best_stale", "is_half_saved")

    def __init__(self) -> None:
        self.best: State = {}  # the best evaluation's results, step and weights
        self.is_best_stale = False  # whether it was scored before a resume that was not exact
        self.is_half_saved = False

    def on_train_start(self, trainer: Trainer) -> None:
        self._publish_best(trainer)  # best.pt may be newer than the checkpoint
        self.is_best_stale |= bool(self.best) and not trainer.is_exact_resume
        for path in trainer.run.get_model_path().parent.glob("episode_*.pt"):
            count = path.stem.removeprefix("episode_")
            if count.isdecimal() and int(count) > trainer.progress.episodes:
                path.unlink()  # it is from steps after the checkpoint

    def on_step(self, trainer: Trainer) -> None:
        if trainer.progress.fraction < 0.5:
            self.is_half_saved = False  # a larger budget moves the half
        elif not self.is_half_saved:
            _save_model(trainer, "half")
            self.is_half_saved = True

    def on_budget_reached(self, trainer: Trainer) -> None:
        self.on_step(trainer)  # a resume can finish without a step
        _save_model(trainer, "final")

    def on_episode_end(self, trainer: Trainer, episode: EpisodeRecord) -> None:
        count, period = trainer.progress.episodes, trainer.config.train.snapshot_episodes
        if period and count % period == 0:
            _save_model(trainer, f"episode_{count:06d}")

    def on_evaluation(self, trainer: Trainer, evaluation: Evaluation) -> None:
        if not self.best or evaluation.mean >= self.best["score"]:
            self.best = {
                **_get_results(evaluation),
                "step": trainer.progress.steps,
                "weights": copy.deepcopy(trainer.agent.model.state_dict()),
            }
            self._publish_best(trainer)

    def rescore_stale_best(self, trainer: Trainer, evaluate: Callable[[State], Evaluation]) -> None:
        """The env or the arithmetic has changed, so the old score is not comparable to new ones."""
        if self.is_best_stale:
            self.best |= _get_results(evaluate(self.best["weights"]))
            self.is_best_stale = False
            self._publish_best(trainer)

    def _publish_best(self, trainer: Trainer) -> None:
        if self.best:
            _save_model(trainer, "best", self.best["weights"], self.best["step"])
        names = ("score", "capped", "success_rate", "step")
        trainer.summary |= {f"best_{name}": self.best.get(name) for name in names}


def _get_results(evaluation: Evaluation) -> State:
    return {
        "score": evaluation.mean,
        "capped": evaluation.capped,
        "success_rate": evaluation.success_rate,
    }


def _save_model(
    trainer: Trainer, name: str, weights: State | None = None, step: int | None = None
) -> None:
    model, step = trainer.agent.model, step or trainer.progress.steps
    saved = SavedModel(trainer.config.to_dict(), model.spaces, weights or model.state_dict(), step)
    save_model(trainer.run.get_model_path(name), saved)
