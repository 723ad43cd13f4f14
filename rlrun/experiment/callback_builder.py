"""A run's callbacks: rlrun's own, the config's, and those passed from Python."""

import copy
import functools
import inspect
import logging
from annotationlib import Format
from collections.abc import Callable, Sequence
from typing import Any

from rlrun.callbacks.checkpoint import CheckpointCallback
from rlrun.callbacks.evaluation import EvaluationCallback
from rlrun.callbacks.finished_results import FinishedResults
from rlrun.callbacks.metrics import EpisodeStatistics, MetricsReporter
from rlrun.callbacks.model_saver import ModelSaver
from rlrun.callbacks.stop_score import StopOnScore
from rlrun.callbacks.summary import SummaryWriter
from rlrun.core.errors import InputError, suggest_name
from rlrun.core.settings import Config
from rlrun.experiment.trackers import check_trackers
from rlrun.loggers.csv_logger import CsvLogger
from rlrun.loggers.tensorboard_logger import TensorBoardLogger
from rlrun.loggers.tracker_logger import TrackerLogger
from rlrun.storage.run_directory import Run
from rlrun.training.callback import Callback
from rlrun.training.callback_list import CallbackList
from rlrun.training.evaluator import Evaluator
from rlrun.utils.imports import import_object

HOOKS = {name: hook for name, hook in vars(Callback).items() if name.startswith("on_")}

log = logging.getLogger(__name__)


def build_callbacks(
    config: Config, run: Run, evaluator: Evaluator, instances: Sequence[Callback]
) -> CallbackList:
    model_saver = ModelSaver()
    evaluation = EvaluationCallback(evaluator, model_saver)
    user_callbacks = [*(_find_constructor(entry)() for entry in config.callbacks), *instances]
    for callback in user_callbacks:
        _check_hooks(callback)
    callbacks = [
        EpisodeStatistics(),
        CsvLogger(run.path),
        TensorBoardLogger(run.path / "tensorboard"),
        MetricsReporter(),
        model_saver,
        evaluation,
        FinishedResults(evaluation),
        StopOnScore(),
        *user_callbacks,
        CheckpointCallback(),
        SummaryWriter(),
        *([TrackerLogger(check_trackers(config), run)] if config.logger else []),
    ]
    return CallbackList(callbacks, optional=instances)


def check_callbacks(config: Config) -> None:
    """Refuse a wrong class or argument name, without running a constructor."""
    for entry in config.callbacks:
        _find_constructor(entry)


def _check_hooks(callback: Callback) -> None:
    """A hook with the wrong parameters would fail the run, perhaps only at its end."""
    class_name = type(callback).__name__
    for name, hook in HOOKS.items():
        parameters = list(inspect.signature(hook, annotation_format=Format.STRING).parameters)
        signature = inspect.signature(getattr(callback, name), annotation_format=Format.STRING)
        try:
            signature.bind(*parameters[1:])
        except TypeError:
            raise InputError(
                f"callbacks: {class_name}.{name} must take ({', '.join(parameters)})."
            ) from None
    for name in dir(type(callback)):
        is_hook_like = name.startswith("on_") or name == "_on_step"  # Stable-Baselines3's
        if is_hook_like and name not in HOOKS and callable(getattr(type(callback), name)):
            hint = suggest_name(name, list(HOOKS))
            log.warning("%s.%s is not a hook, so rlrun never calls it. %s", class_name, name, hint)


def _find_constructor(entry: dict[str, Any]) -> Callable[[], Callback]:
    kwargs = copy.deepcopy(entry)
    if not isinstance(name := kwargs.pop("_target_", None), str):
        raise InputError("callbacks: each entry needs a _target_ that names its class.")
    cls = import_object(name, "callbacks")
    if not (isinstance(cls, type) and issubclass(cls, Callback)):
        raise InputError(f"callbacks: {name} is not a subclass of rlrun.Callback.")
    try:
        inspect.signature(cls, annotation_format=Format.STRING).bind(**kwargs)
    except TypeError as error:
        raise InputError(f"callbacks: {name}: {error}") from error
    return functools.partial(cls, **kwargs)
