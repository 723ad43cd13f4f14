"""rlrun from Python. Modules are imported on use, so that bad input is refused quickly."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rlrun.config.compose import Composer
from rlrun.training.callback import Callback
from rlrun.utils.arguments import ArgumentType, check_arguments, is_path

if TYPE_CHECKING:
    from rlrun.algos.policy import Policy
    from rlrun.envs.wrapper_chain import Env
    from rlrun.experiment.env_argument import EnvFactory
    from rlrun.reporting.report import Report
    from rlrun.storage.run_directory import Run
    from rlrun.sweeps.manifest import Sweep
    from rlrun.sweeps.runner import SweepDisplay
    from rlrun.training.evaluator import Evaluation

PathLike = str | os.PathLike[str]

_ARGUMENT_TYPES = {
    **dict.fromkeys(
        (
            "run",
            "run_or_config",
            "run_or_model",
            "directory",
            "directories",
            "config_dir",
            "out",
            "video",
        ),
        ArgumentType("a path", is_path),
    ),
    **dict.fromkeys(
        ("config_name", "model", "save", "evaluation", "render_mode"),
        ArgumentType("a string", lambda x: isinstance(x, str)),
    ),
    **dict.fromkeys(
        ("trust", "watch", "progress_bar", "skip_damaged_replay"),
        ArgumentType("True or False", lambda x: isinstance(x, bool)),
    ),
    "overrides": ArgumentType(
        'one string for each override, as in "algo=ppo", "seed=1"', lambda x: isinstance(x, str)
    ),
    "config": ArgumentType("a mapping or a path", lambda x: isinstance(x, Mapping) or is_path(x)),
    "env": ArgumentType('a factory, such as lambda: gym.make("CartPole-v1")', callable),
    "display": ArgumentType("a function that returns a context manager", callable),
    "callbacks": ArgumentType(
        "a list of instances of rlrun.Callback",
        lambda x: isinstance(x, list | tuple) and all(isinstance(item, Callback) for item in x),
    ),
}


def _check_arguments[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    return check_arguments(_ARGUMENT_TYPES, function)


@_check_arguments
def train(
    *overrides: str,
    config: Mapping[str, Any] | PathLike | None = None,
    env: EnvFactory | None = None,
    callbacks: Sequence[Callback] = (),
    progress_bar: bool | None = None,
    config_dir: PathLike | None = None,
    config_name: str = "config",
) -> Run:
    """Train with the command line's overrides, which win over `config`, and return the run.

    `env` builds one Gymnasium env. `progress_bar` is by default on in a terminal or a notebook.
    """
    composer = Composer(_to_optional_path(config_dir), config_name, config)
    job = composer.compose_job(_add_env(overrides, env))
    from rlrun.experiment import launch

    with _add_progress_bar(callbacks, progress_bar) as callbacks:
        return launch.start_run(job, callbacks)


@_check_arguments
def resume(
    run: PathLike,
    *overrides: str,
    env: EnvFactory | None = None,
    callbacks: Sequence[Callback] = (),
    progress_bar: bool | None = None,
    skip_damaged_replay: bool = False,
) -> Run:
    """Continue a run in its own directory. `env` is the factory that it was started with."""
    from rlrun.experiment import env_argument, launch
    from rlrun.storage.run_directory import find_run

    if env is not None:
        env_argument.restore_factory(find_run(Path(run)).path, env)
    with _add_progress_bar(callbacks, progress_bar) as callbacks:
        return launch.resume_run(
            Path(run), overrides, callbacks, skip_damaged_replay=skip_damaged_replay
        )


@_check_arguments
def repeat(
    run_or_config: PathLike,
    *overrides: str,
    env: EnvFactory | None = None,
    callbacks: Sequence[Callback] = (),
    progress_bar: bool | None = None,
) -> Run:
    """Train a new run from a saved config."""
    from rlrun.experiment import launch

    job = launch.create_job_from_run(Path(run_or_config), _add_env(overrides, env))
    with _add_progress_bar(callbacks, progress_bar) as callbacks:
        return launch.start_run(job, callbacks)


@_check_arguments
def sweep(
    *overrides: str,
    config: Mapping[str, Any] | PathLike | None = None,
    env: EnvFactory | None = None,
    progress_bar: bool | None = None,
    config_dir: PathLike | None = None,
    config_name: str = "config",
    display: SweepDisplay | None = None,
) -> Sweep:
    """Run `rlrun -m`'s jobs. Those that fail do not raise: they are in the result's `failures`."""
    from rlrun.sweeps import runner

    composer = Composer(_to_optional_path(config_dir), config_name, config)
    display = display or _create_sweep_display(progress_bar)
    return runner.start_sweep(composer, _add_env(overrides, env), display)


@_check_arguments
def resume_sweep(
    directory: PathLike,
    *overrides: str,
    env: EnvFactory | None = None,
    progress_bar: bool | None = None,
    display: SweepDisplay | None = None,
) -> Sweep:
    """Continue a sweep in its own directory. `env` is the factory that it was started with."""
    from rlrun.experiment.env_argument import restore_factory
    from rlrun.sweeps import manifest, runner

    for run in manifest.Sweep.load(Path(directory)).valid_runs[:1]:  # jobs share one factory
        restore_factory(run.path, env)
    display = display or _create_sweep_display(progress_bar)
    return runner.resume_sweep(Path(directory), overrides, display)


@_check_arguments
def load(run_or_model: PathLike, model: str = "best", trust: bool = False) -> Policy:
    """The policy in a model file, or in one of a run's models. No env is built."""
    from rlrun.experiment.trained_models import load_policy

    return load_policy(Path(run_or_model), model, trust)[0]


