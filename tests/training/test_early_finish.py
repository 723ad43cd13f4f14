"""`trainer.request_finish` and `train.stop_score`."""

from pathlib import Path

import pytest

import rlrun
from rlrun.core.errors import Interrupted
from rlrun.experiment.resume_plan import has_pending_work
from rlrun.reporting.collect import collect_results
from rlrun.storage.run_directory import Run
from tests.helpers import assert_same_run, have_equal_weights, read_column, read_files
from tests.training.helpers import RUN_DIRECTORY, get_resume_overrides

RUN = Run(Path("run"))
OVERRIDES = [*get_resume_overrides("dqn"), "threads=1", RUN_DIRECTORY]


class FinishAtStep(rlrun.Callback):
    def __init__(self, step):
        self.step = step

    def on_step(self, trainer):
        if trainer.progress.steps == self.step:
            trainer.request_finish("pruned")


def test_request_finish_evaluates_saves_and_records_the_reason():
    run = rlrun.train(*OVERRIDES, callbacks=[FinishAtStep(132)])
    assert (run.status, run.finish_reason, run.summary["steps"]) == ("finished", "pruned", 132)
    assert read_column(run.path, "step", "evaluations.csv") == [112, 132]
    assert read_column(run.path, "step", "progress.csv")[-1] == 132
    assert run.final_score == rlrun.evaluate(run.path, "seed=0", model="final").mean

    files = read_files(run.path)
    rlrun.resume(run.path)
    assert read_files(run.path) == files
    with pytest.raises(rlrun.InputError, match=r"ended early \(pruned\)"):
        rlrun.resume(run.path, "eval.every=50")


def test_continued_run_equals_one_that_never_stopped(get_reference_run, run_until_step):
    rlrun.train(*OVERRIDES, "train.stop_score=1")
    assert (RUN.summary["steps"], RUN.finish_reason) == (112, "reached train.stop_score=1")
    run_until_step(160, rlrun.resume, RUN.path, "train.stop_score=null")
    rlrun.resume(RUN.path)
    assert_same_run(RUN.path, get_reference_run().path)
    assert RUN.finish_reason is None
    assert RUN.get_model_path("final_112").exists()


def test_resume_returns_to_the_early_finish(run_until_step):
    score = rlrun.train(*OVERRIDES, callbacks=[FinishAtStep(132)]).final_score
    run_until_step(300, rlrun.resume, RUN.path, "train.steps=400")
    assert [x.score for x in collect_results([RUN.path])[0]] == [score]
    rlrun.resume(RUN.path, "train.steps=132")
    assert (RUN.status, RUN.summary["steps"], RUN.final_score) == ("finished", 132, score)


def test_interrupted_final_evaluation_is_finished_by_resume():
    class Interrupt(FinishAtStep):
        def on_metrics(self, trainer, metrics):
            if trainer.finish_reason:
                raise Interrupted(2)

    with pytest.raises(Interrupted):
        rlrun.train(*OVERRIDES, callbacks=[Interrupt(132)])
    rlrun.resume(RUN.path)
    assert (RUN.status, RUN.finish_reason, RUN.summary["steps"]) == ("finished", "pruned", 132)
    assert RUN.final_score is not None


def test_repeat_passes_the_early_finish_that_was_extended():
    rlrun.train(*OVERRIDES, "train.stop_score=1")
    rlrun.resume(RUN.path, "train.steps=600")
    assert not has_pending_work(RUN, ["train.steps=600"])  # or a sweep would extend it again
    assert has_pending_work(RUN, ["train.steps=700"])
    repeated = rlrun.repeat(RUN.path, "hydra.run.dir=repeated")
    assert repeated.summary["steps"] == RUN.summary["steps"] == 220
    assert have_equal_weights(RUN.path, repeated.path)


def test_request_at_the_last_step_is_not_an_early_finish():
    run = rlrun.train(*OVERRIDES, "train.steps=40", callbacks=[FinishAtStep(40)])
    assert (run.status, run.finish_reason) == ("finished", None)
