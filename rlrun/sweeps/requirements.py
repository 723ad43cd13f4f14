"""Checking every job before the first one starts, and estimating its cores and memory."""

import json
from collections.abc import Sequence
from functools import partial

from rlrun.config.trust import find_model_code
from rlrun.core.errors import InputError
from rlrun.core.settings import Config, flatten_dict
from rlrun.sweeps.definitions import export_definitions, import_definitions
from rlrun.sweeps.manifest import PlannedJob
from rlrun.sweeps.worker import WorkerDiedError, WorkerPool
from rlrun.utils.resources import PROCESS_BYTES, ResourceRequirements

HYPERPARAMETER_SECTIONS = ("algo.", "schedule.", "buffer.")


def check_jobs(
    jobs: Sequence[PlannedJob], pool: WorkerPool, is_local: bool
) -> ResourceRequirements:
    """Raise what a job would raise before training, and return the largest requirements.

    The check runs in a worker, since an env can crash while it is built.
    """
    requirements, built_structures = [ResourceRequirements(1, PROCESS_BYTES, False)], set()
    for job in jobs:
        worker, structure = pool.get_worker(), _describe_structure(job.config)
        call_function = partial(
            worker.call_function, job.hooks.call_function, job.sweep_directory / job.name
        )
        try:
            worker.call_function(import_definitions, export_definitions(job.config))
            if structure in built_structures:
                call_function(_validate_algorithm, job.config)
            else:
                built_structures.add(structure)
                requirements.append(call_function(estimate_requirements, job.config, is_local))
        except WorkerDiedError:
            continue  # the job will crash again when it runs, and is then reported as failed
        except InputError as error:
            values = " ".join(f"{key}={value}" for key, value in job.values.items())
            raise InputError(f"{error} (In the job with {values or 'these settings'}.)") from None
    return ResourceRequirements(*map(max, zip(*requirements, strict=True)))


def estimate_requirements(config: Config, is_local: bool) -> ResourceRequirements:
    """Build the job's env and agent. Only a worker imports torch."""
    from rlrun.experiment.trainer_builder import estimate_resources

    return estimate_resources(config, is_local)


def _validate_algorithm(config: Config) -> None:
    from rlrun.experiment.builders import find_algorithm

    find_algorithm(config)


def _describe_structure(config: Config) -> str:
    """Equal for configs that differ only in values that cannot change what is built.

    These are the seed, and a shipped algorithm's nonzero real hyperparameters such as `algo.lr`.
    """
    settings = flatten_dict(config.to_stored_dict()) | {"seed": None}
    if not find_model_code(config):
        for key, value in settings.items():
            if isinstance(value, float) and key.startswith(HYPERPARAMETER_SECTIONS):
                settings[key] = bool(value)
    return json.dumps(settings, default=repr)
