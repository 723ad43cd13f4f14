"""Unusual envs are trained correctly, or refused with the cause and the cure."""

from pathlib import Path

import pytest
import yaml
from torch import nn

import rlrun
from rlrun.config.compose import Composer
from tests.envs import worker_envs
from tests.envs.envs import get_env_overrides
from tests.helpers import assert_refused, get_small_overrides, parametrize_pairs

IMAGES = {
    "huge_bound": {"high": 3e38},
    "small_pixels": {"high": 255, "value": 1e-5},
    "large_pixels": {"high": "inf", "value": 6e4},
    "int32": {"dtype": "int32", "high": 2**31 - 1, "value": 3},
}


@pytest.mark.parametrize(("normalize", "image"), parametrize_pairs([False, True], IMAGES, [False]))
def test_images_are_learned_whatever_their_declared_bounds(normalize, image):
    keys = [*get_env_overrides("ImageCue", **IMAGES[image]), f"network.normalize={normalize}"]
    run = rlrun.train(*get_small_overrides("dqn", 320), *keys, "algo.lr=0.003", "eval.episodes=8")
    assert run.final_score == 5


@pytest.mark.parametrize(
    ("shape", "stack", "input_shape"),
    [
        ([4, 8, 10, 3], 1, (12, 8, 10)),
        ([4, 3, 8, 10], 1, (12, 8, 10)),
        ([2, 8, 10, 3], 2, (12, 8, 10)),
        ([8, 8, 12], 1, (12, 8, 8)),
    ],
)
def test_stacked_color_frames_get_convolutions(shape, stack, input_shape):
    env = get_env_overrides("ImageCue", shape=shape, dtype="uint8", high=255, value=255)
    keys = [*env, f"env.stack={stack}", "algo.lr=0.003"]
    run = rlrun.train(*get_small_overrides("dqn", 320), *keys)
    model = rlrun.load(run.path).model
    assert any(isinstance(layer, nn.Conv2d) for layer in model.modules())
    assert (model.encoder.shapes, run.final_score) == ([input_shape], 5)


@pytest.mark.parametrize("keys", [[], ["env.wrappers=[tests.envs.envs.DecayingBonus]"]])
def test_rewards_and_flags_of_one_element_are_scalars(keys):
    env = get_env_overrides("ArrayResults")
    run = rlrun.train(*get_small_overrides("dqn"), *env, *keys, "eval.episodes=8")
    assert run.final_score == 5


def test_a_vector_reward_is_named():
    with pytest.raises(rlrun.RunError, match=r"reward has shape \(2,\)"):
        rlrun.train(*get_small_overrides("dqn"), *get_env_overrides("VectorReward"))


def test_observations_that_the_declared_dtype_would_truncate_are_an_error():
    with pytest.raises(rlrun.RunError, match="uint8 of its observation space cannot hold"):
        rlrun.train(*get_small_overrides("dqn"), *get_env_overrides("WrongDtype"))


@pytest.fixture
def exclusive_env(tmp_path_factory):
    lock_path = tmp_path_factory.mktemp("lock") / "file"
    return worker_envs.get_env_overrides("Exclusive", lock_path=lock_path)


def test_a_single_instance_env_gets_its_final_evaluation(exclusive_env):
    run = rlrun.train(*get_small_overrides("dqn"), *exclusive_env, "env.num_envs=1")
    assert (run.final_score, rlrun.evaluate(run.path, trust=True).returns) == (5, [5] * 4)


@pytest.mark.parametrize(
    ("algo", "keys"),
    [
        ("dqn", "env.num_envs=2"),
        ("dqn", "eval.every=100"),
        ("apex", "eval.every=100 algo.actors=1"),
    ],
)
def test_a_second_instance_is_refused_before_training(cli, exclusive_env, algo, keys):
    result = cli(*get_small_overrides(algo), *exclusive_env, "env.num_envs=1", *keys.split())
    assert_refused(result, "BlockingIOError env.num_envs=1 eval.every=0")


@pytest.mark.parametrize(
    ("name", "cure"), [("FourValueStep", "truncated"), ("UnseededReset", "seed")]
)
def test_the_old_gym_api_is_refused_before_training(cli, name, cure):
    assert_refused(cli(*get_env_overrides(name)), f"Gym 0.21 {cure}")


@pytest.mark.parametrize("name", ["SlicedStep", "ResetWithoutInfo"])
@pytest.mark.parametrize("keys", [[], ["env.wrappers=[gymnasium.wrappers.FlattenObservation]"]])
def test_the_old_gym_api_is_named_at_its_first_call(name, keys):
    with pytest.raises(rlrun.InputError, match=r"Gym 0\.21"):
        rlrun.train(*get_small_overrides("dqn"), *get_env_overrides(name), *keys)


@pytest.mark.parametrize("is_type_error", [False, True])
def test_a_failing_constructor_shows_only_the_users_frames(cli, is_type_error):
    result = cli(*get_env_overrides("FailingConstructor", is_type_error=is_type_error))
    assert_refused(result, "envs.py load_calibration calibration")
    assert result.err.count('File "') == 2


def test_an_unknown_argument_shows_no_traceback(cli):
    result = cli(*get_env_overrides("Cue", lenght=3))
    assert_refused(result, "lenght")
    assert "Traceback" not in result.err


def test_an_evaluation_names_what_differs_between_spaces():
    run = rlrun.train(*get_small_overrides("dqn", 8), "env=gym", "env.id=FrozenLake-v1")
    with pytest.raises(rlrun.InputError, match="values: 64 in the env, 16 in the model"):
        rlrun.evaluate(run.path, "env.kwargs.map_name=8x8")


@pytest.mark.parametrize(
    ("algo", "keys"), [("ppo", ["algo.batch_size=31"]), ("dqn", ["algo.batch_size=1"])]
)
def test_batch_norm_with_a_minibatch_of_one_is_refused_before_training(cli, algo, keys):
    common = [x for x in get_small_overrides(algo, 64) if not x.startswith("network.")]
    common.append("network._target_=tests.envs.envs.BatchNormTorso")
    assert_refused(cli(*common, *keys), "BatchNorm algo.batch_size")
    assert rlrun.train(*common).summary["updates"] > 0


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (get_env_overrides("ImageCue", high=50), {"kind": "image", "scale": 50}),
        (get_env_overrides("ImageCue", shape=[4, 8, 8, 3]), {"kind": "vector"}),
        (get_env_overrides("Preprocessed"), {"dtype": "float32", "normalization": None}),
    ],
)
def test_a_format_1_config_keeps_its_observation_encoding(keys, expected):
    config = Composer().compose_job([*get_small_overrides("dqn", 8), *keys]).config.to_dict()
    del config["env"]["legacy_observations"], config["algo"]["reward_unit"]
    Path("old.yaml").write_text(yaml.safe_dump(config | {"format_version": 1}))
    run = rlrun.repeat("old.yaml")
    [leaf] = rlrun.load(run.path).spaces.leaves
    assert {name: getattr(leaf, name) for name in expected} == expected
    assert len(rlrun.evaluate(run.path, trust=True).returns) == 4
