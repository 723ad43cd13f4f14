"""Finding runs, and reading their results."""

import csv
import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rlrun.config.serialization import read_config
from rlrun.core.credentials import REDACTED, find_literal_secrets
from rlrun.core.errors import InputError
from rlrun.core.settings import Config
from rlrun.envs.info_columns import SUCCESS_KEY
from rlrun.reporting.budgets import Budget, create_budget
from rlrun.storage.csv_reader import read_columns
from rlrun.storage.run_directory import PRUNED, Run

RUN_FILE_NAMES = {"config.yaml", "summary.json", "episodes.csv"}
BIN_COUNT = 50
READ_ERRORS = (OSError, ValueError, LookupError, TypeError)


class Curve(NamedTuple):
    steps: np.ndarray
    seconds: np.ndarray
    scores: np.ndarray


class RunResult(NamedTuple):
    """A run at the end of the last budget that it completed."""

    path: Path
    config: Config
    format_version: int
    budget: Budget
    step_count: int
    finish_reason: str | None  # set if it finished before its budget
    final_score: float
    # The next six describe the evaluation that is compared: the final one, or a saved one.
    score: float
    capped_count: int | None  # None if unknown
    success_rate: float | None
    info_means: dict[str, float]
    scoring_config: Config
    evaluation_settings: dict[str, Any]  # a saved evaluation's model and overrides
    reward_unit: float
    seconds: float
    training: Curve
    evaluation: Curve
    info_curves: dict[str, Curve]  # of training episodes: `is_success` and env.info_keys
    evaluation_success: Curve
    episode_steps: np.ndarray
    episode_returns: np.ndarray
    notes: list[str]


class ExcludedRun(NamedTuple):
    path: Path
    status: str
    reason: str


def collect_results(directories: Sequence[Path]) -> tuple[list[RunResult], list[ExcludedRun]]:
    paths = {path.resolve(): path for directory in directories for path in _find_runs(directory)}
    if not paths:
        raise InputError(f"There is no run in {', '.join(map(str, directories))}.")
    outcomes = [_read_run(Run(path)) for path in paths.values()]
    return (
        [x for x in outcomes if isinstance(x, RunResult)],
        [x for x in outcomes if isinstance(x, ExcludedRun)],
    )


def _find_runs(directory: Path) -> Iterator[Path]:
    """Also yields the directories that cannot be listed, so that they are reported."""
    if not directory.is_dir():
        raise InputError(f"There is no directory {directory}.")
    visited: set[Path] = set()
    errors: list[OSError] = []
    for parent, children, names in os.walk(directory, onerror=errors.append, followlinks=True):
        is_visited = (resolved := Path(parent).resolve()) in visited
        visited.add(resolved)
        # A lone config.yaml may be the user's own, in a directory with runs further down.
        is_run = len(RUN_FILE_NAMES.intersection(names)) > bool(children)
        if is_run and not is_visited:
            yield Path(parent)
        children[:] = [] if is_run or is_visited else sorted(x for x in children if x[0] != ".")
    yield from (Path(error.filename) for error in errors)


def _read_run(run: Run) -> RunResult | ExcludedRun:
    try:
        config, summary, status = read_config(run.path), run.summary, run.status
        if config.precision == "auto" and "precision" in summary:
            config = config.model_copy(update={"precision": summary["precision"]})
        if run.is_pruned:
            return ExcludedRun(run.path, PRUNED, f"by the search, at step {summary['steps']:,}")
        if status == "finished":
            return _read_result(run, config, summary, [])
        reason = _describe_unfinished_run(run, config)
        if not summary.get("finished_results"):
            return ExcludedRun(run.path, status, reason)
        result = summary["finished_results"][-1]
        limits = {"steps": result["step_budget"], "episodes": result["episode_budget"]}
        config = config.model_copy(update={"train": config.train.model_copy(update=limits)})
        note = (
            f"{run.path} is reported as it finished at step {result['steps']:,}. "
            f"Its extension is left out ({status}: {reason})."
        )
        return _read_result(run, config, result, [note])
    except READ_ERRORS as error:
        return ExcludedRun(run.path, "unreadable", describe_error(error))


