"""One score across envs for each setting: the interquartile mean (Agarwal et al., 2021)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rlrun.reporting.groups import Group, partition_by
from rlrun.reporting.references import get_random_and_human_scores
from rlrun.reporting.statistics import (
    Interval,
    compute_interquartile_mean,
    compute_stratified_interval,
)

HUMAN_SCALE, MIN_MAX_SCALE = "human-normalised", "min-max normalised"


class Aggregate(NamedTuple):
    """The field names are keys of `report --json`."""

    label: str
    scale: str
    envs: list[str]
    runs: int
    budgets: str
    iqm: float
    interval: Interval | None


def compute_aggregates(groups: Sequence[Group]) -> tuple[list[Aggregate], list[str]]:
    """Return the aggregates, best first on each scale, and a note for each setting without one.

    Atari games with a human score share one scale. Any other env is scaled from its worst run
    in `groups` to its best.
    """
    aggregates, notes = [], []
    for suite in partition_by(groups, _get_scale):
        bounds = {x[0].env: _get_scale_bounds(x) for x in partition_by(suite, lambda x: x.env)}
        if len(bounds) < 2:
            continue
        for members in partition_by(suite, lambda x: x.label):
            label, scale = members[0].label, _get_scale(members[0])
            if missing := [env for env in bounds if env not in {x.env for x in members}]:
                notes.append(f"{label} has no score across envs: it lacks {', '.join(missing)}.")
            elif scale == HUMAN_SCALE and len({(x.budget, x.protocol) for x in members}) > 1:
                notes.append(f"{label} has no score across games: its budgets or protocols differ.")
            else:
                scores = [_normalize_scores(x.scores, *bounds[x.env]) for x in members]
                aggregates.append(
                    Aggregate(
                        label=label,
                        scale=scale,
                        envs=list(bounds),
                        runs=sum(map(len, scores)),
                        budgets="; ".join(dict.fromkeys(x.budget for x in members)),
                        iqm=float(compute_interquartile_mean(scores)),
                        interval=compute_stratified_interval(scores),
                    )
                )
    return sorted(aggregates, key=lambda x: (x.scale, -x.iqm)), notes


def compute_human_normalized_score(group: Group) -> float | None:
    bounds = get_random_and_human_scores(group.scoring_config)
    return float(_normalize_scores(group.scores, *bounds).mean()) if bounds else None


def _get_scale(group: Group) -> str:
    return HUMAN_SCALE if get_random_and_human_scores(group.scoring_config) else MIN_MAX_SCALE


def _get_scale_bounds(groups: list[Group]) -> list[float]:
    scores = [score for group in groups for score in group.scores]
    return get_random_and_human_scores(groups[0].scoring_config) or [min(scores), max(scores)]


def _normalize_scores(scores: list[float], low: float, high: float) -> np.ndarray:
    return (np.array(scores) - low) / (high - low) if high != low else np.ones(len(scores))
