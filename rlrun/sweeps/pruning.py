"""Stopping a search's trial when its periodic evaluations are worse than those of earlier trials.

A trial's first seed is compared with the first seeds of earlier batches. Those have ended before
the trial starts, so timing never changes which trials are pruned.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rlrun.core.errors import InputError
from rlrun.core.settings import Config
from rlrun.storage.run_directory import PRUNED, Run
from rlrun.sweeps.manifest import Sweep
from rlrun.sweeps.search_space import import_optuna
from rlrun.sweeps.search_trials import Trial, list_trials, read_evaluations
from rlrun.training.callback import Callback

if TYPE_CHECKING:
    from rlrun.training.evaluator import Evaluation
    from rlrun.training.trainer import Trainer


class TrialPruner(Callback):
    """For a trial's first seed. `history` holds the trials of earlier batches."""

    def __init__(self, spec: dict[str, Any], history: Sequence[Trial], number: int) -> None:
        self._spec, self._history, self._number = spec, history, number

    def on_train_start(self, trainer: Trainer) -> None:
        """Replay the history, since Hyperband records its rungs only while it decides."""
        optuna, config = import_optuna(), trainer.config
        study = optuna.create_study(
            # Hyperband assigns a trial to a bracket by the study's name and the trial's number.
            study_name=f"seed{self._spec['sampler']['seed']}",
            direction=self._spec["direction"],
            sampler=optuna.samplers.RandomSampler(),
            pruner=_create_pruner(self._spec, config),
        )
        for trial in self._history:
            replayed = study.ask()
            for step, score in read_evaluations(trial.runs[0], config.eval.every).items():
                replayed.report(score, step)
                if self._spec["pruner"] == "hyperband":
                    replayed.should_prune()
            state = "FAIL" if trial.state == "RUNNING" else trial.state
            study.tell(replayed, trial.score, optuna.trial.TrialState[state])
        for _ in range(len(self._history), self._number + 1):
            self._trial = study.ask()
        self._last_step = -1

    def on_evaluation(self, trainer: Trainer, evaluation: Evaluation) -> None:
        """The scores come from evaluations.csv, which has those before a resume too."""
        for step, score in read_evaluations(trainer.run, trainer.config.eval.every).items():
            if step > self._last_step:
                self._last_step = step
                self._trial.report(score, step)
                if self._trial.should_prune():
                    trainer.request_finish(PRUNED)


class SiblingPruner(Callback):
    """For a trial's other seeds, which stop once the first one has been pruned."""

    def __init__(self, first_run: Run) -> None:
        self._first_run = first_run

    def on_evaluation(self, trainer: Trainer, evaluation: Evaluation) -> None:
        if self._first_run.is_pruned:
            trainer.request_finish(PRUNED)


def create_pruning_callbacks(sweep_directory: Path, run: Run) -> list[Callback] | None:
    """Return None, and mark `run` as pruned, if its trial has been pruned already."""
    sweep = Sweep.load(sweep_directory)
    if (spec := sweep.search) is None or spec.get("pruner", "none") == "none":
        return []
    trials = list_trials(sweep)
    trial = next(x for x in trials if run in x.runs)
    if trial.state == "PRUNED":
        outcome = {"status": "finished", "finish_reason": PRUNED}
        run.write_summary({"steps": 0, "episodes": 0, "seconds": 0} | run.summary | outcome)
        return None
    if run != trial.runs[0]:
        return [SiblingPruner(trial.runs[0])]
    batch_start = max(x for x in spec["batch_starts"] if x <= trial.number)
    return [TrialPruner(spec, trials[:batch_start], trial.number)]


def check_pruning(spec: dict[str, Any], config: Config) -> None:
    """Refuse a pruner that would never be asked."""
    period, steps = config.eval.every, config.train.steps
    first_step = max(period, spec["pruner_warmup_steps"])
    if spec["pruner"] != "none" and (not period or (steps and first_step >= steps)):
        key = "eval.every" if first_step == period else "hydra.sweeper.pruner_warmup_steps"
        raise InputError(
            f"hydra.sweeper.pruner={spec['pruner']} needs evaluations before the budget ends, but "
            f"{key}={first_step} and train.steps={steps}. Set eval.every to about a twentieth of "
            "the budget."
        )


def _create_pruner(spec: dict[str, Any], config: Config) -> Any:
    pruners, warmup_steps = import_optuna().pruners, spec["pruner_warmup_steps"]
    if spec["pruner"] == "median":
        return pruners.MedianPruner(spec["pruner_startup_trials"], warmup_steps)
    return pruners.HyperbandPruner(
        max(config.eval.every, warmup_steps), config.train.steps or "auto"
    )