@_check_arguments
def make_env(
    run_or_model: PathLike,
    *overrides: str,
    env: EnvFactory | None = None,
    render_mode: str | None = None,
    trust: bool = False,
) -> Env:
    """One Gymnasium env with the run's preprocessing. Overrides may set `env.*`."""
    from rlrun.experiment.trained_models import make_model_env

    return make_model_env(Path(run_or_model), _add_env(overrides, env), trust, render_mode)


@_check_arguments
def evaluate(
    run_or_model: PathLike,
    *overrides: str,
    model: str = "best",
    env: EnvFactory | None = None,
    save: str | None = None,
    trust: bool = False,
    video: PathLike | None = None,
    watch: bool = False,
) -> Evaluation:
    """Score a model by its run's own protocol. Overrides may set `seed`, `env.*` and `eval.*`.

    With `save`, the result is stored in the run under that name, for `report`.
    """
    from rlrun.experiment.trained_models import evaluate_model

    path, lines = Path(run_or_model), _add_env(overrides, env)
    return evaluate_model(path, model, lines, trust, _to_optional_path(video), watch, save)


@_check_arguments
def evaluate_sweep(
    directory: PathLike,
    *overrides: str,
    model: str = "best",
    env: EnvFactory | None = None,
    save: str | None = None,
    trust: bool = False,
) -> dict[Run, Evaluation]:
    """`evaluate` for each job that has finished and was not pruned."""
    from rlrun.sweeps import evaluation

    return evaluation.evaluate_sweep(Path(directory), model, _add_env(overrides, env), trust, save)


@_check_arguments
def export(run_or_model: PathLike, out: PathLike, model: str = "best", trust: bool = False) -> None:
    """Write the policy as an `.onnx` or `.pt2` file."""
    from rlrun.experiment.export import export_policy

    export_policy(Path(run_or_model), model, trust, Path(out))


@_check_arguments
def report(
    *directories: PathLike, out: PathLike | None = None, evaluation: str | None = None
) -> Report:
    """Compare the runs in these directories, and write the page, figures and tables.

    With `evaluation`, runs count with the evaluation that was saved under that name.
    """
    from rlrun.reporting.report import create_report

    return create_report(list(map(Path, directories)), _to_optional_path(out), evaluation)


def _add_env(overrides: Sequence[str], env: EnvFactory | None) -> Sequence[str]:
    if env is None:
        return overrides
    from rlrun.experiment.env_argument import add_factory_override

    return add_factory_override(overrides, env)


@contextlib.contextmanager
def _add_progress_bar(
    callbacks: Sequence[Callback], is_requested: bool | None
) -> Iterator[Sequence[Callback]]:
    from rlrun.callbacks.progress_bar import ProgressBar, should_show_progress

    with contextlib.closing(ProgressBar()) as progress_bar:
        yield [*callbacks, progress_bar] if should_show_progress(is_requested) else callbacks


def _create_sweep_display(is_requested: bool | None) -> SweepDisplay:
    from rlrun.callbacks.progress_bar import should_show_progress
    from rlrun.sweeps.progress_bar import SweepProgressBar

    is_shown = should_show_progress(is_requested)
    return SweepProgressBar().display_sweep if is_shown else contextlib.nullcontext


def _to_optional_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)
