"""The conditions under which each config key has an effect."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rlrun.config.trust import BUILTIN_ALGORITHM
from rlrun.core.settings import Config, ScheduleSettings

_VECTOR_ENV_WITH_DISCRETE_ACTIONS = re.compile(
    r"(CartPole|Acrobot|MountainCar|LunarLander|FrozenLake|FrozenLake8x8|Taxi|CliffWalking"
    r"|Blackjack|rlrun/Hazard)-v\d+"
)
_VECTOR_ENV_WITH_CONTINUOUS_ACTIONS = re.compile(
    r"(Pendulum|MountainCarContinuous|LunarLanderContinuous|BipedalWalker|Hopper|HalfCheetah"
    r"|Walker2d|Ant|Humanoid|Swimmer|Reacher|Pusher|InvertedPendulum)-v\d+"
)


class EnvTraits(NamedTuple):
    """Properties of an env. A property that is unknown until the env is built counts as true."""

    has_continuous_actions: bool = True
    has_images: bool = True
    has_lives: bool = True


class UnmetRequirement(NamedTuple):
    keys: list[str]  # the keys or sections that have no effect
    dependencies: list[str]  # the keys that make it so
    description: str  # follows "It needs"


def infer_env_traits(config: Config) -> EnvTraits:
    """Return what is known about the env without building it."""
    env = config.env
    if env.wrappers or "continuous" in env.kwargs:
        return EnvTraits()
    if env.game is not None:
        return EnvTraits(has_continuous_actions=False)
    if _VECTOR_ENV_WITH_DISCRETE_ACTIONS.fullmatch(env.id or ""):
        return EnvTraits(has_continuous_actions=False, has_images=False, has_lives=False)
    if _VECTOR_ENV_WITH_CONTINUOUS_ACTIONS.fullmatch(env.id or ""):
        return EnvTraits(has_images=False, has_lives=False)
    return EnvTraits()


def find_unmet_requirements(config: Config, traits: EnvTraits) -> Iterator[UnmetRequirement]:
    """Yield the requirements that `config` does not meet, the most general ones first."""
    # A user's algorithm can read any key that it is given.
    if BUILTIN_ALGORITHM.fullmatch(config.algo.target):
        yield from _check_builtin_algorithm(config, traits)
    yield from _check_env(config, traits)
    yield from _check_network(config, traits)
    yield from _check_buffer(config)
    yield from _check_schedules(config)
    if not 0 < config.eval.every < (config.train.steps or math.inf):
        description = "periodic evaluations: eval.every above 0 and below train.steps"
        yield _require_keys("train.", "stop_score", "eval.every train.steps", description)
    if (optimizer := config.algo.optimizer.name) != "rmsprop":
        yield _require_keys(
            "algo.optimizer.", "alpha centered eps_inside_root",
            "algo.optimizer.name", f"algo.optimizer.name=rmsprop, not {optimizer}",
        )  # fmt: skip
    else:
        description = "algo.optimizer.name=adam or radam, not rmsprop"
        yield _require_keys("algo.optimizer.", "beta1", "algo.optimizer.name", description)


def _require_keys(prefix: str, names: str, dependencies: str, description: str) -> UnmetRequirement:
    keys = [prefix + name for name in names.split()]
    return UnmetRequirement(keys, dependencies.split(), description)


def _check_builtin_algorithm(config: Config, traits: EnvTraits) -> Iterator[UnmetRequirement]:
    algo: dict[str, Any] = config.algo.model_extra or {}
    class_name, not_this = config.algo.target.rpartition(".")[2], f"not algo={config.algo.name}"
    is_actor_critic = class_name in ("PPO", "PPORND")
    if is_actor_critic or class_name in ("SAC", "TQC", "CrossQ", "TD3"):
        yield _require_keys("", "schedule", "algo", f"an epsilon-greedy algorithm, {not_this}")
    else:
        yield _require_keys(
            "eval.", "sample", "algo", f"a stochastic policy such as ppo's, {not_this}"
        )
    if is_actor_critic and not traits.has_continuous_actions:
        description = f"continuous actions, which env={config.env.name} does not have"
        yield _require_keys("algo.", "log_sigma tanh_mean noise_correlation", "env", description)
    rollout, batch_rows = algo.get("rollout"), config.algo.batch_size // config.env.num_envs
    if algo.get("epochs") == 1 and isinstance(rollout, int) and batch_rows >= rollout:
        description = "several updates on each rollout, but one batch and one epoch cover it"
        dependencies = "algo algo.epochs algo.batch_size"
        yield _require_keys("algo.", "clip clip_value clip_schedule", dependencies, description)
    if class_name == "CrossQ":
        yield _require_keys("algo.", "tau target_every", "algo", f"a target network, {not_this}")
    if algo.get("target_noise") == 0:
        description = "algo.target_noise above 0"
        yield _require_keys("algo.", "target_noise_clip", "algo algo.target_noise", description)
    if algo.get("munchausen_scale") == 0:
        description = "algo.munchausen_scale above 0"
        yield _require_keys("algo.", "munchausen_clip", "algo.munchausen_scale", description)
    if algo.get("learn_temperature") is False:
        description = "algo.learn_temperature=true"
        yield _require_keys("algo.", "target_entropy", "algo.learn_temperature", description)
    if algo.get("death", "info") != "info":
        yield _require_keys(
            "algo.", "death_key", "algo.death", f"algo.death=info, not {algo['death']}"
        )
    if algo.get("death") == "life_loss" and not traits.has_lives:
        description = f'an env that reports info["lives"], which env={config.env.name} does not'
        yield _require_keys("algo.", "death", "env", description)
    if algo.get("hold_ratio") is False:
        yield _require_keys("algo.", "update_every", "algo.hold_ratio", "algo.hold_ratio=true")
    if config.buffer.name == "rollout":
        description = f"a replay buffer, and algo={config.algo.name} has buffer=rollout"
        yield _require_keys("buffer.", "capacity", "algo buffer.name", description)
    has_hidden_head = any(algo.get(f"{name}_hidden") for name in ("head", "actor", "critic"))
    network = config.network
    if network.target is not None and not has_hidden_head:
        description = "a built-in torso or a head with hidden layers, but network._target_ is set"
        names = "activation layer_norm layer_norm_affine"
        yield _require_keys("network.", names, "network._target_", description)


def _check_env(config: Config, traits: EnvTraits) -> Iterator[UnmetRequirement]:
    env = config.env
    if env.backend in ("sync", "native"):
        description = f"worker processes, which env.backend={env.backend} does not have"
        yield _require_keys("env.", "num_workers timeout", "env.backend", description)
    if env.stack == 1:
        yield _require_keys("env.", "padding", "env.stack", "env.stack above 1")
    if env.frame_size is None:
        yield _require_keys(
            "env.", "resize crop_top", "env.frame_size", "a value for env.frame_size"
        )
    if env.frame_skip in (1, (1, 1)):
        yield _require_keys("env.", "max_pool", "env.frame_skip", "env.frame_skip above 1")
    if env.game is None:
        yield _require_keys("env.", "fire_reset", "env", "an Atari game in env.game")
    if not traits.has_lives:
        description = f'an env that reports info["lives"], which env={env.name} does not'
        yield _require_keys("env.", "life_loss", "env", description)


def _check_network(config: Config, traits: EnvTraits) -> Iterator[UnmetRequirement]:
    network = config.network
    if network.target is None:
        yield _require_keys("network.", "kwargs", "network._target_", "a class in network._target_")
    else:
        is_builtin = BUILTIN_ALGORITHM.fullmatch(config.algo.target)
        names = "conv padding residual spectral_norm final_pool" + " hidden" * bool(is_builtin)
        description = "a built-in torso, but network._target_ is set (it takes network.kwargs)"
        yield _require_keys("network.", names, "network._target_", description)
    if not network.residual:
        description = "residual stages, such as those of network=impala_cnn"
        yield _require_keys("network.", "spectral_norm final_pool", "network.residual", description)
    if not network.conv:
        yield _require_keys("network.", "padding", "network.conv", "layers in network.conv")
    if network.recurrent == "none":
        names = "network.recurrent_size buffer.sequence_length buffer.burn_in"
        yield _require_keys("", names, "network.recurrent", "network.recurrent=gru or lstm")
    elif config.buffer.name == "rollout":
        description = f"a replay buffer, and algo={config.algo.name} has buffer=rollout"
        yield _require_keys("buffer.", "burn_in", "algo buffer.name", description)
    if network.layer_norm == "none":
        description = "network.layer_norm=dense or all"
        yield _require_keys("network.", "layer_norm_affine", "network.layer_norm", description)
    if not network.normalize:
        names = "normalize_floor normalize_clip"
        yield _require_keys("network.", names, "network.normalize", "network.normalize=true")
    if not traits.has_images:
        description = f"image observations, which env={config.env.name} does not have"
        yield _require_keys("network.", "crop padding", "env", description)


def _check_buffer(config: Config) -> Iterator[UnmetRequirement]:
    buffer = config.buffer
    if buffer.name != "her":
        description = f"buffer=her, not buffer={buffer.name}"
        yield _require_keys("buffer.", "relabel_fraction goal_strategy", "buffer.name", description)
    elif buffer.relabel_fraction == 0:
        description = "buffer.relabel_fraction above 0"
        yield _require_keys("buffer.", "goal_strategy", "buffer.relabel_fraction", description)
    if buffer.name != "prioritized":
        description = f"buffer=prioritized, not buffer={buffer.name}"
        yield _require_keys("buffer.", "alpha beta uniform_mix", "algo buffer.name", description)
    elif buffer.alpha == 0:
        yield _require_keys("buffer.", "beta uniform_mix", "buffer.alpha", "buffer.alpha above 0")
    elif buffer.uniform_mix == 1:
        yield _require_keys(
            "buffer.", "alpha beta", "buffer.uniform_mix", "buffer.uniform_mix below 1"
        )


def _check_schedules(config: Config) -> Iterator[UnmetRequirement]:
    algo: dict[str, Any] = config.algo.model_extra or {}
    schedules = {
        "schedule.": config.schedule,
        "algo.lr_schedule.": config.algo.lr_schedule,
        "algo.clip_schedule.": algo.get("clip_schedule"),
        "buffer.beta.": config.buffer.beta,
    }
    for prefix, schedule in schedules.items():
        if isinstance(schedule, dict):  # an algorithm's own keys are not validated yet
            defaults = ScheduleSettings().model_dump()
            yield from _check_schedule(prefix, defaults | schedule)
        elif isinstance(schedule, ScheduleSettings):
            yield from _check_schedule(prefix, schedule.model_dump())
    exploration = config.schedule
    count_key = "algo.actors" if "actors" in algo else "env.num_envs"
    if algo.get("actors", config.env.num_envs) == 1:
        yield _require_keys("schedule.", "spread", count_key, f"{count_key} above 1")
    is_constant = exploration.name in ("constant", "ladder")
    if exploration.start == 0 and (is_constant or exploration.end == 0):
        description = "random actions, but schedule.start is 0"
        yield _require_keys("schedule.", "persistence spread", "schedule.start", description)


def _check_schedule(prefix: str, schedule: dict[str, Any]) -> Iterator[UnmetRequirement]:
    name, name_key = schedule["name"], f"{prefix}name"
    if prefix != "schedule.":
        yield _require_keys(prefix, "spread", "", "the exploration schedule: use schedule.spread")
    elif name != "ladder":
        yield _require_keys(prefix, "spread", name_key, f"{name_key}=ladder, not {name}")
    if name != "exponential":
        yield _require_keys(prefix, "decay", name_key, f"{name_key}=exponential, not {name}")
    if name in ("constant", "ladder"):
        description = f"{name_key}=linear or exponential, not {name}"
        yield _require_keys(prefix, "end steps fraction delay", name_key, description)
    elif schedule["start"] == schedule["end"]:
        description = f"{prefix}start and {prefix}end to differ, and both are {schedule['end']}"
        dependencies = f"{prefix}start {prefix}end"
        yield _require_keys(prefix, "steps fraction delay decay", dependencies, description)
    elif name == "exponential" and schedule["decay"] is not None:
        yield _require_keys(prefix, "steps fraction", f"{prefix}decay", f"{prefix}decay=null")
    elif schedule["steps"] is not None:
        yield _require_keys(prefix, "fraction", f"{prefix}steps", f"{prefix}steps=null")
        if schedule["steps"] == 0 and schedule["delay"] == 0:
            yield _require_keys(prefix, "start", f"{prefix}steps", f"{prefix}steps above 0")
