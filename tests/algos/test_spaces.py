"""Users' own observation and action spaces need no wrapper."""

import json
import shutil

import numpy as np
import pytest
import torch
from gymnasium.vector.utils import concatenate, create_empty_array

import rlrun
from rlrun.config.compose import Composer
from rlrun.core.specs import ObservationSpec
from rlrun.nets.encoder import Encoder
from tests import probes
from tests.helpers import (
    ALGOS,
    Q_ALGOS,
    get_probe_overrides,
    get_small_overrides,
    parametrize_pairs,
    parametrize_values,
    spawn_rlrun,
)

SINGLE_STATE = np.ones((1, 1), np.float32)
FORMS = [form for form in probes.FORMS if form != "offset"]
FAMILIES = ["dqn", "c51", "qr_dqn", "rainbow", "qdu", "pqn", "ppo", "sac"]


def create_observation_batch(form):
    space, encode_bit = probes.FORMS[form]
    return concatenate(space, [encode_bit(0), encode_bit(1)], create_empty_array(space, 2))


@pytest.mark.parametrize(("algo", "form"), parametrize_pairs(FAMILIES, FORMS, ["dqn"]))
@pytest.mark.thorough
def test_one_task_is_learned_in_every_form(algo, form):
    keys = [*get_probe_overrides("Guess", algo, form=form), "algo.lr=0.003", "eval.episodes=16"]
    if algo == "sac":
        keys += ["algo.temperature=0.2", "algo.updates=2", "network.hidden=[64]"]
        # Few features, or its critics would take long to notice the action among them.
        keys += ["network.conv=[[4,3,3]]"] * (form == "nested" or "channels" in form)
    keys += ["algo.lr=0.02"] * (algo == "pqn")
    run = rlrun.train(*get_small_overrides(algo, 1600 if algo in ("pqn", "ppo") else 800), *keys)
    assert run.final_score == 1
    assert (rlrun.load(run.path).act(create_observation_batch(form)).ravel() > 0).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("form", "padding"),
    parametrize_pairs(
        ["discrete", "nested", "channels_first", "channels_last"], ["zeros", "repeat"], ["nested"]
    ),
)
def test_any_observation_can_be_stacked(form, padding):
    keys = ["env.stack=3", f"env.padding={padding}", "algo.lr=0.003"]
    assert (
        rlrun.train(
            *get_small_overrides("dqn", 640), *get_probe_overrides("Guess", form=form), *keys
        ).final_score
        == 1
    )


@pytest.mark.parametrize("algo", parametrize_values(ALGOS, ["dqn", "ppo"]))
def test_the_normalizer_is_saved_and_evaluation_never_updates_it(algo, train_and_get_trainer):
    keys = [
        *get_probe_overrides("Guess", algo, form="offset"),
        "network.normalize=true",
        "eval.every=100",
    ]
    trainer = train_and_get_trainer(*get_small_overrides(algo, 640), *keys, "hydra.run.dir=run")
    assert trainer.agent.model.encoder.stages[0].moments.count == 640
    shutil.move("run/models/final.pt", "copy.pt")
    assert rlrun.evaluate("copy.pt", "eval.episodes=20", trust=True).mean == 1


def test_a_model_file_scores_the_same_in_a_new_process():
    run = rlrun.train(*get_small_overrides("ppo"), "network.normalize=true")
    shutil.copy(run.get_model_path("final"), "copy.pt")
    shutil.move(run.path, "elsewhere")
    out, _ = spawn_rlrun("eval", "copy.pt", "--seed", 0, "--json").communicate()
    with open("elsewhere/summary.json") as file:  # noqa: PTH123
        assert json.loads(out)["mean"] == json.load(file)["final_score"]


@pytest.mark.parametrize(
    ("algo", "form"),
    [
        *parametrize_pairs([*Q_ALGOS, "pqn", "ppo"], ["offset"], ["qdu"]),
        *parametrize_pairs(
            ["ppo"],
            ["multi_discrete", "multi_binary", "infinite", "placeholder", "one_sided", "far"],
            ["multi_discrete", "one_sided"],
        ),
        ("sac", "far"),
    ],
)
def test_actions_are_legal_and_the_best_is_found(algo, form):
    """The env itself asserts that each action is in its space."""
    space, target = probes.TARGETS[form]
    exploring = ["eval.epsilon=0.5"] * (space.dtype.kind == "i")
    run = rlrun.train(
        *get_small_overrides(algo, 1600), *get_probe_overrides("Aim", form=form), *exploring
    )
    [action] = rlrun.load(run.path, model="final").act(SINGLE_STATE)
    assert space.contains(action)
    assert action == pytest.approx(target, abs=0.15)


@pytest.mark.parametrize("form", ["infinite", "placeholder", "one_sided"])
def test_sac_refuses_open_bounds(form):
    with pytest.raises(rlrun.InputError, match="finite action bounds"):
        rlrun.train(*get_small_overrides("sac"), *get_probe_overrides("Aim", form=form))


def test_a_policy_names_the_shape_it_needs():
    policy = rlrun.load(rlrun.train(*get_small_overrides("dqn", 8)).path)
    with pytest.raises(
        rlrun.InputError, match=r"has shape \[4\]: give a batch of shape \[batch, 4\]"
    ):
        policy.act(np.zeros(4))


@pytest.mark.parametrize(
    ("form", "value"), [("discrete", 7), ("discrete", 5.5), ("float64", [np.nan])]
)
def test_a_policy_refuses_values_that_it_cannot_encode(form, value):
    run = rlrun.train(*get_small_overrides("dqn", 8), *get_probe_overrides("Guess", form=form))
    with pytest.raises(rlrun.InputError, match="observation holds"):
        rlrun.load(run.path).act([value])


def test_the_network_sees_every_row_but_the_cropped_ones():
    keys = ["env=pong", "env.num_envs=1", "train.steps=1", "eval.episodes=1", "eval.max_steps=1"]
    policy = rlrun.load(rlrun.train(*keys, "network.crop=[0.12,0.02]").path)
    frames = np.zeros((43, 4, 42, 42), np.uint8)
    frames[np.arange(42), :, np.arange(42)] = 255
    *row_values, blank_values = policy.values(frames)["q"]
    visible_rows = [
        row for row, q in enumerate(row_values) if not np.allclose(q, blank_values, atol=1e-6)
    ]
    assert visible_rows == list(range(5, 41))


@pytest.mark.unit
@pytest.mark.parametrize(
    ("normalize", "scale", "expected"),
    [(True, None, [2, 3]), (False, None, [1, 1]), (True, 1.0, [1, 1])],  # 1.0: stored by 0.1.0
)
def test_normalization_scales_each_one_hot_code(normalize, scale, expected):
    settings = Composer().compose_job([f"network.normalize={normalize}"]).config.network
    leaf = ObservationSpec(
        (), "category", (2,), "int64", scale=scale, starts=(-1, 0), counts=(4, 9)
    )
    [codes] = Encoder((leaf,), settings)((torch.tensor([[0, 8]]),))
    assert codes[0].tolist() == [0, expected[0], 0, 0, *[0] * 8, expected[1]]
