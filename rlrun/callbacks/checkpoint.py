"""When checkpoints are saved."""

from typing import TYPE_CHECKING

from rlrun.core.schedules import find_next_multiple
from rlrun.training.callback import Callback

if TYPE_CHECKING:
    from rlrun.training.trainer import Trainer


class CheckpointCallback(Callback):
    """Periodically, before the final evaluation, and at the end unless the run failed."""

    def __init__(self) -> None:
        self._next_step: float = 0

    def on_train_start(self, trainer: Trainer) -> None:
        period = trainer.config.train.checkpoint_every
        self._next_step = find_next_multiple(trainer.progress.steps, period)

    def on_step(self, trainer: Trainer) -> None:
        if trainer.progress.steps >= self._next_step or trainer.progress.fraction >= 1:
            trainer.save_checkpoint()
            self.on_train_start(trainer)

    def on_train_end(self, trainer: Trainer) -> None:
        if trainer.status != "failed":
            trainer.save_checkpoint()
