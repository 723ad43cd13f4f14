"""Running a job as Hydra does: with its callbacks, variables, logging and output files."""

import contextlib
import functools
import logging
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from hydra.conf import HydraConf
from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import configure_log, env_override, run_job
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf, read_write

from rlrun.config.hydra_internals import Callbacks, get_builtin_loader, translate_errors
from rlrun.config.interpolation import drop_null_keys, escape_interpolations
from rlrun.config.yaml_io import dump_yaml, read_yaml
from rlrun.core.credentials import (
    is_credential_variable,
    redact_embedded_secret,
    redact_text,
    register_secret,
)
from rlrun.core.errors import InputError
from rlrun.core.trees import iterate_leaves, map_leaves
from rlrun.storage.atomic import write_atomically
from rlrun.utils.imports import import_object

# Calls a task, whose result Hydra's callbacks receive as the job's return value.
type JobExecutor = Callable[[Callable[[], object]], object]

HOOKS_FILE_NAME = ".hydra_hooks.yaml"


@dataclass(frozen=True)
class HydraHooks:
    """With no `values`, which is the default, each method does nothing beyond its task."""

    values: dict[str, Any] | None = None  # the job's config and `hydra` node, without credentials

    @classmethod
    def from_job(cls, job_values: dict[str, Any], node: dict[str, Any]) -> Self:
        def redact_leaf(_path: object, x: Any) -> Any:
            return redact_embedded_secret(redact_text(x)) if isinstance(x, str) else x

        values = map_leaves(drop_null_keys(job_values), lambda _, x: escape_interpolations(x))
        return cls(values | {"hydra": map_leaves(node, redact_leaf)})

    @classmethod
    def read_file(cls, directory: Path) -> Self:
        file = directory / HOOKS_FILE_NAME
        return cls(read_yaml(file)[0] if file.exists() else None)

    def write_file(self, directory: Path) -> None:
        if self.values is not None:
            write_atomically(directory / HOOKS_FILE_NAME, dump_yaml(self.values).encode())

    @contextlib.contextmanager
    def open_job(self, directory: Path) -> Iterator[JobExecutor]:
        """Set the job's variables and `HydraConfig`, and yield the function that executes it.

        Nothing is written before that function is called, so the block can still refuse the job.
        """
        if self.values is None:
            yield operator.call
            return
        with self._open_config(directory) as config:
            with translate_errors():
                variables = dict(config.hydra.job.env_set)
            with read_write(config.hydra):  # `run_job` would resolve them without the job's keys
                config.hydra.job.env_set = {}
            for name in filter(is_credential_variable, variables):
                register_secret(variables[name])
            with env_override(variables):
                yield functools.partial(_execute_job, config, _create_callbacks(config))

    def call_function[T](self, directory: Path, function: Callable[..., T], *args: object) -> T:
        with self.open_job(directory):
            return function(*args)

    @contextlib.contextmanager
    def notify_sweep(self, directory: Path) -> Iterator[None]:
        """Call `on_multirun_start`, and `on_multirun_end` unless the sweep is interrupted."""
        if self.values is None or not self.values["hydra"]["callbacks"]:
            yield
            return
        with self._open_config(directory) as config, _configure_logging(config):
            callbacks = _create_callbacks(config)
            callbacks.on_multirun_start(config=config, config_name=config.hydra.job.config_name)
            yield
            callbacks.on_multirun_end(config=config, config_name=config.hydra.job.config_name)

    @contextlib.contextmanager
    def _open_config(self, directory: Path) -> Iterator[DictConfig]:
        assert self.values is not None
        get_builtin_loader()  # registers Hydra's resolvers
        for path, target in iterate_leaves(self.values["hydra"]["callbacks"]):
            if path[-1] == "_target_":  # Hydra does not search the launch directory
                import_object(target, f"hydra.callbacks.{path[0]}")
        with translate_errors():
            config: Any = OmegaConf.merge({"hydra": HydraConf}, self.values)
        config.hydra.runtime.output_dir = escape_interpolations(str(directory.absolute()))
        previous_config = HydraConfig.instance().cfg
        HydraConfig.instance().set_config(config)
        try:
            yield config
        finally:
            HydraConfig.instance().cfg = previous_config


class _RedactingFormatter(logging.Formatter):
    def __init__(self, formatter: logging.Formatter) -> None:
        super().__init__()
        self._formatter = formatter

    def format(self, record: logging.LogRecord) -> str:
        return redact_text(self._formatter.format(record))


def _execute_job(config: DictConfig, callbacks: Callbacks, task: Callable[[], object]) -> None:
    def execute_task(_config: DictConfig) -> object:
        _redact_root_handlers()
        return task()

    is_single_run, config_name = config.hydra.mode == RunMode.RUN, config.hydra.job.config_name
    with _configure_logging(config):
        if is_single_run:
            callbacks.on_run_start(config=config, config_name=config_name)
        context = HydraContext(get_builtin_loader().config_loader, callbacks)
        result = run_job(execute_task, config, "hydra.runtime.output_dir", None, context)
        if is_single_run:
            callbacks.on_run_end(config=config, config_name=config_name, job_return=result)
        _ = result.return_value  # raises the task's error


def _create_callbacks(config: DictConfig) -> Callbacks:
    try:
        return Callbacks(config)
    except Exception as error:
        raise InputError(f"hydra.callbacks: {' '.join(str(error).split())}") from error


@contextlib.contextmanager
def _configure_logging(config: DictConfig) -> Iterator[None]:
    """Apply `hydra.hydra_logging`. A worker or a notebook continues, so the change is undone."""
    root = logging.getLogger()
    loggers = [x for x in root.manager.loggerDict.values() if isinstance(x, logging.Logger)]
    states = [(x, list(x.handlers), x.level, x.disabled) for x in (root, *loggers)]
    try:
        configure_log(config.hydra.hydra_logging, config.hydra.verbose)
        _redact_root_handlers()
        yield
    finally:
        for handler in set(root.handlers) - set(states[0][1]):
            handler.close()
        for logger, handlers, level, is_disabled in states:
            logger.handlers, logger.disabled = handlers, is_disabled
            logger.setLevel(level)


def _redact_root_handlers() -> None:
    handlers = logging.getLogger().handlers
    for handler in handlers:
        handler.setFormatter(_RedactingFormatter(handler.formatter or logging.Formatter()))
    if any(type(handler) is logging.StreamHandler for handler in handlers):
        logging.getLogger("rlrun").handlers = []  # the command's own would repeat each message
