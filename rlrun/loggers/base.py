"""What every logger is told."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from rlrun.core.transition import EpisodeRecord
from rlrun.training.callback import Callback
from rlrun.training.evaluator import Evaluation

if TYPE_CHECKING:
    from rlrun.training.trainer import Trainer

type Row = dict[str, float]


class Logger(Callback, ABC):
    """Turns events into rows of the groups `episode`, `eval`, `train`, `time` and `custom`."""

    @abstractmethod
    def log_row(self, group: str, step: int, row: Row) -> None: ...

    @abstractmethod
    def flush(self, durable: bool = False) -> None: ...

    def on_episode_end(self, trainer: Trainer, episode: EpisodeRecord) -> None:
        row = {"return": episode.score, "length": episode.length, "env": episode.env_index}
        self.log_row("episode", episode.step, row | episode.columns)

    def on_evaluation(self, trainer: Trainer, evaluation: Evaluation) -> None:
        row = {
            "mean": evaluation.mean,
            "std": evaluation.std,
            "min": min(evaluation.returns),
            "max": max(evaluation.returns),
            "mean_length": sum(evaluation.lengths) / len(evaluation.lengths),
            "episodes": len(evaluation.returns),
            "capped": evaluation.capped,
        }
        if evaluation.success_rate is not None:
            row["success_rate"] = evaluation.success_rate
        row |= {f"info/{key}": mean for key, mean in evaluation.info_means.items()}
        self.log_row("eval", trainer.progress.steps, row)
        self.flush()

    def on_metrics(self, trainer: Trainer, metrics: dict[str, float]) -> None:
        rows: dict[str, Row] = {}
        for key, value in metrics.items():
            group, _, name = key.partition("/")
            rows.setdefault(group, {})[name] = value
        for group, row in rows.items():
            self.log_row(group, trainer.progress.steps, row)
        self.flush()

    def on_checkpoint(self, trainer: Trainer) -> None:
        self.flush(durable=True)

    def on_train_end(self, trainer: Trainer) -> None:
        self.flush()
