"""From a config to a trainer."""

import contextlib
import copy
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch

from rlrun.algos.agent import Agent
from rlrun.algos.policy import Policy
from rlrun.config.applicability import check_keys_fit_spaces
from rlrun.config.secrets import resolve_secrets
from rlrun.config.tabular_defaults import resolve_tabular_defaults
from rlrun.core.errors import InputError
from rlrun.core.schedules import TrainingProgress
from rlrun.core.settings import Config
from rlrun.core.specs import Spaces
from rlrun.core.timer import Timer
from rlrun.envs.backend import Backend
from rlrun.envs.vector import VectorEnv
from rlrun.experiment import builders, hardware
from rlrun.experiment.actor_builder import open_actor_pool
from rlrun.experiment.callback_builder import build_callbacks, check_callbacks
from rlrun.experiment.evaluation_limit import resolve_evaluation_limit
from rlrun.experiment.trackers import check_trackers
from rlrun.nets.batch_norm import check_batch_norm
from rlrun.nets.model import Model
from rlrun.storage.checkpoints import check_user_state
from rlrun.storage.models import load_model
from rlrun.storage.run_directory import Run, find_model
from rlrun.training.callback import Callback
from rlrun.training.collector import Collector
from rlrun.training.evaluator import Evaluator
from rlrun.training.local_collector import LocalCollector
from rlrun.training.trainer import Trainer
from rlrun.utils import process
from rlrun.utils.resources import PROCESS_BYTES, ResourceRequirements
from rlrun.utils.seeding import Stream, derive_seed
from rlrun.utils.signals import StopRequest

DRY_RUN_CAPACITY = 100_000


@contextlib.contextmanager
def open_trainer(
    config: Config,
    run: Run,
    callbacks: Sequence[Callback] = (),
    should_stop: Callable[[], bool] | None = None,
    timer: Timer | None = None,
) -> Iterator[Trainer]:
    """A trainer that has written nothing yet. Its `config` has every `auto` resolved."""
    config = resolve_secrets(config)
    has_actors = builders.find_algorithm(config).settings.actor_count > 0
    if config.cluster.address is not None and not has_actors:
        raise InputError("cluster.address spreads Ape-X's actors or a sweep. Add algo=apex or -m.")
    hardware.check_device(config.device)
    progress = TrainingProgress(config.train.steps, config.train.episodes)
    stop_request = StopRequest(should_stop)
    with process.configure_allocator(), contextlib.ExitStack() as stack:
        seed = derive_seed(config.seed, Stream.GLOBAL)
        stack.enter_context(process.seed_global_generators(seed))
        if has_actors:
            spaces, step_limit = builders.inspect_env(config)
        else:
            thread_count = hardware.count_emulator_threads(config)
            envs = builders.open_training_envs(config, progress, run.path / "videos", thread_count)
            backend, broadcaster = stack.enter_context(envs)
            spaces, step_limit = backend.spaces, backend.step_limit

        config = resolve_evaluation_limit(resolve_tabular_defaults(config, spaces), step_limit)
        progress.step_budget = config.train.steps
        config, model = _build_initial_model(config, spaces, load_init=not run.has_checkpoint)
        device = torch.device(config.device)
        stack.enter_context(process.configure_cuda(device, config.precision != "float32", seed))
        policy = Policy(copy.deepcopy(model), device)
        agent = _build_agent(
            config, model, progress, timer or Timer(), None if has_actors else backend
        )
        stack.enter_context(process.limit_threads(int(config.threads)))

        collector: Collector
        check_stop = stop_request.raise_if_requested
        if has_actors:
            collector = stack.enter_context(open_actor_pool(config, agent, run.path, check_stop))
        else:
            vector_env = VectorEnv(backend, config.env, config.seed)
            collector = LocalCollector(agent, vector_env, broadcaster)
        evaluator = stack.enter_context(contextlib.closing(Evaluator(policy, config, check_stop)))
        evaluator.check_periodic_evaluation(has_actors and config.cluster.address is None)
        callback_list = build_callbacks(config, run, evaluator, callbacks)
        trainer = Trainer(config, run, agent, collector, callback_list, stop_request)
        check_user_state(
            {"agent": agent.state_dict(), "callbacks": callback_list.state_dict()}, InputError
        )
        yield trainer


def estimate_resources(config: Config, is_local: bool) -> ResourceRequirements:
    """Refuse what a run would refuse, and return what it needs of a machine.

    Unless `is_local`, this machine's devices, compiler and memory are not checked.
    """
    check_trackers(config)
    check_callbacks(config)
    actor_count = builders.find_algorithm(config).settings.actor_count
    overrides: dict[str, Any] = {"device": "cpu", "precision": "float32"}
    if is_local:
        hardware.check_device(config.device)
    else:
        capacity = min(config.buffer.capacity, DRY_RUN_CAPACITY)
        overrides["compile"] = False
        overrides["buffer"] = config.buffer.model_copy(update={"capacity": capacity})
    _, agent = build_dry_run_agent(config.model_copy(update=overrides))
    thread_count = 1 if config.threads == "auto" else config.threads
    if is_local and config.env.num_workers != "auto":  # `auto` stays within a job's share
        worker_count = min(config.env.num_workers, config.env.num_envs) * max(actor_count, 1)
        thread_count = max(thread_count, worker_count)
    byte_count = agent.context.memory.reserved_bytes + (1 + actor_count) * PROCESS_BYTES
    uses_gpu = hardware.prefers_gpu(config, agent.settings, agent.model)
    return ResourceRequirements(thread_count + actor_count, byte_count, uses_gpu)


def build_dry_run_agent(config: Config) -> tuple[Config, Agent[Any, Any]]:
    """The config with every `auto` resolved, and the agent, outside any run."""
    config = resolve_secrets(config)
    with process.seed_global_generators(0):
        spaces, step_limit = builders.inspect_env(config)
        config = resolve_evaluation_limit(resolve_tabular_defaults(config, spaces), step_limit)
        config, model = _build_initial_model(config, spaces, load_init=True)
        return config, _build_agent(config, model, TrainingProgress(), Timer(), None)


# An orthogonal init differs with the number of threads. And torch's threads must not start yet:
# they inherit the handling of denormals that `limit_threads` sets.
@process.limit_threads(1)
def _build_initial_model(config: Config, spaces: Spaces, load_init: bool) -> tuple[Config, Model]:
    check_keys_fit_spaces(config, spaces)
    model = builders.build_model(config, spaces)
    settings = builders.find_algorithm(config).settings
    check_batch_norm(model, settings, config.env.num_envs)
    config = hardware.resolve_hardware(config, settings, model)
    if config.train.init_from is not None and load_init:
        path = find_model(Path(config.train.init_from).expanduser())
        builders.load_weights(model, load_model(path), path)
    return config.model_copy(update={"network": model.network_settings}), model


@process.limit_threads(1)
def _build_agent(
    config: Config, model: Model, progress: TrainingProgress, timer: Timer, backend: Backend | None
) -> Agent[Any, Any]:
    agent_class, settings = builders.find_algorithm(config)
    executor = hardware.create_executor(config, timer)
    model.move_to_device(executor.device, use_bfloat16=config.precision == "bfloat16")
    return agent_class(settings, model, builders.build_context(config, progress, executor, backend))
