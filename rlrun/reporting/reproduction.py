"""Comparing a preset's runs with its published curve, at each budget that they reached."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from rlrun.reporting.collect import RunResult
from rlrun.reporting.groups import Group
from rlrun.reporting.references import (
    PublishedCurve,
    PublishedPoint,
    find_preset_departures,
    get_published_curve,
    get_published_result,
)

# An evaluation happens at the first vector step that reaches its period, so its step is inexact.
STEP_TOLERANCE = 0.01


class Comparison(NamedTuple):
    published: PublishedPoint
    scores: list[float]  # one for each seed

    @property
    def mean(self) -> float:
        return float(np.mean(self.scores))

    @property
    def verdict(self) -> Literal["below", "within", "above"] | None:
        """Our mean against the published seed range, or else our range against its mean.

        None if neither side has a range.
        """
        low, high, ours = self.published.low, self.published.high, [self.mean]
        if low is None or high is None:
            if len(self.scores) < 2:
                return None
            low, high, ours = self.published.mean, self.published.mean, self.scores
        return "below" if max(ours) < low else "above" if min(ours) > high else "within"


class Reproduction(NamedTuple):
    group: Group
    curve: PublishedCurve
    comparisons: list[Comparison]

    @property
    def label(self) -> str:
        return self.group.label


def compare_with_published(groups: Sequence[Group]) -> tuple[list[Reproduction], list[str]]:
    """Return the comparisons, and a note for each group that has none or departs from a preset."""
    reproductions, notes = [], []
    for group in groups:
        config, name = group.config, f"{group.label} on {group.env}"
        curve = get_published_curve(config)
        if not (curve or get_published_result(config)):
            continue
        sections = ["env"] if curve and curve.measure == "training" else ["env", "eval"]
        if keys := find_preset_departures(config, *sections):
            notes.append(
                f"{name} is not compared with published scores: its protocol differs in "
                f"{', '.join(keys)}."
            )
        elif curve and (comparisons := _compare_points(group, curve)):
            reproductions.append(Reproduction(group, curve, comparisons))
            if keys := find_preset_departures(config, "algo", "network", "buffer", "schedule"):
                notes.append(f"{name} departs from its preset in {', '.join(keys)}.")
        elif curve:
            steps = ", ".join(f"{point.step:,}" for point in curve.points[:3])
            notes.append(
                f"{name} has no {curve.measure} score at a published budget ({steps}, ... steps)."
            )
    return reproductions, notes


def compute_window_means(run: RunResult, steps: np.ndarray, window_steps: int) -> np.ndarray:
    """The mean return of the episodes that ended in (step - `window_steps`, step]; NaN if none."""
    totals = np.r_[0, run.episode_returns.cumsum()]
    starts, ends = np.searchsorted(run.episode_steps, [steps - window_steps, steps], "right")
    return (totals[ends] - totals[starts]) / np.where(ends > starts, ends - starts, np.nan)


def _compare_points(group: Group, curve: PublishedCurve) -> list[Comparison]:
    """Only where every seed has a value."""
    comparisons = [
        Comparison(point, [_measure_score(run, curve, point.step) for run in group.runs])
        for point in curve.points
    ]
    return [x for x in comparisons if np.isfinite(x.mean)]


def _measure_score(run: RunResult, curve: PublishedCurve, step: int) -> float:
    if curve.measure == "evaluation":
        distances = abs(run.evaluation.steps - step)
        is_evaluated = (distances <= STEP_TOLERANCE * step).any()
        return float(run.evaluation.scores[distances.argmin()]) if is_evaluated else np.nan
    if run.step_count < step:
        return np.nan
    return float(compute_window_means(run, np.array([step]), curve.window_steps)[0])