def _describe_unfinished_run(run: Run, config: Config) -> str:
    if run.status != "failed":
        return f"unfinished, at step {run.summary.get('steps', 0):,}"
    error = run.summary.get("error") or run.error_file.read_text("utf-8", errors="replace")
    for secret in find_literal_secrets(config.to_stored_dict()).values():
        error = error.replace(secret, REDACTED)
    return error.strip().rpartition("\n")[2]


def _read_result(run: Run, config: Config, result: dict[str, Any], notes: list[str]) -> RunResult:
    """`result` is the summary, or an entry of its `finished_results`."""
    score, step_count, seconds = (float(result[x]) for x in ("final_score", "steps", "seconds"))
    if not math.isfinite(score):
        raise ValueError(f"its final score is {score}")

    def read_log(file_name: str, name: str, *optional_names: str) -> dict[str, np.ndarray]:
        """A log that cannot be read costs the run its curve, and not its score."""
        try:
            columns = read_columns(run.path / file_name, [name], optional_names)
        except (OSError, InputError, csv.Error) as error:
            notes.append(f"A curve of {run.path} is missing. {describe_error(error)}")
            return {"step": np.empty(0), name: np.empty(0)}
        return {key: values[columns["step"] <= step_count] for key, values in columns.items()}

    episodes = read_log("episodes.csv", "return", SUCCESS_KEY, *config.env.info_keys)
    row_count = len(episodes["step"])
    if row_count != result.get("episodes", row_count):
        notes.append(
            f"{run.path / 'episodes.csv'} gives {row_count:,} of the run's "
            f"{result['episodes']:,} episodes, and its curve shows those."
        )
    evaluations = read_log("evaluations.csv", "mean", "capped", "success_rate")
    progress = read_log("progress.csv", "seconds")

    def create_curve(steps: np.ndarray, scores: np.ndarray) -> Curve:
        if not len(progress["step"]):
            return Curve(steps, np.empty(0), scores)
        times = np.interp(steps, np.r_[0, progress["step"]], np.r_[0, progress["seconds"]])
        return Curve(steps, times, scores)

    def create_binned_curve(values: np.ndarray) -> Curve:
        is_valid = np.isfinite(values)
        return create_curve(*_bin_values(episodes["step"][is_valid], values[is_valid], step_count))

    # An env may set `is_success` only on success.
    if SUCCESS_KEY in episodes:
        episodes[SUCCESS_KEY] = np.nan_to_num(episodes[SUCCESS_KEY]).astype(bool).astype(float)
    success_rates = np.nan_to_num(evaluations.get("success_rate", np.empty(0)))
    info_keys = [key for key in (SUCCESS_KEY, *config.env.info_keys) if key in episodes]
    capped_count = result.get("final_capped")
    if capped_count is None and "capped" in evaluations and step_count in evaluations["step"]:
        capped_count = int(evaluations["capped"][-1])
    return RunResult(
        path=run.path,
        config=config,
        format_version=result.get("format_version", config.format_version),
        budget=create_budget(config.train, step_count, episodes["step"]),
        step_count=int(step_count),
        finish_reason=result.get("finish_reason"),
        final_score=score,
        score=score,
        capped_count=capped_count,
        success_rate=result.get("final_success_rate"),
        info_means=result.get("final_info_means") or {},
        scoring_config=config,
        evaluation_settings={},
        reward_unit=result.get("reward_unit", 1.0),
        seconds=seconds,
        training=create_binned_curve(episodes["return"]),
        evaluation=create_curve(evaluations["step"], evaluations["mean"]),
        info_curves={key: create_binned_curve(episodes[key]) for key in info_keys},
        evaluation_success=create_curve(evaluations["step"][: len(success_rates)], success_rates),
        episode_steps=episodes["step"],
        episode_returns=episodes["return"],
        notes=notes,
    )


def _bin_values(
    steps: np.ndarray, values: np.ndarray, step_count: float
) -> tuple[np.ndarray, np.ndarray]:
    """The last step and the mean value of each bin in which an episode ended."""
    bins = np.ceil(steps * BIN_COUNT / step_count).astype(int)
    counts = np.bincount(bins)
    [indices] = counts.nonzero()
    return indices * step_count / BIN_COUNT, np.bincount(bins, values)[indices] / counts[indices]


def describe_error(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
