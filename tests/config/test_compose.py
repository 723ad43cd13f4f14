from pathlib import Path

import pytest

from rlrun.config.compose import Composer
from rlrun.config.options import BUILTIN_DIRECTORY, list_options
from rlrun.core.errors import InputError
from rlrun.experiment.builders import find_algorithm

pytestmark = pytest.mark.unit

TUNED_FILES = sorted(BUILTIN_DIRECTORY.glob("tuned/env/*/*.yaml")) + sorted(
    BUILTIN_DIRECTORY.glob("tuned/suite/*/*.yaml")
)
PLAIN_YAML = """\
# @package _global_
defaults: [dqn, _self_]
train:
  steps: 1000000
algo:
  lr: 0.0001
"""


def compose_config(*overrides, config_dir=None):
    return Composer(config_dir).compose_job(overrides).config


def compose_user_algorithm(data):
    Path("mine/algo").mkdir(parents=True, exist_ok=True)
    Path("mine/algo/mine.yaml").write_bytes(data)
    return compose_config("algo=mine", config_dir=Path("mine"))


@pytest.mark.parametrize("file", TUNED_FILES, ids=lambda file: "/".join(file.parts[-2:]))
def test_every_tuned_file_names_a_real_algorithm_env_and_keys(file):
    env = {"gym": "hopper", "atari": "enduro"}.get(file.stem, file.stem)
    overrides = [f"algo={file.parent.name}", f"env={env}"]
    assert (
        f"{file.parent.name}/{file.stem}"
        in Composer().compose_hydra_config(overrides).hydra.runtime.choices.values()
    )
    assert find_algorithm(compose_config(*overrides)).settings.name == file.parent.name


@pytest.mark.parametrize("algo", list_options([BUILTIN_DIRECTORY], "algo"))
def test_tuning_never_turns_one_algorithm_into_another(algo):
    switches = ("target", "double", "dueling")
    seen = {
        tuple(
            getattr(compose_config(f"algo={algo}", f"env={env}").algo, key, None)
            for key in switches
        )
        for env in ("hopper", "cartpole", "acrobot", "mountain_car", "lunar_lander", "pong")
    }
    assert len(seen) == 1


def test_named_options_and_keys_override_tuned_pong_values():
    tuned, nature = compose_config("env=pong"), [(32, 8, 4), (64, 4, 2), (64, 3, 1)]
    assert (tuned.env.frame_size, tuned.network.hidden) == (42, [256])
    assert not (tuned.algo.double or tuned.algo.dueling)
    for keys in (["network=nature_cnn"], ["network=nature_cnn", "env.frame_size=84"]):
        network = compose_config("env=pong", *keys).network
        assert (network.conv, network.hidden, network.layer_norm) == (nature, [512], "none")
        assert network.crop == (0, 0)
        assert compose_config("env=pong", *keys).env.frame_size == (84 if keys[1:] else 42)
    assert compose_config("env=pong", "env.frame_size=84").env.frame_size == 84
    assert compose_config("env=pong", "buffer=uniform").buffer.name == "uniform"


def test_other_games_get_the_nature_frames_and_gym_envs_keep_their_rewards():
    assert compose_config("env=atari", "env.game=alien").env.frame_size == 84
    assert not compose_config("env=gym", "env.id=X").env.clip_reward


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + PLAIN_YAML,
        PLAIN_YAML.replace("\n", "\r\n"),
        PLAIN_YAML.replace("1000000", "1e6").replace("0.0001", "1e-4"),
        PLAIN_YAML.replace("1000000", "1_000_000"),
        PLAIN_YAML.rstrip(),
        "---\n" + PLAIN_YAML,
        "# Für die Studie\n" + PLAIN_YAML,
    ],
)
def test_yaml_formatting_does_not_change_the_config(text):
    assert compose_user_algorithm(text.encode()) == compose_user_algorithm(PLAIN_YAML.encode())
    assert compose_user_algorithm(text.encode()).train.steps == 1_000_000


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (PLAIN_YAML.replace("  lr", "\tlr").encode(), r"mine\.yaml, line 6: .* tab"),
        ((PLAIN_YAML + "  lr: 1\n").encode(), r"mine\.yaml, line 7: .*duplicate key lr"),
        (PLAIN_YAML.encode("utf-16"), r"mine\.yaml is not UTF-8"),
        (
            PLAIN_YAML.replace("steps", "stepz").encode(),
            r"train\.stepz\. Did you mean train\.steps",
        ),
    ],
)
def test_invalid_file_error_names_its_location(data, message):
    with pytest.raises(InputError, match=message):
        compose_user_algorithm(data)


def test_user_file_overrides_a_builtin_file():
    Path("mine/env").mkdir(parents=True)
    Path("mine/env/cartpole.yaml").write_text("id: CartPole-v0\n")
    assert compose_config(config_dir=Path("mine")).env.id == "CartPole-v0"


def test_run_directory_can_interpolate_job_keys():
    overrides = ["env.id=Acrobot-v1", "seed=3", "hydra.run.dir=${algo.name}/${env.name}/${seed}"]
    assert Composer().compose_job(overrides).directory == Path("dqn/Acrobot-v1/3")


def test_plain_jobs_need_no_hydra_composition(count_hydra_compositions):
    composer, seeds = Composer(), []

    def compose_seeds():
        seeds.extend(composer.compose_job([f"seed={seed}"]).config.seed for seed in range(20))

    assert count_hydra_compositions(compose_seeds) == 0
    assert seeds == list(range(20))
