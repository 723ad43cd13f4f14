"""Users' callbacks, and the columns that users' agents log."""

import csv
import sys
from collections import Counter, deque
from pathlib import Path

import numpy as np
import pytest
import torch

import rlrun
from rlrun.algos.dqn import DQN
from rlrun.storage.run_directory import Run
from tests.helpers import get_small_overrides
from tests.training.envs import get_env_overrides
from tests.training.helpers import RUN_DIRECTORY

RUN = Run(Path("run"))
OVERRIDES = [*get_small_overrides("dqn", 84), *get_env_overrides("StepCounter"), RUN_DIRECTORY]


class LengthStatistics(rlrun.Callback):
    saved = ("counts", "recent_steps", "env_indices")

    def __init__(self):
        self.counts, self.recent_steps, self.env_indices = Counter(), deque(maxlen=2), set()

    def on_episode_end(self, trainer, episode):
        self.counts[episode.length] += 1
        self.recent_steps.append(episode.step)
        self.env_indices.add(episode.env_index)
        trainer.summary["episode_count"] = np.int64(self.counts[7])


def test_saved_containers_are_restored_with_their_types(run_until_step):
    run_until_step(40, rlrun.train, *OVERRIDES, callbacks=[LengthStatistics()])
    rlrun.resume(RUN.path, callbacks=[callback := LengthStatistics()])
    assert callback.counts == Counter({7: 12})
    assert (callback.recent_steps, callback.env_indices) == (deque([83, 84]), {0, 1, 2, 3})
    assert RUN.summary["episode_count"] == 12


def test_unstorable_saved_attribute_is_refused_before_training():
    callback = LengthStatistics()
    callback.counts = Path("counts")
    with pytest.raises(rlrun.InputError, match=r"LengthStatistics\.counts holds a PosixPath"):
        rlrun.train(*OVERRIDES, callbacks=[callback])
    assert not RUN.path.exists()


def test_error_in_on_train_end_does_not_prevent_checkpoint(run_until_step):
    class FailingUpload(rlrun.Callback):
        def on_train_end(self, trainer):
            raise OSError("upload failed")

    with pytest.raises(OSError, match="upload failed"):
        run_until_step(40, rlrun.train, *OVERRIDES, callbacks=[FailingUpload()])
    assert (RUN.status, RUN.summary["checkpoint_step"]) == ("interrupted", 40)


def test_callback_of_stored_config_is_imported_only_for_training(cli):
    Path("audit_hook.py").write_text("import rlrun\n\nclass Audit(rlrun.Callback): ...\n")
    arguments = [*get_small_overrides("dqn", 8), "callbacks=[{_target_:audit_hook.Audit}]"]
    assert cli(*arguments, RUN_DIRECTORY).status == 0
    del sys.modules["audit_hook"]
    rlrun.load(RUN.path)
    assert cli("eval", RUN.path).status == cli("export", RUN.path, "--out", "p.pt2").status == 0
    assert "audit_hook" not in sys.modules


def test_resume_keeps_event_files_of_other_writers(copy_reference_run):
    run = copy_reference_run(stop_step=380)
    (file := run.path / "tensorboard/events.out.tfevents.1700000000.host.7.0").write_text("kept")
    rlrun.resume(run.path)
    assert file.read_text() == "kept"


def test_error_in_summary_holds_no_credential():
    class Login(rlrun.Callback):
        def on_step(self, trainer):
            raise OSError(f"rejected {trainer.config.callbacks[0]['api_key']}")

    callbacks = f"callbacks=[{{_target_:{__name__}.Tracker,api_key:k3y-of-the-tracker}}]"
    with pytest.raises(OSError, match="rejected"):
        rlrun.train(*OVERRIDES, callbacks, callbacks=[Login()])
    assert "rejected" in RUN.summary["error"]
    assert "k3y" not in RUN.summary_file.read_text()


class Tracker(rlrun.Callback):
    def __init__(self, api_key):
        self.api_key = api_key


class VaryingColumns(DQN):
    def episode_columns(self, env_index):
        steps = self.progress.steps
        return {28: {"a": 1}, 56: {"b, quoted": 2}, 84: {"return": torch.tensor(3), "a": 1}}[steps]


def test_episode_columns_are_written_by_name(run_until_step):
    target = f"algo._target_={__name__}.VaryingColumns"
    run_until_step(60, rlrun.train, *OVERRIDES, target, "train.log_every=20")
    rlrun.resume(RUN.path)
    with (RUN.path / "episodes.csv").open() as file:
        rows = [
            (x["a"], x["b, quoted"], x["agent_return"], x["return"]) for x in csv.DictReader(file)
        ]
    expected = [("1", "", "", "28.0"), ("", "2", "", "28.0"), ("1", "", "3.0", "28.0")]
    assert rows == [row for row in expected for _ in range(4)]
