"""Executing each job as a task on a Ray cluster."""

from collections.abc import Sequence
from dataclasses import replace

from rlrun.config.trust import find_user_code
from rlrun.core.settings import Config
from rlrun.distributed.ray_transport import connect_to_cluster
from rlrun.sweeps.gpus import JOBS_PER_GPU, can_use_gpu, get_devices
from rlrun.sweeps.job import JobRequest, execute_job_in_worker, record_lost_job
from rlrun.sweeps.worker import POLL_SECONDS, describe_process_exit


def launch_on_ray(requests: Sequence[JobRequest], address: str) -> None:
    configs = [request.read_config() for request in requests]
    with connect_to_cluster(address, any(map(find_user_code, configs))) as ray:
        has_gpus = ray.cluster_resources().get("GPU", 0) > 0
        # Ray retries a task whose node is lost, and the job then resumes from its checkpoint.
        remote_function = ray.remote(_execute_task)
        pending = {}
        try:
            for request, config in zip(requests, configs, strict=True):
                gpu_share = _get_gpu_share(config, has_gpus)
                task = remote_function.options(num_cpus=request.core_count, num_gpus=gpu_share)
                pending[task.remote(_drop_gpu_index(request, config))] = request
            while pending:
                for reference in ray.wait(list(pending), timeout=POLL_SECONDS)[0]:
                    request = pending.pop(reference)
                    try:
                        ray.get(reference)
                    except ray.exceptions.RayError as error:
                        cause = getattr(error, "cause", None) or describe_process_exit()
                        record_lost_job(request, str(cause))
        finally:
            for reference in pending:
                ray.cancel(reference, force=True)


def _get_gpu_share(config: Config, cluster_has_gpus: bool) -> float:
    if any(device.startswith("cuda") for device in get_devices(config).values()):
        return 1
    return 1 / JOBS_PER_GPU if cluster_has_gpus and can_use_gpu(config) else 0


def _drop_gpu_index(request: JobRequest, config: Config) -> JobRequest:
    """A task sees only its reserved GPU, so `cuda:N` becomes `cuda`."""
    if not config.device.startswith("cuda:"):
        return request
    return replace(request, overrides=[*request.overrides, "device=cuda"])


def _execute_task(request: JobRequest) -> None:
    import ray

    if not request.run.path.is_dir():
        raise FileNotFoundError(
            f"A node cannot read {request.sweep_directory}. Put hydra.sweep.dir on a shared disk."
        )
    # Ray reuses its processes, where CUDA may be initialized for an earlier task's GPU.
    execute_job_in_worker(request, gpus=",".join(map(str, ray.get_gpu_ids())))
