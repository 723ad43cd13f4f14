"""Stored files are data, and say which format they are in."""

import os
import sys
from pathlib import Path

import pytest
import torch

import rlrun
from tests.helpers import get_probe_overrides, get_small_overrides


class RunsCode:
    def __reduce__(self):
        return os.mkdir, ("ran",)


def edit_file(file, change):
    content = torch.load(file, weights_only=True)
    change(content)
    torch.save(content, file)


def test_pickled_code_is_never_run(cli):
    run = rlrun.train(*get_small_overrides("dqn", 40))
    for file in [run.get_model_path(), *run.checkpoint_directory.glob("step_*")]:
        edit_file(file, lambda content: content.update(extra=RunsCode()))
    for args in (["eval", run.path], ["resume", run.path, "train.steps=80"]):
        result = cli(*args)
        assert result.status == 2
        assert "more than data" in result.err
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("section", "key", "value"),
    [
        ("env", "id", "untrusted:X"),
        ("env", "wrappers", ["untrusted.X"]),
        ("env", "wrappers", [{"_target_": "gymnasium.wrappers.RecordVideo", "video_folder": "x"}]),
        ("network", "_target_", "untrusted.X"),
        ("algo", "_target_", "untrusted.X"),
    ],
)
def test_model_imports_nothing_without_trust(cli, section, key, value):
    Path("untrusted.py").write_text("")
    file = rlrun.train(*get_small_overrides("dqn", 8)).get_model_path()
    edit_file(file, lambda content: content["config"][section].update({key: value}))
    result = cli("eval", file)
    assert result.status == 2
    assert "--trust" in result.err
    assert "untrusted" not in sys.modules


def test_load_builds_no_env():
    run = rlrun.train(*get_small_overrides("dqn", 8), *get_probe_overrides("Steady"))
    edit_file(run.get_model_path(), lambda content: content["config"]["env"].update(id="gone:X"))
    assert rlrun.load(run.path).values([[1.0]])["q"].shape == (1, 2)


def test_newer_format_is_refused(cli):
    run = rlrun.train(*get_small_overrides("dqn", 40))
    for file in [run.get_model_path(), *run.checkpoint_directory.glob("step_*")]:
        edit_file(file, lambda content: content.update(format_version=99))
    results = [cli("eval", run.path), cli("resume", run.path, "train.steps=80")]
    run.config_file.write_text(run.config_file.read_text().replace("version: 2", "version: 99"))
    for result in [*results, cli("repeat", run.path)]:
        assert result.status == 2
        assert "format version 99" in result.err
