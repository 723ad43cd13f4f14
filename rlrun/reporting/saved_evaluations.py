"""Scoring runs by an evaluation that `rlrun eval --save` stored."""

import math
from collections.abc import Sequence

from rlrun.config.validate import validate_config
from rlrun.core.errors import InputError, suggest_name
from rlrun.reporting.collect import READ_ERRORS, ExcludedRun, RunResult, describe_error
from rlrun.storage.evaluations import get_evaluation_path, list_evaluation_names, load_evaluation
from rlrun.storage.run_directory import Run


def apply_saved_evaluation(
    results: Sequence[RunResult], name: str
) -> tuple[list[RunResult], list[ExcludedRun]]:
    names = {x for result in results for x in list_evaluation_names(Run(result.path))}
    if name not in names:
        hint = suggest_name(name, names) if names else "Save one with `rlrun eval --save NAME`."
        raise InputError(f"No finished run has an evaluation called {name}. {hint}")
    outcomes = [_replace_scores(result, name) for result in results]
    return (
        [x for x in outcomes if isinstance(x, RunResult)],
        [x for x in outcomes if isinstance(x, ExcludedRun)],
    )


def _replace_scores(result: RunResult, name: str) -> RunResult | ExcludedRun:
    run = Run(result.path)
    if not get_evaluation_path(run, name).exists():
        return ExcludedRun(run.path, "not evaluated", f"it has no evaluation called {name}")
    try:
        saved = load_evaluation(run, name)
        if saved.run_steps != result.step_count:
            reason = f"evaluated at step {saved.run_steps:,}, and ended at {result.step_count:,}"
            return ExcludedRun(run.path, "outdated", reason)
        if not math.isfinite(score := float(saved.results["mean"])):
            raise ValueError(f"its score is {score}")
        return result._replace(
            score=score,
            capped_count=saved.results["capped"],
            success_rate=saved.results["success_rate"],
            info_means=saved.results["info_means"],
            scoring_config=validate_config(saved.config),
            evaluation_settings={"model": saved.model, **saved.overrides},
        )
    except READ_ERRORS as error:
        return ExcludedRun(run.path, "unreadable", f"evaluation {name}: {describe_error(error)}")
