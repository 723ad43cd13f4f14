"""The base class of everything that observes a run. Importing it does not import torch."""

from typing import TYPE_CHECKING

from rlrun.core.state import Stateful
from rlrun.core.transition import EpisodeRecord

if TYPE_CHECKING:
    from rlrun.training.evaluator import Evaluation
    from rlrun.training.trainer import Trainer


class Callback(Stateful):
    """Override any of the hooks. The attributes listed in `saved` are checkpointed."""

    def on_train_start(self, trainer: Trainer) -> None:
        """At the start of the run and of each resume, after `saved` has been restored."""

    def on_resume(self, trainer: Trainer) -> None:
        """After every callback's `on_train_start`, if a checkpoint was loaded."""

    def on_step(self, trainer: Trainer) -> None:
        """After each vector step; under Ape-X, after each actor's batch of transitions."""

    def on_episode_end(self, trainer: Trainer, episode: EpisodeRecord) -> None:
        """For each training episode, before that step's `on_step`."""

    def on_metrics(self, trainer: Trainer, metrics: dict[str, float]) -> None:
        """Every `train.log_every` steps, with keys such as `train/loss` and `time/seconds`."""

    def on_evaluation(self, trainer: Trainer, evaluation: Evaluation) -> None:
        """After each periodic or final evaluation."""

    def on_checkpoint(self, trainer: Trainer) -> None:
        """Before a checkpoint reads the callbacks' state."""

    def on_budget_reached(self, trainer: Trainer) -> None:
        """After the budget's last step, or the one in which `request_finish` was called."""

    def on_train_end(self, trainer: Trainer) -> None:
        """When `trainer.status` has become `finished`, `interrupted` or `failed`."""
