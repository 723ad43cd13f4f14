"""For every algorithm, setting any key either changes the run or is refused."""

import hashlib

import pytest
import torch

import rlrun
from rlrun.config.compose import Composer
from rlrun.config.options import BUILTIN_DIRECTORY, list_options
from rlrun.core.settings import flatten_dict
from tests.config.envs import get_env_overrides
from tests.helpers import CONTINUOUS_ALGOS, ROLLOUT_ALGOS, load_weights

# These set only where or how fast a run works, what it is called, or what it records.
EXEMPT_KEYS = {
    "device",
    "threads",
    "compile",
    "precision",
    "callbacks",
    "cluster.address",
    "buffer.storage",
    "algo.actor_device",
    "algo.name",
    "env.name",
    "env.backend",
    "env.num_workers",
    "env.timeout",
    "env.info_keys",
    "network.name",
    "train.checkpoint_every",
    "train.log_every",
    "train.video_every",
    "train.watch",
}
# By key or by its last name: values, of which the first that differs from the current one is set.
ALTERNATIVES = {
    "format_version": [1],
    "preset_name": ["dqn_2015"],
    "train.steps": [32],
    "train.episodes": [2],
    "train.budget_history": ["[{steps:9,episodes:null,until_step:9}]"],
    "train.stop_score": [0],
    "train.init_from": ["initial"],
    "eval.every": [20],
    "eval.max_steps": [2],
    "eval.epsilon": [0.9],
    "env.id": ["CartPole-v1"],
    "env.game": ["pong"],
    "env.kwargs": ["{scale:1.0}"],
    "env.wrappers": ["[{_target_:gymnasium.wrappers.TimeLimit,max_episode_steps:3}]"],
    "env.max_steps": [3],
    "env.padding": ["zeros"],
    "env.frame_size": [6],
    "env.resize": ["bicubic"],
    "env.sticky": [0.25],
    "algo._target_": ["rlrun.algos.qr_dqn.QRDQN", "rlrun.algos.dqn.DQN"],
    "algo.optimizer.name": ["radam", "adam"],
    "algo.optimizer.eps": [0.1],
    "algo.clip_norm": [1e-3],
    "algo.clip_element": [1e-3],
    "algo.clip": [1e-3],
    "algo.clip_value": [1e-3],
    "algo.loss": ["mse"],
    "algo.learning_starts": [24],
    "algo.batch_size": [4],
    "algo.reward_unit": [4],
    "algo.v_min": [-3],
    "algo.v_max": [3],
    "algo.death": ["life_loss"],
    "algo.death_key": ["playing"],
    "algo.skip_key": ["playing"],
    "algo.target_entropy": [5],
    "algo.normalize_advantage": ["none", "minibatch"],
    "algo.handover": [16],
    "algo.munchausen_clip": [1e-3],
    "algo.target_noise_clip": [0.01],
    "network._target_": ["tests.config.test_every_key.Torso"],
    "network.kwargs": ["{width:3}"],
    "network.conv": ["[[4,3,1]]"],
    "network.padding": ["same"],
    "network.recurrent": ["gru"],
    "network.activation": ["elu"],
    "network.layer_norm": ["none", "dense"],
    "network.init": ["he"],
    "network.normalize_floor": [50],
    "network.normalize_clip": [0.1],
    "network.crop": ["[0.2,0.2]"],
    "buffer.name": ["prioritized", "uniform"],
    "buffer.capacity": [24],
    "buffer.goal_strategy": ["final"],
    "schedule.start": [0.7],
    "schedule.end": [0.9],
    "schedule.spread": [0.1],
    "name": ["constant", "linear"],
    "steps": [20],
    "delay": [30],
    "decay": [0.9],
    "fraction": [0.6],
}
# Overrides under which the keys that depend on another key apply.
FEATURES = {
    "plain": [],
    "pixels": [
        "env.kwargs.images=true",
        "env.frame_size=8",
        "env.stack=2",
        "env.frame_skip=2",
        "network.layer_norm=all",
        "network.normalize=true",
        "algo.optimizer.name=rmsprop",
    ],
}


class Torso(torch.nn.Module):
    def __init__(self, shapes):
        super().__init__()

    def forward(self, *inputs):
        return torch.cat([x.flatten(1) for x in inputs], 1)


def get_base_overrides(algo, features):
    keys = [f"algo={algo}", *get_env_overrides("Sensitive"), *FEATURES[features]]
    keys += ["train.steps=48", "env.num_envs=2", "network.hidden=[8]", "algo.batch_size=8"]
    keys += ["algo.lr=0.03", "eval.every=0", "eval.episodes=2", "device=cpu", "compile=false"]
    if algo in CONTINUOUS_ALGOS or (algo, features) == ("ppo", "pixels"):
        keys.append("env.kwargs.continuous=true")
    if algo in ROLLOUT_ALGOS:
        return [*keys, "algo.rollout=6", "algo.epochs=2"]
    keys += ["algo.learning_starts=12", "algo.update_every=4", "algo.updates=1", "algo.n_step=2"]
    keys += [
        "algo.renorm_warmup=1" if algo == "crossq" else "algo.target_every=5",
        "buffer.capacity=200",
    ]
    return keys + ["algo.handover=8"] * (algo == "apex")


def list_settings(algo, features):
    config = Composer().compose_job(get_base_overrides(algo, features)).config.to_dict()
    for section in ("env", "network"):
        config[section]["kwargs"] = None
    return flatten_dict(config)


def choose_other_value(key, value, features):
    if key == "algo.share_torso":  # `auto` shares it on images
        return features != "pixels"
    if alternatives := ALTERNATIVES.get(key) or ALTERNATIVES.get(key.rpartition(".")[2]):
        return next(other for other in alternatives if other != value)
    match value:
        case bool():
            return not value
        case int():
            return value + 1
        case float():
            return value / 2 or 0.5
        case list():
            return "[5]"
    raise AssertionError(f"Add {key} to ALTERNATIVES or EXEMPT_KEYS.")


def compute_fingerprint(run):
    digest = hashlib.sha256()
    for name, tensor in load_weights(run.path).items():
        digest.update(f"{name}{tensor.tolist() if hasattr(tensor, 'tolist') else tensor}".encode())
    for name in ("episodes.csv", "evaluations.csv"):
        digest.update((run.path / name).read_bytes())
    return digest.hexdigest(), len(list(run.path.rglob("*.pt")))


def list_cases():
    for algo in list_options([BUILTIN_DIRECTORY], "algo"):
        for features in ["plain"] if algo == "apex" else FEATURES:  # each run starts processes
            for section in ("algo", "other"):
                is_default = (algo, features, section) == ("dqn", "plain", "algo")
                marks = [] if is_default else [pytest.mark.thorough]
                yield pytest.param(algo, features, section, marks=marks)


@pytest.mark.parametrize(("algo", "features", "section"), list(list_cases()))
def test_every_key_changes_the_run_or_is_refused(algo, features, section):
    base = get_base_overrides(algo, features)
    expected = compute_fingerprint(rlrun.train(*base, "hydra.run.dir=initial"))
    assert compute_fingerprint(rlrun.train(*base)) == expected

    ignored = []
    for key, value in list_settings(algo, features).items():
        if key in EXEMPT_KEYS or key.startswith("algo.") != (section == "algo"):
            continue
        if key.startswith("tabular_defaults."):  # rlrun's values for another kind of env
            continue
        override = f"{key}={choose_other_value(key, value, features)}"
        try:
            run = rlrun.train(*base, override)
        except rlrun.InputError:
            continue
        if compute_fingerprint(run) == expected:
            ignored.append(override)
    assert ignored == []
