"""Dispatching a sweep's jobs to its launcher."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from hydra import version
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import setup_globals
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf, open_dict, read_write

from rlrun.config.compose import Composer
from rlrun.config.hydra_internals import Callbacks
from rlrun.storage.run_directory import Run
from rlrun.sweeps.job import JobRequest, create_job_request, execute_job_in_worker
from rlrun.sweeps.local_launcher import launch_locally
from rlrun.sweeps.manifest import Sweep
from rlrun.sweeps.stop_file import StopFile
from rlrun.sweeps.submitit_launcher import launch_with_submitit
from rlrun.sweeps.worker import WorkerPool

# Jobs have their own directories and logs, so Hydra writes none.
HYDRA_OUTPUT_OVERRIDES = [
    "hydra.output_subdir=null",
    "hydra.sweep.subdir=.",
    "hydra.job.name=rlrun",
    "hydra.job.chdir=false",
    "hydra/job_logging=none",
    "hydra/hydra_logging=none",
]


def launch_jobs(sweep: Sweep, runs: Sequence[Run], pool: WorkerPool) -> None:
    """Return when every job has finished, failed or stopped."""
    if not runs or StopFile(sweep.path).exists():
        return
    backend = sweep.backend
    core_count = None if backend == "submitit" else sweep.cores_per_job
    requests = [create_job_request(x.path.absolute(), sweep.overrides, core_count) for x in runs]
    if backend == "local":
        launch_locally(requests, pool, sweep.launcher.get("n_jobs", 1))
        return
    pool.close()
    if sweep.cluster is not None:
        from rlrun.sweeps.ray_launcher import launch_on_ray

        launch_on_ray(requests, sweep.cluster)
    elif backend == "submitit":
        settings: Any = OmegaConf.to_container(
            _compose_hydra_config(Composer(), sweep).hydra.launcher, resolve=True
        )
        launch_with_submitit(requests, settings)
    else:
        _launch_with_plugin(requests, sweep)


def _compose_hydra_config(composer: Composer, sweep: Sweep) -> DictConfig:
    version.setbase("1.3")
    setup_globals()
    config = composer.loader.hydra.config_loader.load_configuration(
        None, HYDRA_OUTPUT_OVERRIDES, RunMode.MULTIRUN
    )
    with read_write(config.hydra), open_dict(config.hydra):
        config.hydra.sweep.dir = str(sweep.path.absolute()).replace("${", r"\${")
        del config.hydra.launcher
        config.hydra.launcher = OmegaConf.create(sweep.launcher)
    return config


def _launch_with_plugin(requests: Sequence[JobRequest], sweep: Sweep) -> None:
    """Use any other Hydra launcher plugin."""
    composer = Composer()
    config = _compose_hydra_config(composer, sweep)
    context = HydraContext(composer.loader.hydra.config_loader, Callbacks(config))
    task = partial(_execute_plugin_job, requests)
    launcher = Plugins.instance().instantiate_launcher(context, task, config)
    for result in launcher.launch([[]] * len(requests), initial_job_idx=0):
        _ = result.return_value  # raises any error that the job could not record


def _execute_plugin_job(requests: Sequence[JobRequest], _config: DictConfig) -> None:
    execute_job_in_worker(requests[int(HydraConfig.get().job.num)])
