"""Executing jobs on this machine, `hydra.launcher.n_jobs` at a time."""

from collections import deque
from collections.abc import Sequence
from multiprocessing.connection import wait

from rlrun.core.errors import RlrunError
from rlrun.sweeps.gpus import can_use_gpu, has_gpu_index, list_visible_gpus
from rlrun.sweeps.job import JobRequest, execute_job, record_lost_job
from rlrun.sweeps.worker import POLL_SECONDS, Worker, WorkerPool


def launch_locally(requests: Sequence[JobRequest], pool: WorkerPool, slot_count: int) -> None:
    queue = deque(requests)
    running: dict[int, tuple[Worker, JobRequest]] = {}
    gpus = pool.get_worker().call_function(list_visible_gpus)
    while queue or running:
        if requests[0].stop_file.exists():
            queue.clear()
        for slot in range(slot_count):
            if queue and slot not in running:
                request = queue.popleft()
                gpu = _select_gpu(request, gpus, slot)
                worker = pool.get_worker(slot, request.core_count or 1, gpu)
                worker.submit_call(execute_job, request)
                running[slot] = (worker, request)
        wait([worker.connection for worker, _ in running.values()], POLL_SECONDS)
        for slot, (worker, request) in list(running.items()):
            if worker.has_result():
                del running[slot]
                try:
                    worker.receive_result()
                except RlrunError as error:
                    record_lost_job(request, str(error))


def _select_gpu(request: JobRequest, gpus: Sequence[str], slot: int) -> str | None:
    """Slots are distributed evenly over the GPUs. A job that names `cuda:N` sees all of them."""
    if not gpus:
        return None
    config = request.read_config()
    return gpus[slot % len(gpus)] if can_use_gpu(config) and not has_gpu_index(config) else None
