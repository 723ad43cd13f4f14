"""The jobs of a grid: one for each combination of the swept values."""

import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Override

from rlrun.config.compose import Composer, SweepContext
from rlrun.core.errors import InputError
from rlrun.core.settings import Config
from rlrun.sweeps.job_names import MAX_COMPONENT_BYTES, JobNames, format_job_name, is_valid_job_name
from rlrun.sweeps.manifest import PlannedJob, redact_value

MAX_JOB_COUNT = 10_000


def create_grid_jobs(composer: Composer, overrides: Sequence[Override]) -> list[PlannedJob]:
    axes = [_expand_override(override) for override in overrides]
    if not 0 < (job_count := math.prod(map(len, axes))) <= MAX_JOB_COUNT:
        raise InputError(f"That is {job_count:,} jobs. A sweep takes 1 to {MAX_JOB_COUNT:,}.")
    jobs, names = [], JobNames()
    for index, lines in enumerate(itertools.product(*axes)):
        values = {
            get_swept_key(override): line.partition("=")[2]
            for override, line in zip(overrides, lines, strict=True)
            if override.is_sweep_override()
        }
        jobs.append(job := plan_job(composer, lines, values, index))
        if not names.claim_name(job.name):
            raise InputError(
                f"hydra.sweep.subdir gives job {index} the directory {job.name}, which overlaps "
                "another job's. Include each swept key in it, or ${hydra.job.num}."
            )
    return jobs


def plan_job(
    composer: Composer,
    lines: Sequence[str],
    values: dict[str, Any],
    index: int = 0,
    sweep_directory: Path | None = None,
    launch_directory: Path | None = None,
) -> PlannedJob:
    """Compose the job with this `index`. `values` are those of the swept keys among `lines`."""

    def redact_values(config: Config) -> dict[str, Any]:
        return {key: redact_value(key, value, config) for key, value in values.items()}

    context = SweepContext(
        index, lambda x: format_job_name(index, redact_values(x)), sweep_directory, launch_directory
    )
    job = composer.compose_job(lines, allow_inapplicable=True, sweep=context)
    assert job.sweep_directory is not None
    is_inside = job.directory.is_relative_to(job.sweep_directory)
    name = str(job.directory.relative_to(job.sweep_directory) if is_inside else job.directory)
    if not is_valid_job_name(name):
        raise InputError(
            f"hydra.sweep.subdir={name} must be a directory within the sweep's. No part of it may "
            f"start with a dot or exceed {MAX_COMPONENT_BYTES} bytes."
        )
    return PlannedJob(
        redact_values(job.config),
        job.config,
        job.inapplicable_keys,
        name=name,
        choices=job.choices,
        hooks=job.hooks,
        sweep_directory=job.sweep_directory,
    )


def get_swept_key(override: Override) -> str:
    return override.get_key_element().lstrip("+")


def list_choices(override: Override) -> list[str]:
    """The values of a choice or a range, in the syntax of an override."""
    key = get_swept_key(override)
    try:
        choices = list(itertools.islice(override.sweep_string_iterator(), MAX_JOB_COUNT + 1))
    except Exception as error:  # Hydra raises several types, AssertionError among them
        raise InputError(f"Cannot sweep over the values of {key}: {error}") from error
    if len(choices) > MAX_JOB_COUNT:
        raise InputError(f"{key} has more than {MAX_JOB_COUNT:,} values, the limit of a sweep.")
    return choices


def _expand_override(override: Override) -> list[str]:
    if override.is_interval_sweep():
        raise InputError(f"{override.input_line} needs a search. Add hydra/sweeper=optuna.")
    if not override.is_sweep_override():
        return [str(override.input_line)]
    key = str(override.input_line).partition("=")[0]
    return [f"{key}={choice}" for choice in list_choices(override)]
