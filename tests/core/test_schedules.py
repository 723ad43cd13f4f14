import pytest

from rlrun.core.schedules import (
    TrainingProgress,
    compute_ladder_exponents,
    count_elapsed_intervals,
    evaluate_schedule,
)
from rlrun.core.settings import ScheduleSettings

pytestmark = pytest.mark.unit


@pytest.mark.parametrize(
    ("settings", "values"),
    [
        ({"end": 0.1, "steps": 100}, {0: 1, 50: 0.55, 100: 0.1, 900: 0.1}),
        ({"end": 0.1, "steps": 100, "delay": 40}, {39: 1, 40: 1, 90: 0.55, 140: 0.1}),
        ({"fraction": 0.5}, {0: 1, 250: 0.5, 500: 0}),
        ({"steps": 0, "end": 0.2}, {0: 0.2}),
        ({"name": "exponential", "end": 0.01, "steps": 100}, {50: 0.1, 200: 0.01}),
        (
            {"name": "exponential", "end": 0.2, "decay": 0.5, "delay": 10},
            {10: 1, 12: 0.25, 13: 0.2},
        ),
        ({"name": "constant", "start": 0.3}, {0: 0.3, 999: 0.3}),
    ],
)
def test_schedule_values(settings, values):
    schedule = ScheduleSettings(**settings)
    assert {
        s: evaluate_schedule(schedule, TrainingProgress(1000, steps=s)) for s in values
    } == pytest.approx(values)


def test_schedule_follows_episode_budget():
    progress = TrainingProgress(None, 10, steps=123, episodes=4)
    assert evaluate_schedule(ScheduleSettings(), progress) == pytest.approx(0.6)


def test_ladder_exponents():
    assert compute_ladder_exponents(ScheduleSettings(name="ladder"), 3).tolist() == [1, 4.5, 8]
    assert compute_ladder_exponents(ScheduleSettings(name="ladder"), 1).tolist() == [1]
    assert compute_ladder_exponents(ScheduleSettings(), 2).tolist() == [1, 1]


def test_several_intervals_can_elapse_in_one_vector_step():
    assert [count_elapsed_intervals(5, 37, period) for period in (0, 4, 37, 38)] == [0, 8, 1, 0]
