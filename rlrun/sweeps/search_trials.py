"""A search's trials, as its jobs' directories record them."""

import contextlib
import math
from statistics import fmean
from typing import Any, Literal, NamedTuple

from rlrun.core.errors import InputError
from rlrun.storage.run_directory import Run
from rlrun.sweeps.manifest import Sweep
from rlrun.sweeps.search_space import SearchSpace, convert_values, import_optuna

type TrialState = Literal["COMPLETE", "PRUNED", "FAIL", "RUNNING"]  # Optuna's names


class Trial(NamedTuple):
    number: int
    values: dict[str, Any]  # of the searched keys
    runs: list[Run]  # one for each seed
    state: TrialState
    score: float | None  # the mean final score; None unless the state is COMPLETE


def list_trials(sweep: Sweep) -> list[Trial]:
    values: dict[int, dict[str, Any]] = {}
    runs: dict[int, list[Run]] = {}
    for job, run in zip(sweep.jobs, sweep.runs, strict=True):
        values[job["trial"]] = {
            key.lstrip("+"): x for key, x in job["values"].items() if key != "seed"
        }
        runs.setdefault(job["trial"], []).append(run)
    return [Trial(number, values[number], x, *_read_outcome(x)) for number, x in runs.items()]


def read_evaluations(run: Run, period: int = 1) -> dict[int, float]:
    """The mean returns by step, which is rounded down to a multiple of `period`."""
    from rlrun.storage.csv_reader import read_columns

    scores: dict[int, float] = {}
    with contextlib.suppress(OSError, InputError):  # a damaged curve takes no part in pruning
        columns = read_columns(run.path / "evaluations.csv", ["mean"])
        for step, score in zip(columns["step"], columns["mean"], strict=True):
            scores.setdefault(int(step) // period * period, float(score))
    return scores


def create_optuna_trial(trial: Trial, space: SearchSpace) -> Any:
    optuna = import_optuna()
    return optuna.create_trial(
        state=optuna.trial.TrialState[trial.state],
        value=trial.score,
        params=convert_values(space, trial.values),
        distributions=space,
        intermediate_values=read_evaluations(trial.runs[0]),
        user_attrs={"trial": trial.number, "runs": [run.path.name for run in trial.runs]},
    )


def _read_outcome(runs: list[Run]) -> tuple[TrialState, float | None]:
    if any(run.is_pruned for run in runs):
        return "PRUNED", None
    if (statuses := {run.status for run in runs}) != {"finished"}:
        return "FAIL" if "failed" in statuses else "RUNNING", None
    score = fmean(math.nan if (x := run.final_score) is None else x for run in runs)
    return ("COMPLETE", score) if math.isfinite(score) else ("FAIL", None)
