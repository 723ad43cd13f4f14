"""Presets keep their values, and the reference agents avoid the usual mistakes."""

from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
import yaml
from torch import nn

import rlrun
from rlrun.config.compose import Composer
from rlrun.config.options import BUILTIN_DIRECTORY, list_options
from rlrun.core.specs import ObservationSpec, Spaces
from rlrun.envs.spaces import describe_actions
from rlrun.experiment.builders import build_model
from rlrun.nets.convolutions import SpectralNormConv2d
from tests.helpers import (
    get_probe_overrides,
    have_equal_weights,
    load_weights,
    parametrize_values,
    read_column,
    read_rows,
)

PRESETS = list(list_options([BUILTIN_DIRECTORY], "preset"))
SAMPLE_PRESETS = ["dqn_2013", "ppo_mujoco_2017", "pqn_2024", "rainbow_100k_2019", "sac_2018"]
PINNED = yaml.safe_load((Path(__file__).parent / "presets.yaml").read_text())
SHORT_EVALUATION = ["eval.episodes=1", "eval.max_steps=3"]
VECTOR_OBSERVATIONS = [
    "env.frame_size=null",
    "env.stack=1",
    "env.frame_skip=1",
    "env.noops=0",
    "env.sticky=0",
]
VECTOR_OBSERVATIONS += [
    "env.crop_top=0",
    "network=mlp",
    "network.hidden=[8]",
    "buffer.capacity=2000",
    *SHORT_EVALUATION,
]


@pytest.mark.unit
@pytest.mark.parametrize("name", PRESETS)
def test_resolved_values_are_pinned(name):
    assert Composer().compose_job([f"preset={name}"]).config.to_dict() == PINNED[name]


@pytest.mark.unit
@pytest.mark.parametrize("name", PRESETS)
def test_no_tuned_value_applies(name):
    choices = Composer().compose_hydra_config([f"preset={name}"]).hydra.runtime.choices
    assert [x for key, x in choices.items() if key.startswith("tuned")] == [None, None]


@pytest.mark.parametrize("name", parametrize_values(PRESETS, SAMPLE_PRESETS))
def test_a_preset_trains_updates_and_saves(name):
    algo = PINNED[name]["algo"]
    keys = [
        "train.steps=48",
        "algo.batch_size=4",
        f"env.num_envs={min(PINNED[name]['env']['num_envs'], 2)}",
    ]
    if "rollout" in algo:
        keys += ["algo.rollout=8", "algo.epochs=1"]
    else:
        keys += ["algo.learning_starts=30", "algo.update_every=9", "buffer.capacity=100"]
    keys += ["algo.actors=1", "algo.handover=8", "algo.update_every=1"] * ("actors" in algo)
    run = rlrun.train(f"preset={name}", *keys, *SHORT_EVALUATION)
    half, final = load_weights(run.path, "half"), load_weights(run.path)
    assert run.summary["updates"] > 0
    assert any(not torch.equal(half[key], final[key]) for key in final if "weight" in key)
    assert rlrun.load(run.path).spaces.leaves


def test_dqn_cropped_counts_updates_across_episodes_and_averages_only_real_ones():
    keys = ["algo.learning_starts=6", "algo.target_every=5", "train.episodes=30"]
    run = rlrun.train(
        "preset=dqn_cropped", *get_probe_overrides("Steady"), *VECTOR_OBSERVATIONS, *keys
    )
    assert (run.summary["updates"], run.summary["target_copies"]) == (21, 4)  # (90 - 6) // 4
    rows = read_rows(run.path)
    assert {row["return_mean100"] for row in rows} == {3}
    assert rows[1]["max_q_mean100"] == pytest.approx((rows[0]["max_q"] + rows[1]["max_q"]) / 2)
    assert (rows[0]["epsilon"], rows[-1]["replay_size"]) == (1, 89)
    assert rows[-1]["epsilon"] == pytest.approx(1 - 0.9 * (89 - 6) / 1e6)


