"""A key that the user sets takes effect, over tuned values too, or is refused."""

from pathlib import Path

import pytest
import yaml

from rlrun.config.applicability import check_keys_apply
from rlrun.config.compose import Composer
from rlrun.config.serialization import apply_overrides
from rlrun.core.errors import InputError
from tests.config.envs import write_file
from tests.helpers import assert_refused

pytestmark = pytest.mark.unit


def compose_config(line, config_dir=None):
    return Composer(config_dir and Path(config_dir)).compose_job(line.split()).config


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("buffer.alpha=0.1", "buffer.alpha buffer=prioritized"),
        ("buffer.beta.end=0.9", "buffer.beta.end buffer=prioritized"),
        ("env=pong buffer=uniform buffer.uniform_mix=0.1", "uniform_mix buffer=prioritized"),
        ("buffer=prioritized buffer.alpha=0 buffer.beta=1", "buffer.beta buffer.alpha"),
        ("algo=ppo buffer.capacity=10", "buffer.capacity algo=ppo"),
        ("algo=ppo schedule=constant", "schedule algo=ppo"),
        ("algo=sac env=pendulum schedule.end=0.1", "schedule.end algo=sac"),
        ("env=breakout algo.lr_schedule.end=0.1", "algo.lr_schedule.end algo.lr_schedule.name"),
        ("env=breakout algo.lr_schedule={end:0.1}", "algo.lr_schedule.end algo.lr_schedule.name"),
        ("algo=ppo algo.clip_schedule.fraction=0.5", "fraction algo.clip_schedule.name"),
        ("schedule=constant schedule.end=0.2", "schedule.end schedule.name"),
        ("schedule.decay=0.99", "schedule.decay exponential"),
        ("schedule.spread=3", "schedule.spread ladder"),
        ("schedule=ladder env.num_envs=1 schedule.spread=3", "schedule.spread env.num_envs"),
        ("schedule.steps=10 schedule.fraction=0.5", "schedule.fraction schedule.steps"),
        ("algo=rainbow env=mountain_car schedule.fraction=0.5", "schedule.fraction schedule.start"),
        ("algo=rainbow env=mountain_car schedule.name=ladder", "schedule.name schedule.start"),
        (
            "algo=rainbow env=mountain_car schedule.persistence=0.5",
            "schedule.persistence schedule.start",
        ),
        ("algo.optimizer.centered=true", "algo.optimizer.centered rmsprop"),
        ("algo=ppo algo.log_sigma=-1", "algo.log_sigma continuous"),
        ("algo=sac algo.learn_temperature=false algo.target_entropy=1", "target_entropy learn_"),
        ("algo=qdu algo.death_key=fell", "algo.death_key algo.death=info"),
        ("algo=apex algo.hold_ratio=false algo.update_every=9", "update_every algo.hold_ratio"),
        ("eval.sample=true", "eval.sample algo=dqn"),
        ("env.padding=zeros", "env.padding env.stack"),
        ("env.resize=bicubic", "env.resize env.frame_size"),
        ("env.max_pool=true", "env.max_pool env.frame_skip"),
        ("env.fire_reset=true", "env.fire_reset Atari"),
        ("env.life_loss=true", "env.life_loss lives"),
        ("network.kwargs.width=3", "network.kwargs.width network._target_"),
        ("network._target_=a.B network.hidden=[8]", "network.hidden network._target_"),
        ("network.layer_norm_affine=false", "layer_norm_affine network.layer_norm="),
        ("network.normalize=false network.normalize_clip=3", "normalize_clip network.normalize="),
        ("network.crop=[0.1,0.1]", "network.crop image"),
        ("network=nature_cnn network._target_=a.B", "network=nature_cnn network._target_"),
        ("schedule=null", "schedule option"),
        ("algo.name=ppo", "algo.name algo=ppo"),
        ("env.name=pong", "env.name env=pong"),
        ("+preset_name=dqn_2015", "preset_name rlrun"),
    ],
)
def test_key_without_effect_is_refused_with_its_dependency(cli, line, words):
    assert_refused(cli(*line.split()), words)


def test_turning_off_an_absent_feature_is_accepted():
    line = "env.max_pool=false eval.sample=false buffer.uniform_mix=0 network.crop=[0,0]"
    assert compose_config(line) == compose_config("")


@pytest.mark.parametrize("line", ["env=pong", "preset=dqn_2015"])
def test_user_fraction_replaces_tuned_steps(cli, line):
    schedule = yaml.safe_load(cli("--cfg", line, "schedule.fraction=0.5").out)["schedule"]
    assert (schedule["fraction"], schedule["steps"]) == (0.5, None)


@pytest.mark.parametrize("override", ["buffer.beta.start=0.2", "buffer.beta={start:0.2}"])
def test_user_beta_schedule_replaces_a_tuned_constant(override):
    beta = compose_config(f"env=pong {override}").buffer.beta
    assert (beta.name, beta.start, beta.end) == ("linear", 0.2, 1.0)


def test_user_episode_budget_replaces_only_a_default_step_budget():
    assert compose_config("train.episodes=5000").train.steps is None
    assert compose_config("train.episodes=5000 train.steps=70").train.steps == 70
    assert compose_config("preset=dqn_2015 train.episodes=5").train.steps == 50_000_000


