"""A damaged checkpoint is named, and never silently replaced or sampled."""

from pathlib import Path

import pytest
import torch

import rlrun
from rlrun.storage.run_directory import Run
from tests.helpers import assert_same_run, get_small_overrides, read_files
from tests.training.envs import get_env_overrides
from tests.training.helpers import RUN_DIRECTORY, flip_bit, truncate_file


@pytest.mark.parametrize("damage", [truncate_file, flip_bit])
@pytest.mark.parametrize("pattern", ["step_*", "replay/*"])
def test_damaged_checkpoint_is_named_and_previous_one_resumes(
    copy_reference_run, get_reference_run, cli, damage, pattern
):
    run = copy_reference_run(stop_step=250)
    assert len(list(run.checkpoint_directory.glob("step_*"))) == 2
    damage(newest := max(run.checkpoint_directory.glob(pattern)))
    result = cli("resume", run.path)
    assert f"{newest} is damaged" in result.err
    assert run.summary["resumed_from"] == 212
    assert_same_run(get_reference_run().path, run.path)


@pytest.mark.parametrize("damage", [truncate_file, Path.unlink])
def test_run_with_lost_checkpoints_is_not_restarted(copy_reference_run, cli, damage):
    run = copy_reference_run(stop_step=250)
    for file in run.checkpoint_directory.glob("step_*"):
        damage(file)
    before = read_files(run.path)
    result = cli("resume", run.path)
    assert result.status == 2
    assert "checkpoints" in result.err
    assert read_files(run.path) == before


def test_damaged_shared_chunk_is_named_with_command_that_resumes(copy_reference_run, cli):
    run = copy_reference_run(stop_step=250)
    flip_bit(chunk := min(run.checkpoint_directory.glob("replay/*")))
    before = read_files(run.path)
    result = cli("resume", run.path, "train.steps=300")
    assert result.status == 2
    assert f"{chunk} is damaged" in result.err
    assert read_files(run.path) == before

    assert cli(*result.err.splitlines()[-1].split()[1:]).status == 0
    assert (run.summary["resumed_from"], run.summary["steps"]) == (252, 300)
    reasons = ["damaged transitions were left out of replay"]
    assert run.summary["inexact_resumes"] == [{"step": 252, "reasons": reasons}]


def test_damaged_summary_can_be_deleted(copy_reference_run, get_reference_run, cli):
    run = copy_reference_run()
    truncate_file(run.summary_file)
    assert "Delete it" in cli("resume", run.path).err
    run.summary_file.unlink()
    assert rlrun.resume(run.path).final_score == get_reference_run().final_score
    assert_same_run(get_reference_run().path, run.path)


class BatchChecker(rlrun.Callback):
    """Checks samples against what `StepCounter` can produce, with a stack of 3 and 2 steps."""

    sample_count = 0

    def on_step(self, trainer):
        replay = trainer.agent.replay
        if not len(replay):
            return
        replay.sampler.prepare_sampling()
        [batch] = replay.sample_batches(1, 512)
        stack, next_stack = batch.obs[0].squeeze(-1), batch.next_obs[0].squeeze(-1)
        number, offsets = stack[:, -1], torch.arange(-2, 1)
        assert torch.equal(stack, (number[:, None] + offsets).clamp(min=1))
        assert torch.equal(next_stack, ((number + 2).clamp(max=8)[:, None] + offsets).clamp(min=1))
        torch.testing.assert_close(batch.reward, number + 0.9 * (number + 1) * (number < 7))
        self.sample_count += len(number)

    on_resume = on_step


@pytest.mark.parametrize(
    ("algo", "overrides", "chunk_indices"),
    [
        pytest.param("dqn", [], [1], marks=pytest.mark.thorough),
        ("dqn", [], [0, 2, -1]),
        ("dqn", ["buffer.capacity=200"], [0, 1, 2]),
        ("dqn", ["buffer=prioritized", "buffer.capacity=300"], [1, -1]),
        ("dqn", ["buffer=prioritized", "buffer.uniform_mix=0.5"], [0, 1, 2, 3, 4]),
        ("apex", ["algo.actors=1"], [1, -1]),
    ],
)
def test_damaged_transitions_are_never_sampled(run_until_step, algo, overrides, chunk_indices):
    arguments = [*get_small_overrides(algo, 480), *get_env_overrides("StepCounter"), *overrides]
    arguments += ["env.stack=3", "algo.n_step=2", "train.checkpoint_every=60", RUN_DIRECTORY]
    run, checker = Run(Path("run")), BatchChecker()
    run_until_step(280, rlrun.train, *arguments)
    chunks = sorted(run.checkpoint_directory.glob("replay/*"))
    for index in chunk_indices:
        chunks[index].unlink()
    options = {"callbacks": [checker], "skip_damaged_replay": True}
    if algo == "apex":
        rlrun.resume(run.path, **options)
    else:
        run_until_step(284, rlrun.resume, run.path, **options)
        rlrun.resume(run.path, callbacks=[checker])  # its checkpoint records the lost rows
    assert run.status == "finished"
    assert checker.sample_count > 2000