@pytest.mark.thorough
def test_dqn_cropped_samples_replay_from_its_seed_and_stores_single_uint8_frames(
    train_and_get_trainer,
):
    keys = ["preset=dqn_cropped", "train.steps=40", "algo.learning_starts=20", "algo.batch_size=2"]
    first, second = (
        train_and_get_trainer(*keys, "buffer.capacity=100", *SHORT_EVALUATION) for _ in range(2)
    )
    assert have_equal_weights(first.run.path, second.run.path)
    [frames] = first.agent.replay.storage.frames
    assert (frames.dtype, frames.shape) == (np.uint8, (105, 84, 84))


@pytest.mark.parametrize("preset", ["double_dqn_tanh", "qdu_montezuma"])
def test_the_target_network_starts_as_a_copy_even_of_loaded_weights(train_and_get_trainer, preset):
    keys = [
        f"preset={preset}",
        *get_probe_overrides("Steady"),
        *VECTOR_OBSERVATIONS,
        "train.steps=12",
    ]
    source = rlrun.train(*keys, "seed=1")
    agent = train_and_get_trainer(*keys, f"train.init_from={source.path}").agent
    assert have_equal_weights(source.path, max(Path("outputs").glob("*seed0*")))
    torch.testing.assert_close(agent.target.state_dict(), agent.online.state_dict())


def test_double_dqn_tanh_has_any_depth_and_builds_no_graph_for_targets_or_queries(
    train_and_get_trainer,
):
    trainer = train_and_get_trainer(
        "preset=double_dqn_tanh", "network.hidden=[5,6,7]", "train.steps=110", *SHORT_EVALUATION
    )
    agent = trainer.agent
    assert agent.update_count == 10
    assert sum(isinstance(layer, nn.Tanh) for layer in agent.online.modules()) == 3
    assert not agent.following(next(agent.replay.sample_batches(1, 4))).requires_grad

    policy, observations = (
        rlrun.load(trainer.run.path),
        np.random.default_rng(0).normal(size=(9, 4)),
    )
    q, (action, value) = policy.values(observations)["q"], policy.best(observations)
    assert (action.tolist(), value.tolist()) == (q.argmax(1).tolist(), q.max(1).tolist())


def test_dqn_2013_starts_from_small_normal_weights(train_and_get_trainer):
    keys = ["train.steps=1", "buffer.capacity=100", *SHORT_EVALUATION]
    for name, values in train_and_get_trainer(
        "preset=dqn_2013", *keys
    ).agent.online.named_parameters():
        expected = (0.1, 0) if name.endswith("bias") else (0, 0.01)
        assert (values.mean().item(), values.std().item()) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "departures"),
    [
        ("pqn_2024", ["FIRE before", "He initialization"]),
        ("rainbow_2018", ["not truncated", "mean bias", "one noise sample"]),
        ("ppo_mujoco_2017", ["rescaled"]),
        ("apex_2018", ["ends evaluation games"]),
    ],
)
def test_headers_state_the_known_departures(name, departures):
    text = (BUILTIN_DIRECTORY / "preset" / f"{name}.yaml").read_text().partition("Departures")[2]
    assert [departure for departure in departures if departure not in text] == []


def build_atari_model(preset):
    """For 84x84 frames and 18 actions."""
    config = Composer().compose_job([f"preset={preset}"]).config
    frames = ObservationSpec((), "image", (4, 84, 84), "uint8", 4, stack_axis=True, scale=255)
    return build_model(config, Spaces((frames,), describe_actions(gym.spaces.Discrete(18))))


@pytest.mark.unit
def test_btr_2025_has_the_published_parameter_count_and_pooling():
    model = build_atari_model("btr_2025")
    sizes = [x.numel() for name, x in model.named_parameters() if not name.endswith("_sigma")]
    assert sum(sizes) == 2_908_851
    assert sum(isinstance(layer, SpectralNormConv2d) for layer in model.modules()) == 12
    [[*stages, pool, _]] = model.net[0][0]
    maps = nn.Sequential(*stages)(torch.rand(1, 4, 84, 84))
    assert torch.equal(pool(maps), nn.AdaptiveMaxPool2d(6)(maps))


@pytest.mark.unit
@pytest.mark.parametrize(
    ("preset", "bound"),
    [("dopamine_dqn", (6 / (7744 + 512)) ** 0.5), ("dopamine_qr_dqn", (3**0.5 / 7744) ** 0.5)],
)
def test_dopamine_network_is_padded_and_initialized_as_in_flax(preset, bound):
    dense = build_atari_model(preset).net[0][1]
    assert (dense.weight.shape, dense.bias.any()) == ((512, 11 * 11 * 64), False)
    assert dense.weight.abs().max().item() == pytest.approx(bound, rel=1e-3)


