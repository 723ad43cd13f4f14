"""Starting, repeating and resuming a run. Every refusal comes before the directory is touched."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rlrun.config.compose import Composer, Job
from rlrun.config.hydra_hooks import HydraHooks
from rlrun.config.serialization import has_literal_secrets, read_config, to_yaml
from rlrun.core.errors import InputError
from rlrun.core.timer import Timer
from rlrun.experiment.budget_history import check_history, fit_history_to_repeat
from rlrun.experiment.resume_plan import apply_device_overrides, plan_resume
from rlrun.storage.run_directory import Run, find_run
from rlrun.training.callback import Callback

if TYPE_CHECKING:
    from rlrun.training.trainer import Trainer

log = logging.getLogger(__name__)


def start_run(job: Job, callbacks: Sequence[Callback] = ()) -> Run:
    timer, run = Timer(), Run(job.directory)
    run.check_unused()
    check_history(job.config.train)
    with job.hooks.open_job(run.path) as execute_job:
        from rlrun.envs.python_factory import warn_of_changed_factory
        from rlrun.experiment.trainer_builder import open_trainer

        warn_of_changed_factory(job.config.env.id)
        with open_trainer(job.config, run, callbacks, timer=timer) as trainer, run.acquire_lock():
            run.check_unused()  # again, now that no other process can write there
            run.write_summary({"status": "running", "steps": 0})  # marks the directory as a run's
            job.hooks.write_file(run.path)
            execute_job(lambda: _write_config_and_train(trainer))
    return run


def create_job_from_run(path: Path, overrides: Sequence[str]) -> Job:
    """A new job from a saved config, whatever the defaults have become."""
    directories = [x for x in overrides if x.startswith("hydra.run.dir=")]
    stored = read_config(path)
    config = apply_device_overrides(stored, stored, [x for x in overrides if x not in directories])
    config = fit_history_to_repeat(stored, config)
    if config.env != stored.env:
        from rlrun.experiment.evaluation_limit import reset_evaluation_limit

        config = reset_evaluation_limit(stored, config)
    return Job(config, Composer().resolve_run_directory(config, directories))


def resume_run(
    path: Path,
    overrides: Sequence[str],
    callbacks: Sequence[Callback] = (),
    should_stop: Callable[[], bool] | None = None,
    skip_damaged_replay: bool = False,
) -> Run:
    timer, run = Timer(), find_run(path)
    with run.acquire_lock(), HydraHooks.read_file(run.path).open_job(run.path) as execute_job:
        plan = plan_resume(run, overrides)
        if not plan.has_work:
            hint = "Raise train.steps to extend it."
            if reason := run.summary.get("finish_reason"):
                hint = f"It ended early ({reason}). Give train.steps to continue it."
            if plan.changes_config:
                raise InputError(f"{run.path} has finished. {hint}")
            log.warning("This run has finished already. %s", hint)
            return run
        from rlrun.envs.python_factory import warn_of_changed_factory
        from rlrun.experiment.restore import restore_trainer
        from rlrun.experiment.trainer_builder import open_trainer

        warn_of_changed_factory(plan.new.env.id)
        with open_trainer(plan.new, run, callbacks, should_stop, timer) as trainer:
            restore_trainer(trainer, plan, skip_damaged_replay)
            execute_job(lambda: _write_config_and_train(trainer))
    return run


def _write_config_and_train(trainer: Trainer) -> float | None:
    config = trainer.config
    first_update_step = trainer.agent.settings.compute_first_update_step(config.env.num_envs)
    if config.train.steps and config.train.steps + config.env.num_envs <= first_update_step:
        log.warning(
            "This run will make no update: the first one needs %s steps, and train.steps=%s.",
            f"{first_update_step:,}",
            config.train.steps,
        )
    trainer.run.write_config(to_yaml(config), has_literal_secrets(config))
    trainer.run.error_file.unlink(missing_ok=True)
    trainer.train()
    return trainer.run.final_score
