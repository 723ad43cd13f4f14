"""Means and interquartile means, with seeded percentile bootstrap intervals."""

from collections.abc import Sequence

import numpy as np

CONFIDENCE_PERCENT = 95
RESAMPLE_COUNT = 10_000
CURVE_RESAMPLE_COUNT = 2_000

type Interval = tuple[float, float]


def compute_mean_band(
    scores: np.ndarray, resample_count: int = CURVE_RESAMPLE_COUNT
) -> np.ndarray | None:
    """The `[2, points]` interval of the mean of `[seeds, points]` scores; None for one seed."""
    seed_count = len(scores)
    if seed_count < 2:
        return None
    probabilities = np.full(seed_count, 1 / seed_count)
    counts = np.random.default_rng(0).multinomial(seed_count, probabilities, resample_count)
    return _compute_bounds(counts @ scores / seed_count)


def compute_mean_interval(scores: Sequence[float]) -> Interval | None:
    band = compute_mean_band(np.array(scores)[:, None], RESAMPLE_COUNT)
    return None if band is None else (float(band[0, 0]), float(band[1, 0]))


def compute_interquartile_mean(scores_by_env: Sequence[np.ndarray]) -> np.ndarray:
    """The mean of the middle half of the scores, where every env has the same total weight.

    The last axis of each array holds the env's seeds. With equal seed counts, a quarter of the
    runs, rounded down, is trimmed from each end, as in Agarwal et al. (2021). Otherwise a quarter
    of the weight is, and a run at the boundary keeps the rest of its weight.
    """
    scores = np.concatenate(scores_by_env, axis=-1)
    seed_counts, run_count = np.array([x.shape[-1] for x in scores_by_env]), scores.shape[-1]
    if len(set(seed_counts)) == 1:
        return np.sort(scores)[..., run_count // 4 : run_count - run_count // 4].mean(-1)
    order = scores.argsort()
    weights = np.repeat(1 / seed_counts / len(seed_counts), seed_counts)[order]
    kept_weights = np.diff(weights.cumsum(-1).clip(0.25, 0.75), prepend=0.25)
    return np.average(np.take_along_axis(scores, order, -1), -1, kept_weights)


def compute_stratified_interval(scores_by_env: Sequence[np.ndarray]) -> Interval | None:
    """The interval of the interquartile mean, with seeds resampled within each env."""
    if min(map(len, scores_by_env)) < 2:
        return None
    rng = np.random.default_rng(0)
    resamples = [rng.choice(scores, (RESAMPLE_COUNT, len(scores))) for scores in scores_by_env]
    low, high = _compute_bounds(compute_interquartile_mean(resamples))
    return float(low), float(high)


def _compute_bounds(estimates: np.ndarray) -> np.ndarray:
    half_width = CONFIDENCE_PERCENT / 2
    return np.percentile(estimates, [50 - half_width, 50 + half_width], axis=0)