def test_qdu_montezuma_has_three_heads_with_their_initial_values(train_and_get_trainer):
    keys = ["train.steps=1", "env.num_envs=1", "buffer.capacity=600", *SHORT_EVALUATION]
    heads = train_and_get_trainer("preset=qdu_montezuma", *keys).agent.online[-1]
    for name, (hidden, _, output) in heads.items():
        assert (hidden.weight.shape, output.weight.shape) == ((512, 3136), (18, 512))
        for layer in (hidden, output):
            assert layer.weight.detach().norm(dim=1).numpy() == pytest.approx(1, abs=1e-5)
        assert set(output.bias.tolist()) == {float(name != "q")}


@pytest.mark.parametrize("num_envs", [1, 12])
def test_qdu_montezuma_logs_every_env_and_keeps_its_periods(num_envs):
    keys = [
        f"env.num_envs={num_envs}",
        "algo.learning_starts=120",
        "algo.target_every=2",
        "train.steps=360",
    ]
    run = rlrun.train(
        "preset=qdu_montezuma",
        *get_probe_overrides("Steady", reward=-5),
        *VECTOR_OBSERVATIONS,
        *keys,
    )
    assert (run.summary["updates"], run.summary["target_copies"], run.best_score) == (5, 2, -15)
    assert set(read_column(run.path, "env")) == set(range(num_envs))
    assert set(read_column(run.path, "clipped_return")) == {-3}


def test_replay_keeps_copies_of_an_envs_reused_array(train_and_get_trainer):
    agent = train_and_get_trainer(
        "preset=qdu_montezuma",
        *get_probe_overrides("InPlace"),
        *VECTOR_OBSERVATIONS,
        "train.steps=120",
    ).agent
    agent.replay.sampler.prepare_sampling()
    batch = next(agent.replay.sample_batches(1, 200))
    assert set(batch.obs[0].flatten().tolist()) == {0, 1, 2}
    assert torch.equal(batch.next_obs[0], batch.obs[0] + 1)


def test_ppo_single_epoch_carries_episodes_over_and_tests_after_each_rollout():
    keys = [
        *get_probe_overrides("Steady", length=50, continuous=True),
        "algo.rollout=20",
        "train.steps=100",
    ]
    run = rlrun.train("preset=ppo_single_epoch", *keys)
    assert read_column(run.path, "length") == [50, 50]
    assert read_column(run.path, "step", "evaluations.csv") == [20, 40, 60, 80, 100]
    assert set(read_column(run.path, "episodes", "evaluations.csv")) == {1}


def test_ppo_single_epoch_shuffles_and_standardizes_advantages_but_not_returns(
    train_and_get_trainer, monkeypatch
):
    from rlrun.algos.ppo import PPO

    calls, loss = [], PPO.loss
    monkeypatch.setattr(PPO, "loss", lambda *args: (calls.append(args[1:]), loss(*args))[1])
    keys = [
        *get_probe_overrides("InPlace", length=1000, continuous=True),
        "train.steps=640",
        *SHORT_EVALUATION,
    ]
    model = train_and_get_trainer("preset=ppo_single_epoch", *keys).agent.model
    step_counts = torch.cat([obs.flatten() for (obs,), _ in calls]).tolist()
    assert len(calls) == 10
    assert sorted(step_counts) == list(range(640)) != step_counts
    _, log_prob, value, advantage, returns = map(
        torch.cat, zip(*(x for _, x in calls), strict=True)
    )
    assert log_prob.shape == value.shape == advantage.shape == returns.shape == (640,)
    assert (advantage.mean().item(), advantage.std().item()) == pytest.approx((0, 1), abs=1e-4)
    raw = returns - value
    torch.testing.assert_close((raw - raw.mean()) / raw.std(), advantage, atol=1e-3, rtol=0)
    assert raw.mean() > 5
    widths = [x.out_features for x in model.modules() if isinstance(x, nn.Linear)]
    assert sorted(widths) == [1, 2, *[128] * 5]
