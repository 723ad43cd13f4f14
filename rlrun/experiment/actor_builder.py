"""From a config to Ape-X's actors."""

import contextlib
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch

from rlrun.algos.apex import ApexActor, ApexSettings
from rlrun.compilation.executor import Executor
from rlrun.config.trust import find_user_code
from rlrun.config.validate import validate_config
from rlrun.core.schedules import TrainingProgress, compute_ladder_exponents
from rlrun.core.settings import Config
from rlrun.core.state import State
from rlrun.distributed.actor_pool import ActorPool
from rlrun.distributed.actor_worker import ActorConnection
from rlrun.distributed.pipe_transport import PipeConnection
from rlrun.distributed.ray_transport import RayConnection, connect_to_cluster
from rlrun.envs.vector import VectorEnv
from rlrun.experiment import builders
from rlrun.experiment.hardware import check_device
from rlrun.storage.serialization import encode_message
from rlrun.training.local_collector import LocalCollector
from rlrun.utils.definitions import import_definitions, serialize_definitions
from rlrun.utils.devices import Device
from rlrun.utils.process import configure_allocator, limit_threads, seed_global_generators
from rlrun.utils.seeding import Stream, derive_seed


@contextlib.contextmanager
def open_actor_pool(
    config: Config, learner: Any, run_directory: Path, check_stop: Callable[[], None]
) -> Iterator[ActorPool]:
    common_setup = {
        "builder": f"{__name__}:{open_actor.__name__}",
        "config": config.to_resolved_dict(),
        "definitions": serialize_definitions(config.env.id, find_user_code(config)) or None,
        "run_directory": str(run_directory.resolve()),
    }
    device, ray = learner.settings.actor_device, None

    def connect_actor(setup: State) -> ActorConnection:
        message = bytes(encode_message(common_setup | setup))
        if ray is None:
            return PipeConnection(message)
        return RayConnection(ray, device.startswith("cuda"), setup["is_replacement"], message)

    with contextlib.ExitStack() as stack:
        if (address := config.cluster.address) is None:
            check_device(device, "algo.actor_device")
            learner.reserve_actor_memory()
        else:
            ray = stack.enter_context(connect_to_cluster(address, bool(find_user_code(config))))
        yield stack.enter_context(contextlib.closing(ActorPool(learner, connect_actor, check_stop)))


@contextlib.contextmanager
def open_actor(setup: State) -> Iterator[LocalCollector]:
    """Runs in the actor's process."""
    import_definitions(setup["definitions"])
    run_config, index = validate_config(setup["config"]), setup["actor"]
    settings = builders.find_algorithm(run_config).settings
    assert isinstance(settings, ApexSettings)
    config = _create_actor_config(run_config, settings, index, setup["start"])
    budgets = config.train.steps, config.train.episodes
    steps, episodes = (budget and math.ceil(budget / settings.actors) for budget in budgets)
    progress = TrainingProgress(steps, episodes, setup["steps"], setup["episodes"])
    device = Device(_select_actor_device(settings.actor_device, config.cluster.address is not None))
    video_directory = Path(setup["run_directory"], "videos", f"actor_{index}")
    with (
        configure_allocator(),
        seed_global_generators(derive_seed(config.seed, Stream.GLOBAL)),
        limit_threads(1),
        builders.open_training_envs(config, progress, video_directory, 1) as (backend, broadcaster),
    ):
        model: Any = builders.build_model(run_config, backend.spaces)
        model.move_to_device(device)
        actor = ApexActor(
            settings, model, builders.build_context(config, progress, Executor(device))
        )
        yield LocalCollector(actor, VectorEnv(backend, config.env, config.seed), broadcaster)


def _select_actor_device(name: str, is_on_cluster: bool) -> str:
    """On a cluster an actor sees only the GPU that it reserved, and under `auto` reserves none."""
    if name == "auto":
        return "cuda" if torch.cuda.device_count() and not is_on_cluster else "cpu"
    name = name.partition(":")[0] if is_on_cluster else name
    check_device(name, "algo.actor_device")
    return name


def _create_actor_config(config: Config, settings: ApexSettings, index: int, start: int) -> Config:
    """An actor has its own seed and epsilon, and a replay buffer for one request."""
    schedule = config.schedule
    if schedule.name == "ladder":
        exponent = float(compute_ladder_exponents(schedule, settings.actors)[index])
        schedule = schedule.model_copy(
            update={"name": "constant", "start": schedule.start**exponent}
        )
    buffer = config.buffer.model_copy(update={"name": "uniform", "capacity": settings.handover})
    seed = derive_seed(config.seed, Stream.ACTORS, index, start)
    return config.model_copy(update={"seed": seed, "schedule": schedule, "buffer": buffer})
