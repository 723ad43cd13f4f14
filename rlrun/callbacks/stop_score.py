"""`train.stop_score`."""

from typing import TYPE_CHECKING

from rlrun.training.callback import Callback
from rlrun.training.evaluator import Evaluation

if TYPE_CHECKING:
    from rlrun.training.trainer import Trainer


class StopOnScore(Callback):
    def on_evaluation(self, trainer: Trainer, evaluation: Evaluation) -> None:
        stop_score = trainer.config.train.stop_score
        if stop_score is not None and evaluation.mean >= stop_score:
            trainer.request_finish(f"reached train.stop_score={stop_score:g}")
