"""Success rates and `env.info_keys`, from the env to a report."""

import csv
import json
from pathlib import Path

import pytest

import rlrun
from tests.helpers import get_small_overrides, read_rows
from tests.training.envs import get_env_overrides

# An evaluation has 20 envs, so 40 episodes are two of each.
OVERRIDES = [
    *get_small_overrides("dqn", 56),
    *get_env_overrides("AlternatingSuccess"),
    "env.num_envs=2",
    "env.info_keys=[Bonus]",
    "eval.episodes=40",
    "hydra.run.dir=run",
]


def test_info_values_reach_every_output(cli, monkeypatch):
    result = cli(*OVERRIDES)
    assert "recent 28.00 (50% success)  eval 28.00 (50% success)" in result.err
    assert "Final success rate 50%" in result.out
    assert "Final mean of Bonus: 5.00" in result.out

    with Path("run/episodes.csv").open() as file:
        rows = [(x["is_success"], x["success_rate_mean100"]) for x in csv.DictReader(file)]
    assert [success for success, _ in rows] == ["", "", "1.0", "1.0"] * 2
    expected_rates = [1 / 3, 2 / 4, 2 / 5, 2 / 6, 3 / 7, 4 / 8]
    assert [float(rate) for _, rate in rows[2:]] == pytest.approx(expected_rates)
    [row] = read_rows(Path("run"), "evaluations.csv")
    assert (row["success_rate"], row["info/Bonus"]) == (0.5, 5)
    summary = json.loads(Path("run/summary.json").read_text())
    assert (summary["final_success_rate"], summary["best_success_rate"]) == (0.5, 0.5)
    [events] = Path("run/tensorboard").iterdir()
    for tag in ("eval/success_rate", "eval/info/Bonus", "episode/Bonus", "episode/is_success"):
        assert tag.encode() in events.read_bytes()

    evaluation = json.loads(cli("eval", "run", "--trust", "--json", "env.kwargs.bonus=7").out)
    assert (evaluation["success_rate"], evaluation["info_means"]) == (0.5, {"Bonus": 7})

    monkeypatch.setattr("rlrun.reporting.figures._save_figure", lambda _: {"png": b""})
    [group] = json.loads(cli("report", "run", "--json").out)["groups"]
    assert (group["success_rate"], group["info_means"]) == (0.5, {"Bonus": 5})
    figures = {file.stem for file in Path("run/report").glob("*.png")}
    assert figures >= {"success_steps", "success_final", "info"}


def test_info_value_that_is_not_finite_counts_as_absent():
    run = rlrun.train(*OVERRIDES, "env.kwargs.bonus=nan")
    assert run.summary["final_info_means"] == {}


def test_callback_metrics_are_logged():
    class Counter(rlrun.Callback):
        def on_episode_end(self, trainer, episode):
            trainer.metrics["count"] = trainer.progress.episodes

        def on_metrics(self, trainer, metrics):
            self.metrics = metrics

    run = rlrun.train(*OVERRIDES, callbacks=[counter := Counter()])
    assert counter.metrics["custom/count"] == 8
    assert b"custom/count" in next((run.path / "tensorboard").iterdir()).read_bytes()
