import csv
import itertools
import json
import re
from pathlib import Path

import pytest

import rlrun
from tests.reporting.helpers import write_runs

pytestmark = pytest.mark.unit


def test_report_has_scores_references_figures_and_excluded_runs(cli):
    write_runs("preset=dqn_2015 env=pong", [14.6, -20.7])
    write_runs("preset=dqn_2015 env=breakout", [30.5, 59.3])
    write_runs("algo=ppo env=pong", [20.0])
    write_runs("algo=ppo env=pong", [20.0])
    write_runs("algo=c51", [1], "failed")
    write_runs("algo=qdu", [1], "interrupted")
    write_runs("algo=pqn", [1]).summary_file.write_text("{")
    report = json.loads(cli("report", "runs", "--json").out)

    assert [(x["env"], x["label"], x["seeds"]) for x in report["groups"]] == [
        ("breakout", "preset=dqn_2015", [0, 1]),
        ("pong", "algo=ppo", [0]),
        ("pong", "preset=dqn_2015", [0, 1]),
    ]
    assert [x["interval"] for x in report["groups"]] == [[30.5, 59.3], None, [-20.7, 14.6]]
    [aggregate] = report["aggregates"]
    assert (aggregate["scale"], aggregate["iqm"]) == ("human-normalised", pytest.approx(1))
    assert report["notes"] == ["algo=ppo has no score across envs: it lacks breakout."]
    statuses = {x["status"] for x in report["left_out"]}
    assert statuses == {"failed", "interrupted", "unreadable", "repeat"}

    page = Path(report["page"]).read_text()
    for words in (
        "401.2",
        "50M steps",
        "50,000,000 steps",
        "best checkpoint",
        "It broke.",
        "44.90",
    ):
        assert words in page
    assert re.findall(r'(?:src|href)="(.{5})', page) == ["data:"] * 5
    for name in ("steps", "time", "evaluations", "final", "iqm"):
        assert Path(f"runs/report/{name}.png").read_bytes().startswith(b"\x89PNG")
        assert Path(f"runs/report/{name}.pdf").read_bytes().startswith(b"%PDF")

    rlrun.report(report["groups"][1]["runs"][0], out="runs/report")
    assert {x.stem for x in Path("runs/report").glob("*.p*")} == {
        "steps",
        "time",
        "evaluations",
        "final",
    }


def test_user_text_is_escaped_in_every_format():
    name = r"=1+1 <script>$\x$ a_b|c%"
    write_runs([f"env.name='{name}'"], [-1, -2])
    directory = rlrun.report("runs", out="out").path
    assert "<script>" not in (directory / "report.html").read_text()
    with (directory / "table.csv").open() as file:
        [row] = csv.DictReader(file)
    assert (row["env"], row["final score"]) == (f"'{name}", "-1.5")
    assert r"\$\textbackslash{}x\$ a\_b\textbar{}c\%" in (directory / "table.tex").read_text()
    assert r"\<script\>\$\\x\$ a\_b\|c%" in (directory / "table.md").read_text()


@pytest.mark.parametrize("directory", ["nowhere", "."])
def test_directory_without_runs_is_refused(cli, directory):
    assert cli("report", directory).status == 2
    assert not list(Path().iterdir())


def read_score_table():
    with Path("runs/report/table.csv").open() as file:
        return list(csv.DictReader(file))


def test_capped_episodes_are_counted(cli, create_json_report):
    write_runs("", [1, 2])
    assert create_json_report()["groups"][0]["capped"] == 6
    assert read_score_table()[0]["capped episodes"] == "6"
    assert ">capped episodes</th>" in Path("runs/report/report.html").read_text()
    assert "capped episodes" in cli("report", "runs").out


def test_small_scores_have_significant_digits(cli, create_json_report):
    write_runs("", [1e-5, 2e-5])
    assert "1.5e-05" in cli("report", "runs").out
    for name in ("table.md", "table.tex", "report.html"):
        assert "1.5e-05" in Path("runs/report", name).read_text()


@pytest.mark.parametrize("name", ["table.csv", "report.html"])
def test_report_does_not_overwrite_other_files(cli, create_json_report, name):
    write_runs("", [1])
    Path(name).write_text("mine")
    Path("iqm.png").write_text("mine")
    result = cli("report", "runs", "--out", ".")
    assert (result.status, name in result.err) == (2, True)
    assert {x.name: x.read_text() for x in Path().glob("*.*")} == {name: "mine", "iqm.png": "mine"}


def test_legend_names_a_group_without_a_curve(monkeypatch):
    legends = []

    def record_legends(figure):
        legends.extend(x.get_legend() for x in figure.axes if x.get_legend())
        return {"png": b""}

    monkeypatch.setattr("rlrun.reporting.figures._save_figure", record_legends)
    (write_runs("", [1, 2]).path / "episodes.csv").write_text("step,return\n")
    rlrun.report("runs")
    assert [x.get_text() for x in legends[0].get_texts()] == ["algo=dqn (no data in 1 of 2)"]


@pytest.mark.thorough
def test_long_labels_fit_in_their_figures(monkeypatch):
    figures = []
    monkeypatch.setattr(
        "rlrun.reporting.figures._save_figure", lambda x: figures.append(x) or {"png": b""}
    )
    for index in range(1, 9):
        keys = f"algo.lr={index / 7919} algo.gamma={1 - index / 7919} algo.batch_size={index}"
        write_runs(f"{keys} algo.target_every={index}", [1])
    rlrun.report("runs")
    curves, *_, scores = (figure.axes[0] for figure in figures)
    for figure in figures:
        figure.draw_without_rendering()
    assert curves.get_legend().get_window_extent().y0 >= 0
    labels = scores.get_yticklabels()
    assert "algo.lr=0.0001263" in labels[0].get_text().split()
    boxes = [label.get_window_extent() for label in labels]
    assert not any(upper.overlaps(lower) for upper, lower in itertools.pairwise(boxes))
