"""Loading a stored model: as a policy, to evaluate it, or to build its env."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rlrun.algos.policy import Policy
from rlrun.config.model_config import create_evaluation_config, load_model_config
from rlrun.config.overrides import parse_overrides
from rlrun.config.serialization import check_only_changes, read_config
from rlrun.core.errors import InputError
from rlrun.core.settings import Config, flatten_dict
from rlrun.envs.python_factory import warn_of_changed_factory
from rlrun.envs.single_env import make_single_env
from rlrun.envs.wrapper_chain import Env
from rlrun.experiment.builders import build_model, load_weights
from rlrun.experiment.evaluation_limit import reset_evaluation_limit
from rlrun.rendering.frame_sink import FrameBroadcaster, FrameSink
from rlrun.rendering.video import Video
from rlrun.rendering.window import Window
from rlrun.storage.evaluations import SavedEvaluation, check_evaluation_name, save_evaluation
from rlrun.storage.models import load_model
from rlrun.storage.run_directory import Run, find_model
from rlrun.training.evaluator import Evaluation, Evaluator
from rlrun.utils.process import seed_global_generators
from rlrun.utils.seeding import Stream, derive_seed


def load_policy(path: Path, model: str, trust: bool) -> tuple[Policy, Config]:
    file = find_model(path, model)
    saved = load_model(file)
    config = load_model_config(saved.config, file, trust)
    with seed_global_generators(0):
        network = build_model(config, saved.spaces)
    load_weights(network, saved, file)
    return Policy(network), config


def prepare_evaluation(
    path: Path, model: str, overrides: Sequence[str], trust: bool
) -> tuple[Policy, Config]:
    """The policy, and the config to evaluate it under. No evaluation env is built."""
    policy, stored = load_policy(path, model, trust)
    # The run's own evaluation episodes selected its best model, so they would overestimate it.
    seed = derive_seed(stored.seed, Stream.STANDALONE_EVALUATION)
    config = create_evaluation_config(stored, [f"seed={seed}", *overrides], trust)
    return policy, reset_evaluation_limit(stored, config)


def evaluate_model(
    path: Path,
    model: str,
    overrides: Sequence[str],
    trust: bool,
    video: Path | None = None,
    watch: bool = False,
    save_name: str | None = None,
) -> Evaluation:
    file = find_model(path, model)
    if save_name is not None:
        check_evaluation_name(save_name)
        run = _find_model_run(file)
        run_steps = run.summary["steps"]
    sinks: list[FrameSink] = [Video(video)] if video else []
    defaults = ["eval.episodes=1"] if (video or watch) and save_name is None else []
    policy, config = prepare_evaluation(file, model, [*defaults, *overrides], trust)
    warn_of_changed_factory(config.env.id)
    if watch:
        sinks.append(Window(f"rlrun: {config.algo.name} on {config.env.name}", paced=True))
    with (
        contextlib.closing(FrameBroadcaster(sinks)) as broadcaster,
        contextlib.closing(
            Evaluator(policy, config, broadcaster=broadcaster if sinks else None)
        ) as evaluator,
    ):
        evaluation = evaluator.evaluate_policy()
    if save_name is not None:
        values = config.to_dict()
        changes = _select_overridden_values(values, overrides)
        saved = SavedEvaluation(file.stem, run_steps, changes, evaluation.to_dict(), values)
        save_evaluation(run, save_name, saved)
    return evaluation


def make_model_env(
    path: Path, overrides: Sequence[str], trust: bool, render_mode: str | None
) -> Env:
    """A run's directory needs no model file."""
    if path.is_dir():
        stored = read_config(path)
    else:
        stored = load_model_config(load_model(find_model(path)).config, path, trust)
    config = create_evaluation_config(stored, overrides, trust)
    check_only_changes(stored, config, ("env.",), "make_env")
    warn_of_changed_factory(config.env.id)
    return make_single_env(config.env, render_mode)


def _find_model_run(file: Path) -> Run:
    run = Run(file.resolve().parent.parent)
    if run.get_model_path(file.stem) != file.resolve() or not run.summary:
        raise InputError(f"An evaluation is saved in its run's directory, and {file} is in none.")
    return run


def _select_overridden_values(values: dict[str, Any], overrides: Sequence[str]) -> dict[str, Any]:
    keys = tuple(f"{override.key_or_group}." for override in parse_overrides(overrides))
    sections = {name: values[name] for name in ("env", "eval")}
    return {key: x for key, x in flatten_dict(sections).items() if f"{key}.".startswith(keys)}