def test_overrides_of_a_saved_config_follow_the_same_rules():
    pong = compose_config("env=pong buffer=uniform")
    assert apply_overrides(pong, ["schedule.fraction=0.5"]).schedule.steps is None
    assert apply_overrides(pong, ["env.game=breakout"]).env.name == "breakout"
    with pytest.raises(InputError, match=r"buffer\.alpha .* buffer=prioritized"):
        apply_overrides(pong, ["buffer.alpha=0.1"])


def test_keys_in_user_files_follow_the_same_rules():
    header = "# @package _global_\ndefaults: [dqn, _self_]\n"
    write_file("conf/algo/slow.yaml", header + "schedule: {fraction: 0.5}")
    write_file("conf/algo/flat.yaml", header + "buffer: {alpha: 0.1}")
    write_file("conf/algo/per.yaml", header + "buffer: {name: prioritized, alpha: 0.1}")
    assert compose_config("algo=slow env=pong", "conf").schedule.steps is None
    with pytest.raises(InputError, match=r"buffer\.alpha \(set in algo/flat\)"):
        compose_config("algo=flat", "conf")
    assert compose_config("algo=per buffer=uniform", "conf").buffer.name == "uniform"


def test_printed_config_is_accepted_as_a_root_config(cli):
    write_file("conf/full.yaml", printed := cli("--cfg", "env=pong", "algo=ppo").out)
    assert cli("--cfg", "-cd", "conf", "-cn", "full").out == printed


def test_user_algorithm_may_use_any_key():
    line = "algo=ppo algo._target_=mine.Agent schedule.start=0.5 algo.log_sigma=1 buffer.capacity=9"
    assert compose_config(line).schedule.start == 0.5


def test_sweep_key_must_apply_to_one_job():
    def check_sweep(shared, *lines):
        jobs = [Composer().compose_job([x, shared], allow_inapplicable=True) for x in lines]
        check_keys_apply(job.inapplicable_keys for job in jobs)

    check_sweep("buffer.alpha=0.1", "buffer=uniform", "buffer=prioritized")
    check_sweep("algo.clip=0.1", "algo=dqn", "algo=ppo")
    with pytest.raises(InputError, match=r"buffer\.alpha .* no job"):
        check_sweep("buffer.alpha=0.1", "algo=dqn", "algo=ppo")
    with pytest.raises(InputError, match=r"Unknown key algo\.clip"):
        check_sweep("algo.clip=0.1", "algo=dqn", "algo=pqn")


@pytest.mark.parametrize(
    ("line", "expected_line"),
    [
        ("env.id=Acrobot-v1", "env=gym env.id=Acrobot-v1"),
        ("env.id=CartPole-v1", "env=gym env.id=CartPole-v1"),
        ("env=pong env.id=Acrobot-v1", "env=gym env.id=Acrobot-v1"),
        ("env.game=alien", "env=atari env.game=alien"),
        ("env=pong env.game=alien", "env=atari env.game=alien"),
        ("preset=dqn_2015 env.game=alien", "preset=dqn_2015 env=atari env.game=alien"),
        ("env=pong env.game=pong", "env=pong"),
    ],
)
def test_env_id_or_game_alone_selects_the_generic_env(cli, line, expected_line):
    result, expected = cli("--cfg", *line.split()), cli("--cfg", *expected_line.split())
    assert (result.status, result.out) == (0, expected.out)


def test_env_id_in_user_files_gets_no_other_envs_name_or_tuning():
    write_file("conf/mine.yaml", "defaults: [config, _self_]\nenv: {id: Acrobot-v1}")
    write_file("conf/env/stacked.yaml", "{id: CartPole-v1, stack: 2}")
    write_file("conf/env/alien.yaml", "game: alien")
    config = Composer(Path("conf"), "mine").compose_job([]).config
    assert config == compose_config("env=gym env.id=Acrobot-v1")
    env = compose_config("env=stacked env.id=Acrobot-v1", "conf").env
    assert (env.name, env.stack) == ("Acrobot-v1", 2)
    assert compose_config("env=alien", "conf") == compose_config("env=atari env.game=alien")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("algo=ppo", 64),
        ("algo=ppo env.num_envs=16", 64),
        ("algo=ppo env.num_envs=2", 64),
        ("algo=ppo env.num_envs=32", 32),
        ("algo=ppo env.num_envs=1024 train.steps=1e5", 8),
        ("algo=ppo env.num_envs=4096 train.steps=1e5", 3),
        ("algo=pqn env.num_envs=32", 16),
        ("algo=ppo env.num_envs=1024 algo.rollout=128", 128),
        ("preset=ppo_atari_2017 env.num_envs=1024", 128),
    ],
)
def test_only_a_tuned_rollout_scales_with_num_envs(cli, line, expected):
    assert yaml.safe_load(cli("--cfg", *line.split()).out)["algo"]["rollout"] == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("train.steps=100", 10),
        ("env.num_envs=1024", 10),
        ("env.num_envs=8192", 2),
        ("env.num_envs=8192 algo.n_step=10", 10),
    ],
)
def test_tuned_n_step_fits_the_budget_of_each_env(line, expected):
    assert compose_config(line).algo.n_step == expected
