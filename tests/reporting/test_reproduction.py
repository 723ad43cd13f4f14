"""Comparing runs with published curves."""

from pathlib import Path

import pytest

import rlrun
from rlrun.config.compose import Composer
from rlrun.reporting import references
from tests.reporting.helpers import write_runs

pytestmark = pytest.mark.unit

DOPAMINE = "preset=dopamine_dqn env=breakout"


def write_training_run(overrides, scores, seed=0, steps=1_250_000):
    """Episodes in Dopamine's first two windows have `scores`, and those outside them 1000."""
    run = write_runs(f"{overrides} train.steps={steps}", [1000], first_seed=seed, steps=steps)
    first, second = scores
    rows = [(250_000, 1000), (250_001, first - 1), (500_000, first + 1), (500_001, 1000)]
    rows += [(1_100_000, second)]
    (run.path / "episodes.csv").write_text("step,return\n" + "".join(f"{a},{b}\n" for a, b in rows))


def list_verdicts(report):
    return [(x["steps"], x["score"], x["verdict"]) for x in report["reproduction"]]


@pytest.mark.parametrize(
    ("scores", "verdicts"), [((5.5, 25), ("below", "within")), ((7, 26), ("within", "above"))]
)
def test_mean_over_the_window_is_compared_with_the_seed_range(create_json_report, scores, verdicts):
    for seed, offset in enumerate((-2, 2)):
        write_training_run(DOPAMINE, [score + offset for score in scores], seed)
    report = create_json_report()
    assert list_verdicts(report) == list(zip((500_000, 1_250_000), scores, verdicts, strict=True))
    row = report["reproduction"][0]
    assert (row["published"], row["published_low"], row["published_high"]) == (7.1, 5.6, 8.1)
    assert report["notes"] == []


def test_budget_that_the_run_did_not_reach_is_not_compared(create_json_report):
    write_training_run(DOPAMINE, (7, 23), steps=1_200_000)
    assert list_verdicts(create_json_report()) == [(500_000, 7, "within")]


@pytest.mark.parametrize(
    ("override", "point_count", "note"),
    [
        ("env.sticky=0", 0, "its protocol differs in env.sticky."),
        ("env.num_envs=4 eval.epsilon=0.5", 2, None),
        ("algo.lr=0.1", 2, "departs from its preset in algo.lr."),
    ],
)
def test_only_the_same_protocol_is_compared(create_json_report, override, point_count, note):
    write_training_run(f"{DOPAMINE} {override}", (7, 23))
    report = create_json_report()
    assert len(report["reproduction"]) == point_count
    assert [text.endswith(note) for text in report["notes"]] == ([True] if note else [])


@pytest.mark.thorough
@pytest.mark.parametrize("section", ["published", "curves"])
def test_every_reference_applies_to_its_preset(section):
    options = {
        "montezuma_revenge": "montezuma",
        "Hopper-v5": "hopper",
        "HalfCheetah-v5": "half_cheetah",
    }
    for preset, entry in references._load_references()[section].items():
        for name in list(entry["scores"])[:4]:
            overrides = [f"preset={preset}", f"env={options.get(name, name)}"]
            config = Composer().compose_job(overrides).config
            assert references.get_published_result(config) or references.get_published_curve(config)
            assert references.find_preset_departures(config, "env", "eval", "algo") == []


def test_published_final_score_needs_its_protocol(create_json_report):
    write_runs("preset=dqn_2015 env=pong", [2])
    write_runs("preset=dqn_2015 env=pong env.sticky=0.25", [1])
    assert [bool(x["published"]) for x in create_json_report()["groups"]] == [True, False]


def test_published_evaluations_are_compared_with_the_range_of_our_seeds(create_json_report):
    for seed, scores in enumerate([(1, 6), (3, 7)]):
        run = write_runs("preset=btr_2025 env=breakout", [0], first_seed=seed, steps=10**6)
        rows = "step,mean\n250048,{}\n500032,{}\n900000,0\n".format(*scores)
        (run.path / "evaluations.csv").write_text(rows)
        expected = [(250_000, 2, "within"), (500_000, 6.5, "above")]
        if seed == 0:
            expected = [(250_000, 1, "needs 2 seeds"), (500_000, 6, "needs 2 seeds")]
        assert list_verdicts(create_json_report()) == expected


def test_comparison_is_drawn_with_the_published_range(monkeypatch):
    figures = []
    monkeypatch.setattr(
        "rlrun.reporting.figures._save_figure", lambda x: figures.append(x) or {"png": b""}
    )
    write_training_run(DOPAMINE, (7, 23))
    assert "within" in rlrun.report("runs").page.read_text()
    lines = [line.get_xydata().tolist() for line in figures[0].axes[0].lines]
    assert [[500_000, 5.6], [500_000, 8.1]] in lines
    assert [500_000, 7] in lines[0]
    assert "within" in Path("runs/report/published.csv").read_text()
