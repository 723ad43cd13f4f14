"""From a validated config to the parts of a run."""

import contextlib
import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rlrun.algos.agent import Agent
from rlrun.algos.context import RunContext
from rlrun.compilation.executor import Executor
from rlrun.config.validate import validate_section
from rlrun.core.errors import InputError
from rlrun.core.schedules import TrainingProgress
from rlrun.core.settings import AlgoSettings, Config
from rlrun.core.specs import Spaces
from rlrun.envs.backend import Backend
from rlrun.envs.factory import make_backend
from rlrun.experiment.env_checks import check_env_features
from rlrun.nets.builder import NetworkBuilder
from rlrun.nets.model import Model
from rlrun.rendering.frame_sink import FrameBroadcaster, FrameSink
from rlrun.rendering.video import EpisodeVideos
from rlrun.rendering.window import Window
from rlrun.storage.models import SavedModel
from rlrun.utils.imports import import_object
from rlrun.utils.seeding import Stream, create_generator

ALGOS_BY_ACTION_KIND = {
    "discrete": "dqn or ppo",
    "multi_discrete": "ppo",
    "mixed": "ppo",
    "continuous": "ppo or sac",
}


class Algorithm(NamedTuple):
    agent_class: type[Agent[Any, Any]]
    settings: AlgoSettings


def find_algorithm(config: Config) -> Algorithm:
    cls = import_object(config.algo.target, "algo._target_")
    if not (inspect.isclass(cls) and issubclass(cls, Agent)):
        raise InputError(f"algo._target_: {config.algo.target} is not a subclass of Agent.")
    attributes = [x for x in ("settings_class", "model_class", "buffers") if not hasattr(cls, x)]
    if missing := attributes + sorted(cls.__abstractmethods__):
        raise InputError(f"algo._target_: {config.algo.target} must define {', '.join(missing)}.")
    if config.buffer.name not in cls.buffers:
        raise InputError(
            f"algo={config.algo.name} cannot learn from buffer={config.buffer.name}. "
            f"Use buffer={' or buffer='.join(cls.buffers)}."
        )
    return Algorithm(
        cls, validate_section(cls.settings_class, config.to_resolved_dict()["algo"], "algo")
    )


def build_model(config: Config, spaces: Spaces) -> Model:
    cls, settings = find_algorithm(config)
    kind = spaces.actions.kind
    if kind not in cls.action_kinds:
        raise InputError(
            f"algo={config.algo.name} cannot act in env={config.env.name}, whose actions are "
            f"{kind.replace('_', '-')}. Use algo={ALGOS_BY_ACTION_KIND[kind]}."
        )
    if spaces.actions.has_continuous and config.eval.epsilon:
        raise InputError("eval.epsilon needs discrete actions. Set it to 0, or use eval.sample.")
    return cls.model_class(settings, NetworkBuilder(config.network, spaces))


def build_context(
    config: Config, progress: TrainingProgress, executor: Executor, backend: Backend | None = None
) -> RunContext:
    return RunContext(
        seed=config.seed,
        rng=create_generator(config.seed, Stream.AGENT),
        executor=executor,
        progress=progress,
        num_envs=config.env.num_envs,
        padding=config.env.padding,
        buffer=config.buffer,
        exploration=config.schedule,
        backend=backend,
    )


@contextlib.contextmanager
def open_training_envs(
    config: Config, progress: TrainingProgress, video_directory: Path, thread_count: int
) -> Iterator[tuple[Backend, FrameBroadcaster]]:
    """The training envs of one process, and the broadcaster of the first env's frames."""
    sinks: list[FrameSink] = []
    if config.train.video_every:
        sinks.append(EpisodeVideos(video_directory, progress, config.train.video_every))
    if config.train.watch:
        sinks.append(Window(f"rlrun: {config.algo.name} on {config.env.name}", paced=False))
    with contextlib.closing(FrameBroadcaster(sinks)) as broadcaster:
        backend = make_backend(config.env, config.env.num_envs, thread_count, broadcaster)
        with contextlib.closing(backend):
            check_env_features(config, backend, broadcaster)
            yield backend, broadcaster


def inspect_env(config: Config) -> tuple[Spaces, int | None]:
    """The spaces and the declared step limit of one env, which is closed again."""
    single = config.model_copy(update={"env": config.env.model_copy(update={"num_envs": 1})})
    with open_training_envs(single, TrainingProgress(), Path(), thread_count=1) as (backend, _):
        return backend.spaces, backend.step_limit


def load_weights(model: Model, saved: SavedModel, path: Path) -> None:
    try:
        model.load_state_dict(saved.weights)
    except (RuntimeError, ValueError) as error:
        detail = str(error).splitlines()[:2][-1].strip()
        raise InputError(
            f"{path} does not fit this algo, network and env (it was trained by "
            f"algo={saved.config['algo']['name']} on env={saved.config['env']['name']}). {detail}"
        ) from error
