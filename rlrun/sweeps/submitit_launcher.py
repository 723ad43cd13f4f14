"""Executing jobs through submitit, with the keys of Hydra's submitit launchers.

Hydra's plugin raises at the first job that dies and discards the handles of the others, so the
jobs are submitted here.
"""

import signal
import threading
import time
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from rlrun.sweeps.job import JobRequest, execute_job, record_lost_job
from rlrun.sweeps.worker import POLL_SECONDS, describe_process_exit
from rlrun.utils.imports import require_extra
from rlrun.utils.process_tree import kill_process_tree
from rlrun.utils.signals import STOP_SIGNALS, block_stop_signals, handle_signals


class RequeueableJob:
    def __call__(self, request: JobRequest) -> None:
        """Slurm sends SIGUSR2 before it reclaims the node, and submitit then requeues the job.

        SIGTERM may arrive first. submitit ignores it, and the job continues from its checkpoint.
        """
        preempted = threading.Event()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        with handle_signals([signal.SIGUSR2], lambda *_: preempted.set()):
            while not (preempted.is_set() or request.stop_file.exists()):
                if execute_job(request, preempted.is_set):
                    return
        if preempted.is_set():
            signal.raise_signal(signal.SIGUSR2)

    def checkpoint(self, request: JobRequest) -> object:
        """submitit's hook: return the call to requeue."""
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self, request)


def launch_with_submitit(requests: Sequence[JobRequest], settings: dict[str, Any]) -> None:
    cluster = "local" if settings["_target_"].endswith("LocalLauncher") else "slurm"
    executor = _create_executor(cluster, settings)
    pending: list[tuple[Any, JobRequest]] = []
    try:
        # On Ctrl-C, submitit's local controller would kill its job during the checkpoint.
        with block_stop_signals():
            pending += zip(executor.map_array(RequeueableJob(), requests), requests, strict=True)
        while pending:
            time.sleep(POLL_SECONDS)
            is_stopping = requests[0].stop_file.exists()
            for job, request in list(pending):
                if job.done():
                    _record_outcome(job, request)
                elif is_stopping and job.state == "PENDING":
                    job.cancel(check=False)
                else:
                    continue
                pending.remove((job, request))
    finally:
        for job, _ in pending:
            if cluster == "local":
                kill_process_tree(int(job.job_id))
            else:
                job.cancel(check=False)


def _create_executor(cluster: str, settings: dict[str, Any]) -> Any:
    submitit = require_extra("submitit", "slurm", f"hydra/launcher=submitit_{cluster}")
    plugin = require_extra("hydra_plugins.hydra_submitit_launcher.config", "slurm", "submitit")
    common_keys = {field.name for field in fields(plugin.BaseQueueConf)}
    parameters = {
        key if key in common_keys else f"{cluster}_{key}": value
        for key, value in settings.items()
        if key != "_target_"
    }
    directory = parameters.pop("submitit_folder")
    requeue_key = f"{cluster}_max_num_timeout"
    options = {requeue_key: parameters.pop(requeue_key)} if requeue_key in parameters else {}
    executor = submitit.AutoExecutor(directory, cluster, **options)
    executor.update_parameters(**parameters)
    return executor


def _record_outcome(job: Any, request: JobRequest) -> None:
    if not job.paths.result_pickle.exists():
        details = f"Its state is {job.state}, and its log is {job.paths.stderr}."
        record_lost_job(request, f"{describe_process_exit()} {details}")
    elif (error := job.exception()) is not None:
        record_lost_job(request, str(error))
