import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

from tests.reporting.helpers import list_groups, list_labels, write_runs

pytestmark = pytest.mark.unit


def create_period(until_step, steps=None, episodes=None):
    return {"steps": steps, "episodes": episodes, "until_step": until_step}


def edit_config(run, edit_values):
    values = yaml.safe_load(run.config_file.read_text())
    edit_values(values)
    run.config_file.write_text(yaml.safe_dump(values))


def test_labels_contain_only_the_settings_that_differ():
    write_runs("algo.lr=0.1", [3])
    write_runs("algo.lr=0.2 threads=2", [2])
    assert list_labels() == ["algo.lr=0.1", "algo.lr=0.2"]
    write_runs("algo=ppo", [1])
    assert list_labels() == ["algo=dqn algo.lr=0.1", "algo=dqn algo.lr=0.2", "algo=ppo"]
    shutil.rmtree("runs")
    write_runs("env=pong network=nature_cnn", [2])
    write_runs("env=pong network=impala_cnn", [1])
    assert list_labels() == ["network=nature_cnn", "network=impala_cnn"]


def test_budgets_and_protocols_are_never_pooled():
    for score, override in enumerate(["", "train.steps=5", "env.sticky=0.25", "eval.epsilon=0.5"]):
        write_runs(f"env=pong {override}", [score])
    assert len(set(list_labels())) == 4


def test_precisions_and_callbacks_are_never_pooled():
    write_runs("", [3])
    write_runs("", [2], precision="bfloat16")
    edit_config(write_runs("", [1]), lambda x: x.update(callbacks=[{"_target_": "mine.Stopper"}]))
    assert [(x.settings["precision"], len(x.settings["callbacks"])) for x in list_groups()] == [
        ("float32", 0),
        ("bfloat16", 0),
        ("float32", 1),
    ]


@pytest.mark.parametrize(("capped_count", "expected"), [(0, [[1, 2]]), (1, [[2], [1]])])
def test_default_caps_of_format_1_and_2_are_pooled_unless_one_was_reached(capped_count, expected):
    write_runs("eval.max_steps=10000 algo.reward_unit=1", [1], format_version=1)
    write_runs("eval.max_steps=500", [2], first_seed=1, final_capped=capped_count)
    assert [group.scores for group in list_groups()] == expected


def test_equal_numbers_in_different_notations_are_pooled():
    write_runs("algo.learning_starts=1000", [1])
    write_runs("algo.learning_starts=1e3", [2], first_seed=1)
    assert [group.scores for group in list_groups()] == [[1, 2]]


def test_null_and_absent_arguments_get_distinct_labels(create_json_report):
    for score, override in enumerate(["", "env.kwargs.limit=null", "env.kwargs.limit=inf"]):
        write_runs(f"env=cartpole {override}", [-score])
    labels = [group["label"] for group in create_json_report()["groups"]]
    assert labels == [f"env.kwargs.limit={x}" for x in ("<unset>", "null", "inf")]


def test_credentials_neither_separate_runs_nor_appear(create_json_report):
    write_runs("env.kwargs.api_key=swordfish-1", [1])
    write_runs("env.kwargs.api_key=swordfish-2", [2], first_seed=1)
    write_runs("env.kwargs.url='https://me:swordfish-3@first.example'", [0])
    write_runs("env.kwargs.url='https://me:swordfish-3@second.example'", [-1])
    write_runs("env.kwargs.api_key=swordfish-4", [0], "failed", error="Rejected swordfish-4")
    report = create_json_report()
    assert [group["scores"] for group in report["groups"]] == [[1, 2], [0], [-1]]
    assert "swordfish" not in str(report) + Path(report["page"]).read_text()


def test_runs_with_different_budget_histories_are_not_pooled(create_json_report):
    write_runs("train.steps=100", [5, 6])
    write_runs("train.steps=100", [3, 4], history=[create_period(50, steps=50)])
    write_runs("train.steps=100", [2], history=[create_period(20, steps=50)])
    # A budget of two episodes is completed at another step in each run.
    write_runs("train.steps=100", [1], history=[create_period(10, episodes=2)])
    write_runs("train.steps=100", [0], history=[create_period(12, episodes=2)], first_seed=1)
    report = create_json_report()
    assert [(x["label"], x["scores"]) for x in report["groups"]] == [
        ("algo=dqn", [5, 6]),
        ("algo=dqn (extended from 50 steps)", [3, 4]),
        ("algo=dqn (changed from 50 steps at step 20)", [2]),
        ("algo=dqn (extended from 2 episodes)", [1, 0]),
    ]
    assert report["groups"][1]["budget"] == "100 steps, extended from 50 steps"
    assert report["left_out"] == []


@pytest.mark.parametrize("status", ["interrupted", "running", "failed"])
def test_unfinished_extension_is_reported_at_its_finished_budget(create_json_report, status):
    write_runs("train.steps=50", [7], steps=50)
    finished = {"steps": 50, "episodes": 2, "seconds": 1.0, "final_score": 9.0, "final_capped": 4}
    run = write_runs(
        "train.steps=8e9",
        [0],
        status,
        history=[create_period(50, steps=50)],
        first_seed=1,
        final_score=None,
        finished_results=[finished | {"step_budget": 50, "episode_budget": None}],
    )
    report = create_json_report()
    [group] = report["groups"]
    assert (group["scores"], group["budget"], group["capped"]) == ([7, 9], "50 steps", 1 + 4)
    assert report["left_out"] == []
    assert str(run.path) in report["notes"][0]
    result = list_groups()[0].runs[1]
    assert (result.training.steps.tolist(), result.evaluation.steps.tolist()) == ([10], [50])


def test_job_with_automatic_cap_is_listed_as_not_started(create_json_report):
    write_runs("eval.max_steps=auto env.max_steps=50000", [1])
    write_runs("eval.max_steps=auto", [1]).summary_file.unlink()
    report = create_json_report()
    assert "cap 50,000" in report["groups"][0]["protocol"]
    assert [x["status"] for x in report["left_out"]] == ["not started"]


def test_curves_are_binned_training_returns():
    write_runs("", [9])
    [result] = list_groups()[0].runs
    assert np.array(result.training).tolist() == [[10, 100], [0.2, 2], [1, 9]]


def test_label_starts_with_the_key_that_changed_the_defaults():
    for cell in ("none", "gru"):
        write_runs(f"algo=ppo network.recurrent={cell}", [1])
    labels = {label.split()[0] for label in list_labels()}
    assert labels == {"network.recurrent=none", "network.recurrent=gru"}
