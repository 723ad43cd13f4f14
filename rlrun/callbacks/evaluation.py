"""Periodic and final evaluations."""

import contextlib
import logging
from typing import TYPE_CHECKING

from rlrun.callbacks.model_saver import ModelSaver
from rlrun.core.errors import InputError, Interrupted
from rlrun.core.schedules import find_next_multiple
from rlrun.core.state import State
from rlrun.storage.models import check_finite
from rlrun.training.callback import Callback
from rlrun.training.evaluator import Evaluation, Evaluator

if TYPE_CHECKING:
    from rlrun.training.trainer import Trainer

log = logging.getLogger(__name__)


class EvaluationCallback(Callback):
    """An evaluation is due by the last completed one, so a resume repeats an interrupted one."""

    saved = ("last_step", "last_score", "last_capped", "last_success_rate", "last_info_means")

    def __init__(self, evaluator: Evaluator, model_saver: ModelSaver) -> None:
        self.evaluator, self._model_saver = evaluator, model_saver
        self.last_step = 0
        self.last_score: float | None = None
        self.last_capped: int | None = None
        self.last_success_rate: float | None = None
        self.last_info_means: dict[str, float] = {}
        self._next_step: float = 0

    def get_final_results(self) -> State:
        """The last evaluation, under its keys in the summary."""
        return {
            "final_score": self.last_score,
            "final_capped": self.last_capped,
            "final_success_rate": self.last_success_rate,
            "final_info_means": self.last_info_means,
        }

    def on_train_start(self, trainer: Trainer) -> None:
        trainer.summary |= dict.fromkeys(self.get_final_results())
        self._next_step = find_next_multiple(self.last_step, trainer.config.eval.every)

    def on_step(self, trainer: Trainer) -> None:
        if trainer.progress.steps >= self._next_step and trainer.progress.fraction < 1:
            # The loop stops after the other callbacks have seen this step.
            with contextlib.suppress(Interrupted):
                self._run_evaluation(trainer)

    on_resume = on_step

    def on_budget_reached(self, trainer: Trainer) -> None:
        if self.last_step < trainer.progress.steps and self._can_evaluate(trainer):
            self._run_evaluation(trainer)

    def on_train_end(self, trainer: Trainer) -> None:
        if trainer.status == "finished":
            trainer.summary |= self.get_final_results()

    def _can_evaluate(self, trainer: Trainer) -> bool:
        """At an earlier budget the training envs are open, and the env may allow no others."""
        if not trainer.is_last_budget:
            try:
                self.evaluator.open_envs()
            except InputError as error:
                log.warning("Skipping the evaluation at step %d. %s", trainer.progress.steps, error)
                return False
        return True

    def _run_evaluation(self, trainer: Trainer) -> None:
        weights = trainer.agent.model.state_dict()
        check_finite(weights)
        try:
            with trainer.timer.measure_seconds("overhead"):
                self._model_saver.rescore_stale_best(trainer, self._evaluate_weights)
                evaluation = self._evaluate_weights(weights)
        except Exception:
            trainer.save_checkpoint()  # the training state is intact
            raise
        self.last_step = trainer.progress.steps
        self.last_score, self.last_capped = evaluation.mean, evaluation.capped
        self.last_success_rate = evaluation.success_rate
        self.last_info_means = evaluation.info_means
        self._next_step = find_next_multiple(self.last_step, trainer.config.eval.every)
        trainer.callbacks.call_hook("on_evaluation", trainer, evaluation)

    def _evaluate_weights(self, weights: State) -> Evaluation:
        self.evaluator.policy.model.load_state_dict(weights)
        return self.evaluator.evaluate_policy()
