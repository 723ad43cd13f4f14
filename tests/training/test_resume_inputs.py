"""What `resume` accepts: directories, overrides, edits of config.yaml and resaved logs."""

import csv
import io
import shutil
from pathlib import Path

import pytest
import torch

import rlrun
from tests.helpers import assert_same_run, get_small_overrides, read_files
from tests.training.envs import get_env_overrides
from tests.training.helpers import RUN_DIRECTORY, edit_config


def assert_resume_refused(cli, arguments, *words):
    before = read_files(Path())
    result = cli("resume", *arguments)
    assert result.status == 2
    assert all(word in result.err for word in words), result.err
    assert read_files(Path()) == before


@pytest.mark.parametrize(
    ("file", "argument"),
    [
        ("exp.yaml", "exp.yaml"),
        ("config.yaml", "config.yaml"),
        ("config.yaml", "."),
        ("exp/config.yaml", "exp"),
        ("run/exp.yaml", "run/exp.yaml"),
    ],
)
def test_config_outside_a_run_is_refused(copy_reference_run, cli, file, argument):
    run = copy_reference_run(stop_step=250)
    Path("exp").mkdir()
    Path("episodes.csv").write_text("the user's own\n")
    shutil.copy(run.config_file, file)
    assert_resume_refused(cli, [argument], f"rlrun repeat {argument}")


@pytest.mark.parametrize(
    "override", ["network.hidden=[8]", "network=mlp", "seed=1", "algo.lrr=1", "train.steps=100"]
)
def test_inapplicable_override_is_refused(copy_reference_run, cli, override):
    run = copy_reference_run(stop_step=250)
    assert_resume_refused(cli, [run.path, override], override.partition("=")[0])


@pytest.mark.parametrize("stop_step", [250, None])
@pytest.mark.parametrize(
    ("key", "value"),
    [("seed", 7), ("algo.gamma", 0.5), ("network.hidden", [8]), ("env.id", "Acrobot-v1")],
)
def test_edit_of_fixed_key_is_refused(copy_reference_run, cli, stop_step, key, value):
    run = copy_reference_run(stop_step=stop_step)
    edit_config(run, key, value)
    assert_resume_refused(cli, [run.path], f"{key} cannot change", "config.yaml was edited")


def test_edit_of_resumable_key_applies(copy_reference_run, get_reference_run):
    run = copy_reference_run(stop_step=250)
    edit_config(run, "train.snapshot_episodes", 1)
    rlrun.resume(run.config_file)
    assert list(run.path.glob("models/episode_*"))
    assert run.summary["inexact_resumes"] == []
    assert_same_run(get_reference_run().path, run.path)


def test_changed_thread_count_stays_recorded_as_inexact(copy_reference_run, run_until_step):
    run = copy_reference_run(stop_step=250)
    run_until_step(300, rlrun.resume, run.path, "threads=2")
    expected = [{"step": 252, "reasons": ["threads changed from 1 to 2"]}]
    assert rlrun.resume(run.path).summary["inexact_resumes"] == expected


def test_best_score_is_measured_again_after_env_changed(run_until_step):
    Path("reward.txt").write_text("100")
    overrides = [*get_small_overrides("dqn", 200), *get_env_overrides("RewardFromFile")]
    run_until_step(100, rlrun.train, *overrides, "eval.every=60", RUN_DIRECTORY)
    Path("reward.txt").write_text("1")
    run_until_step(104, rlrun.resume, "run")  # before the next evaluation
    run = rlrun.resume("run")
    assert run.summary["inexact_resumes"][0]["step"] == 100
    assert run.best_score == run.final_score == 7


def test_resuming_finished_run_changes_nothing(copy_reference_run, cli):
    run = copy_reference_run()
    before = read_files(run.path)
    assert cli("resume", run.path).status == 0
    assert read_files(run.path) == before


def test_locked_run_is_refused(copy_reference_run, cli):
    run = copy_reference_run(stop_step=250)
    with run.acquire_lock():
        assert_resume_refused(cli, [run.path], "in use by another process")


@pytest.mark.parametrize(
    "path",
    [
        "state agent update_count",
        "state agent policy max_q_values",
        "state agent replay sampler rng",
        "state agent train_steps 0 moments",
        "state callbacks ModelSaver",
        "state callbacks ModelSaver best",
        "state timer total",
        "state generators",
        "chunks",
    ],
)
def test_checkpoint_that_lacks_a_key_is_refused(copy_reference_run, cli, path):
    run = copy_reference_run(stop_step=250)
    file = max(run.checkpoint_directory.glob("step_*"))
    content = section = torch.load(file, weights_only=True)
    *parents, key = path.split()
    for parent in parents:
        section = section[int(parent) if parent.isdecimal() else parent]
    del section[key]
    torch.save(content, file)
    assert_resume_refused(cli, [run.path], key)


def rewrite_cells(text, convert=str, **dialect):
    output = io.StringIO()
    rows = csv.reader(io.StringIO(text))
    csv.writer(output, **dialect).writerows([convert(cell) for cell in row] for row in rows)
    return output.getvalue()


def reverse_rows(text):
    header, *rows = text.splitlines(keepends=True)
    return "".join([header, *reversed(rows)])


CSV_VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom_without_final_newline": lambda text: f"\ufeff{text.rstrip()}",
    "quoted": lambda text: rewrite_cells(text, quoting=csv.QUOTE_ALL),
    "decimal_comma": lambda text: rewrite_cells(text, lambda x: x.replace(".", ","), delimiter=";"),
    "tabs": lambda text: rewrite_cells(text, delimiter="\t"),
    "empty_rows_and_column": lambda text: text.replace("\n", ",\n,,\n"),
    "sorted_in_reverse": reverse_rows,
    "cut_last_row": lambda text: f"{text}2",
}


@pytest.mark.parametrize("variant", CSV_VARIANTS)
def test_resaved_logs_lose_no_row(copy_reference_run, get_reference_run, variant):
    run = copy_reference_run(stop_step=380)
    for file in run.path.glob("*.csv"):
        file.write_bytes(CSV_VARIANTS[variant](file.read_text()).encode())
    assert_same_run(get_reference_run().path, rlrun.resume(run.path).path)


def test_log_resaved_during_training_loses_no_row(copy_reference_run, get_reference_run):
    class Spreadsheet(rlrun.Callback):
        def on_metrics(self, trainer, metrics):
            if trainer.progress.steps == 300:
                file = trainer.run.path / "episodes.csv"
                file.write_text(CSV_VARIANTS["decimal_comma"](file.read_text()).rstrip())

    run = rlrun.resume(copy_reference_run(stop_step=250).path, callbacks=[Spreadsheet()])
    assert_same_run(get_reference_run().path, run.path)
