"""From overrides to a sweep with checked jobs, and to the number of jobs that run at once."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rlrun.config.applicability import check_keys_apply
from rlrun.config.compose import Composer
from rlrun.config.hydra_hooks import HydraHooks
from rlrun.core.errors import InputError
from rlrun.storage.run_directory import Run
from rlrun.sweeps.gpus import JOBS_PER_GPU, can_use_gpu, list_visible_gpus
from rlrun.sweeps.grid import create_grid_jobs
from rlrun.sweeps.hydra_keys import (
    check_environment,
    check_swept_keys,
    collect_job_overrides,
    get_launcher_settings,
    get_max_batch_size,
    is_search,
)
from rlrun.sweeps.manifest import PlannedJob, Sweep
from rlrun.sweeps.requirements import check_jobs
from rlrun.sweeps.search import (
    create_boundary_jobs,
    create_search_spec,
    redact_search_spec,
    set_trials_per_batch,
)
from rlrun.sweeps.search_sources import SearchSources
from rlrun.sweeps.worker import WorkerPool
from rlrun.utils.resources import ResourceRequirements, get_core_count, get_memory_limit


class Plan(NamedTuple):
    sweep: Sweep
    jobs: list[PlannedJob]  # empty in a search
    search_sources: SearchSources | None
    hooks: HydraHooks


def plan_sweep(composer: Composer, overrides: Sequence[str], pool: WorkerPool) -> Plan:
    """Raise InputError if any job is invalid. Nothing is written."""
    job_overrides = collect_job_overrides(composer, overrides)
    check_swept_keys(composer, overrides, [x for x in job_overrides if x.is_sweep_override()])
    settings = composer.get_hydra_settings(overrides)
    settings.check_mode(is_sweep=True)

    spec, sources = None, None
    if is_search(settings):
        sweeper = composer.compose_hydra_config(overrides).hydra.sweeper
        spec = create_search_spec(composer, job_overrides, sweeper)
        sources = SearchSources.from_spec(spec, composer.loader.root)
        jobs, checked_jobs = [], create_boundary_jobs(composer, spec)
        redact_search_spec(spec, checked_jobs)
    else:
        jobs = checked_jobs = create_grid_jobs(composer, job_overrides)
    first_job = checked_jobs[0]
    for job in checked_jobs:
        check_environment(job)
        if job.config.cluster.address != first_job.config.cluster.address:
            raise InputError("cluster.address takes one value in a sweep.")
        if job.sweep_directory != first_job.sweep_directory:
            raise InputError(
                "hydra.sweep.dir differs between jobs, but a sweep resumes from one directory. "
                "Put the swept keys in hydra.sweep.subdir."
            )
    Run(first_job.sweep_directory).check_unused()
    check_keys_apply(job.inapplicable_keys for job in checked_jobs)
    launcher = get_launcher_settings(composer, overrides, first_job)
    sweep = Sweep(first_job.sweep_directory, launcher, first_job.config.cluster.address, spec)
    sweep.max_batch_size = get_max_batch_size(settings)
    check_launcher(sweep, settings.user_values)

    is_local = sweep.backend == "local"
    requirements = check_jobs(checked_jobs, pool, is_local)
    sweep.cores_per_job = requirements.core_count
    if is_local:
        uses_gpus = any(can_use_gpu(job.config) for job in checked_jobs)
        gpus = pool.get_worker().call_function(list_visible_gpus) if uses_gpus else []
        divide_machine(sweep, requirements, len(gpus), len(jobs) or None)
    if spec is not None:
        set_trials_per_batch(spec, sweep.launcher.get("n_jobs", 1) if is_local else None)
    return Plan(sweep, jobs, sources, first_job.hooks)


def check_launcher(sweep: Sweep, user_keys: Iterable[str]) -> None:
    """Refuse a `hydra.launcher` key that has no effect, and a cluster that cannot be reached."""
    for key in (x for x in user_keys if x.startswith("hydra.launcher.")):
        if sweep.backend == "ray":
            raise InputError(f"{key} has no effect with cluster.address, where Ray starts jobs.")
        if sweep.backend == "local" and key != "hydra.launcher.n_jobs":
            raise InputError(f"{key} has no effect: a local sweep takes hydra.launcher.n_jobs.")
    if sweep.cluster is not None:
        from rlrun.distributed.ray_transport import check_reachable

        check_reachable(sweep.cluster)


def divide_machine(
    sweep: Sweep, requirements: ResourceRequirements, gpu_count: int, job_count: int | None
) -> None:
    """Set the number of concurrent jobs, unless `n_jobs` is positive, and the cores of each."""
    slot_count = sweep.launcher.get("n_jobs", 1)
    if slot_count <= 0:
        slot_count = min(
            get_core_count() // requirements.core_count,
            get_memory_limit() // requirements.memory_bytes,
        )
        if gpu_count and requirements.uses_gpu:
            slot_count = min(slot_count, JOBS_PER_GPU * gpu_count)
    set_slot_count(sweep, max(min(slot_count, job_count or slot_count), 1))


def set_slot_count(sweep: Sweep, slot_count: int) -> None:
    sweep.cores_per_job = max(get_core_count() // slot_count, 1)
    if "n_jobs" in sweep.launcher:
        sweep.launcher["n_jobs"] = slot_count
