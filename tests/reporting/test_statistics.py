import itertools

import numpy as np
import pytest

from rlrun.reporting.statistics import (
    compute_interquartile_mean,
    compute_mean_interval,
    compute_stratified_interval,
)
from tests.reporting.helpers import write_runs

pytestmark = pytest.mark.unit


def test_mean_interval_matches_exhaustive_bootstrap():
    scores = [1.0, 4.0, 9.0, 16.0, 30.0]
    means = [np.mean(x) for x in itertools.product(scores, repeat=5)]
    expected = np.percentile(means, [2.5, 97.5])
    assert compute_mean_interval(scores) == pytest.approx(expected, abs=0.45)
    assert compute_mean_interval([3.0]) is None


def test_iqm_and_interval_match_exhaustive_stratified_bootstrap():
    first, second = np.array([0.0, 0.2, 0.3, 1.0]), np.array([0.5, 0.6, 0.9, 5.0])
    assert compute_interquartile_mean([first, second]) == pytest.approx(2.3 / 4)
    resamples = itertools.product(*[first] * 4, *[second] * 4)
    expected = np.percentile([sum(sorted(x)[2:6]) / 4 for x in resamples], [2.5, 97.5])
    assert compute_stratified_interval([first, second]) == pytest.approx(expected, abs=0.06)
    assert compute_stratified_interval([first, np.array([1.0])]) is None


@pytest.mark.parametrize("seed_counts", [(1, 4), (2, 3), (5, 1, 3), (2, 2, 7)])
def test_iqm_equals_that_of_envs_repeated_to_equal_size(seed_counts):
    rng = np.random.default_rng(0)
    scores = [rng.normal(size=count) for count in seed_counts]
    size = 4 * np.prod(seed_counts)
    pooled = np.sort(np.concatenate([x.repeat(size // len(x)) for x in scores]))
    expected = pooled[len(pooled) // 4 : -len(pooled) // 4].mean()
    assert compute_interquartile_mean(scores) == pytest.approx(expected)


def test_each_env_has_the_same_weight_in_the_iqm(create_json_report):
    write_runs("preset=dqn_2015 env=pong", [14.6] * 8)  # the human score
    write_runs("preset=dqn_2015 env=breakout", [1.7] * 2)  # the random score
    [aggregate] = create_json_report()["aggregates"]
    assert aggregate["iqm"] == pytest.approx(0.5)
    assert aggregate["interval"] == pytest.approx([0.5, 0.5])
