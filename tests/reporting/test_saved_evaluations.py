"""`rlrun eval --save` and `rlrun report --evaluation`."""

import json
import shutil
from pathlib import Path

import pytest

import rlrun
from rlrun.cli.eval import _print_sweep_results
from rlrun.storage.run_directory import Run
from rlrun.sweeps.manifest import Sweep
from tests.helpers import get_small_overrides, read_files
from tests.training.envs import get_env_overrides


@pytest.fixture(scope="module")
def reference_sweep(tmp_path_factory):
    """Three finished jobs and a pruned one, trained in this process. An episode scores 28."""
    path = tmp_path_factory.mktemp("sweep")

    class Prune(rlrun.Callback):
        def on_step(self, trainer):
            if trainer.config.seed == 3:
                trainer.request_finish("pruned")

    overrides = [
        *get_small_overrides("dqn", 28),
        *get_env_overrides("AlternatingSuccess"),
        "threads=1",
    ]
    for seed in range(4):
        directory = f"hydra.run.dir={path}/{seed}"
        rlrun.train(*overrides, f"seed={seed}", directory, callbacks=[Prune()])
    jobs = [{"name": str(seed), "values": {"seed": seed}} for seed in range(4)]
    Sweep(path, {}, None, None, jobs=jobs).write_manifest()
    return path


@pytest.fixture(autouse=True)
def sweep_copy(reference_sweep, launch_directory, monkeypatch):
    shutil.copytree(reference_sweep, "runs")
    monkeypatch.setattr("rlrun.reporting.report.render_figures", lambda *_: [])


def test_report_compares_a_sweep_by_its_saved_evaluation(cli):
    result = cli("eval", "runs", "--trust", "--save", "short", "env.max_steps=3", "--json")
    assert [(x["path"], x["mean"]) for x in json.loads(result.out)["runs"]] == [
        (f"runs/{seed}", 6) for seed in range(3)
    ]
    report = json.loads(cli("report", "runs", "--evaluation", "short", "--json").out)
    [group] = report["groups"]
    assert (group["scores"], group["final_scores"], group["capped"]) == ([6] * 3, [28] * 3, 12)
    assert "cap 3," in group["protocol"]
    assert [x["status"] for x in report["left_out"]] == ["pruned"]
    assert "env.max_steps=3" in Path("runs/report_short/report.html").read_text()
    assert "env.max_steps=3" in cli("report", "runs", "--evaluation", "short").out.splitlines()[0]
    assert rlrun.report("runs").groups[0].scores == [28] * 3


def test_evaluations_under_other_settings_are_not_pooled():
    for seed, episodes in (0, 2), (1, 40):
        rlrun.evaluate(f"runs/{seed}", f"eval.episodes={episodes}", save="test", trust=True)
    report = rlrun.report("runs", evaluation="test")
    assert [(x.label, x.success_rate) for x in report.groups] == [
        ("evaluation.eval.episodes=2", None),
        ("evaluation.eval.episodes=40", 0.5),
    ]
    assert {x.status for x in report.excluded_runs} == {"not evaluated", "pruned"}


def test_outdated_or_damaged_evaluation_is_left_out():
    rlrun.evaluate_sweep("runs", save="test", trust=True)
    rlrun.resume("runs/0", "train.steps=40")
    Path("runs/1/evaluations/test.json").write_text("{")
    report = rlrun.report("runs", evaluation="test")
    assert [x.status for x in report.excluded_runs] == ["pruned", "outdated", "unreadable"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("eval runs --trust --save ../x", "cannot name"),
        ("eval runs --save x", "--trust"),
        ("eval runs --trust --save x algo.lr=1", "algo.lr"),
        ("eval runs --trust --video x.mp4", "one run"),
        ("eval copy.pt --trust --save x", "copy.pt"),
        ("report runs --evaluation x", "eval --save"),
    ],
)
def test_bad_input_writes_nothing(cli, command, words):
    shutil.copy("runs/0/models/best.pt", "copy.pt")
    files = read_files(Path())
    result = cli(*command.split())
    assert (result.status, words in result.err) == (2, True), result.err
    assert read_files(Path()) == files


def test_sweep_table_names_jobs_by_their_relative_paths(capsys):
    evaluation = rlrun.evaluate("runs/0", trust=True)
    runs = [Run(Path("runs", name, "0")) for name in ("dqn", "ppo")]
    _print_sweep_results(dict.fromkeys(runs, evaluation), Path("runs"), as_json=False)
    rows = capsys.readouterr().out.splitlines()[-2:]
    assert [row.split()[0] for row in rows] == ["dqn/0", "ppo/0"]
