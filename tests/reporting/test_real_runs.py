import tarfile
from pathlib import Path

from tensorboard.backend.event_processing.event_file_loader import EventFileLoader
from tensorboard.plugins.hparams import metadata

import rlrun
from tests.helpers import ROOT, get_small_overrides
from tests.storage.generate_format_1 import COMMON, RUNS


def test_runs_of_format_1_and_2_are_pooled(create_json_report):
    name = "double_dqn"
    with tarfile.open(ROOT / "tests/storage/format_1.tar.xz") as archive:
        archive.extractall("runs", [x for x in archive if Path(x.name).parts[:1] == (name,)])
    rlrun.repeat(f"runs/{name}", "seed=1", "hydra.run.dir=runs/repeated")
    overrides = f"{RUNS[name]} {COMMON} algo.reward_unit=auto seed=2"  # `auto` selects 1 here
    rlrun.train(*overrides.split(), "hydra.run.dir=runs/composed")
    assert [group["seeds"] for group in create_json_report()["groups"]] == [[0, 1, 2]]


def test_extended_run_is_not_pooled_with_an_uninterrupted_one(create_json_report):
    rlrun.train(*get_small_overrides("ppo", 64), "hydra.run.dir=runs/uninterrupted")
    run = rlrun.train(*get_small_overrides("ppo", 32), "hydra.run.dir=runs/extended")
    rlrun.resume(run.path, "train.steps=64")
    report = create_json_report()
    labels = {group["label"] for group in report["groups"]}
    assert labels == {"algo=ppo", "algo=ppo (extended from 32 steps)"}
    assert (report["left_out"], report["notes"]) == ([], [])


def test_tensorboard_events_contain_the_hyperparameters():
    [file] = rlrun.train(*get_small_overrides("dqn", 8)).path.glob("tensorboard/*")
    values = (x for event in EventFileLoader(str(file)).Load() for x in event.summary.value)
    [content] = [x.metadata.plugin_data.content for x in values if "hparams" in x.tag]
    hparams = metadata.parse_session_start_info_plugin_data(content).hparams
    assert (hparams["algo.lr"].number_value, hparams["algo.name"].string_value) == (0.01, "dqn")
