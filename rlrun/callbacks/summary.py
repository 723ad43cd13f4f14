"""Writing summary.json."""

import functools
import platform
from importlib.metadata import version
from typing import TYPE_CHECKING

from rlrun.training.callback import Callback
from rlrun.training.evaluator import Evaluation

if TYPE_CHECKING:
    from rlrun.training.trainer import Trainer

PACKAGES = ("rlrun", "torch", "numpy", "gymnasium", "ale-py", "hydra-core")


class SummaryWriter(Callback):
    """At the start and end, and after each evaluation and checkpoint. It is called last."""

    def __init__(self) -> None:
        self._checkpoint_step: int | None = None

    def on_train_start(self, trainer: Trainer) -> None:
        self._write_summary(trainer)

    def on_step(self, trainer: Trainer) -> None:
        if trainer.summary["checkpoint_step"] != self._checkpoint_step:
            self._write_summary(trainer)

    def on_evaluation(self, trainer: Trainer, evaluation: Evaluation) -> None:
        self._write_summary(trainer)

    def on_train_end(self, trainer: Trainer) -> None:
        if trainer.status == "finished" and not trainer.agent.update_count:
            trainer.summary["warning"] = "The run made no update, so its models are untrained."
        self._write_summary(trainer)

    def _write_summary(self, trainer: Trainer) -> None:
        self._checkpoint_step, timer = trainer.summary["checkpoint_step"], trainer.timer
        parameters = trainer.agent.model.parameters()
        trainer.run.write_summary(
            {
                "status": trainer.status,
                "finish_reason": trainer.finish_reason,
                "steps": trainer.progress.steps,
                "episodes": trainer.progress.episodes,
                **trainer.agent.get_counters(),
                **trainer.collector.get_counters(),
                "seconds": round(timer.total_seconds, 3),
                "train_seconds": round(timer.train_seconds, 3),
                "checkpoint_seconds": round(timer.seconds["checkpoints"], 3),
                **trainer.summary,
                "parameters": sum(x.numel() for x in parameters if x.requires_grad),
                "precision": trainer.config.precision,
                "versions": get_package_versions(),
            }
        )


@functools.cache
def get_package_versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}
