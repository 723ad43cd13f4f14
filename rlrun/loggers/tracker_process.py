"""The handle on an upload process. A tracker's library is imported and called only there."""

import contextlib
import logging
import os
import shlex
import signal
import subprocess
import sys
import time

import psutil

from rlrun.loggers.tracker_files import TrackingFiles
from rlrun.loggers.tracker_settings import TrackerSettings
from rlrun.utils.process_tree import kill_process_tree

UPLOAD_COMMAND = "from rlrun.loggers.tracker_upload import upload_run; upload_run()"
# The user's own values of these take precedence.
DEFAULT_ENVIRONMENT = {"WANDB_ERROR_REPORTING": "false", "MLFLOW_DISABLE_TELEMETRY": "true"}
POLL_SECONDS = 0.02
RECOVERY_SECONDS = 2  # for one more attempt, if the tracker's last request failed
STARVATION_SECONDS = 1
CPU_TIMEOUT_FACTOR = 4

log = logging.getLogger(__name__)


class UploadProcess:
    def __init__(self, name: str, settings: TrackerSettings, files: TrackingFiles) -> None:
        self.name, self.settings, self._files = name, settings, files
        self._has_warned = self._has_low_priority = False
        files.get_error_file(name).unlink(missing_ok=True)
        self._start_process()

    def lower_priority(self) -> None:
        """Let it use only the CPU time that training leaves."""
        os.sched_setscheduler(self._process.pid, os.SCHED_IDLE, os.sched_param(0))
        self._has_low_priority = True

    def warn_about_error(self) -> None:
        if not self._has_warned and (error := self._files.read_error(self.name)):
            log.warning("%s is failing, and training continues. %s", self.name, error)
            self._has_warned = True

    def finish_upload(self, timeout: float, can_extend: bool = True) -> bool:
        """Return whether everything was delivered.

        If `can_extend`, `timeout` excludes the time in which the process needs a core, since a busy
        machine is not a hung tracker.
        """
        self._send_line("")
        try:
            self._poll_until_exit(timeout, timeout * (CPU_TIMEOUT_FACTOR if can_extend else 1))
        finally:
            self._kill_process()
        if (status := self._process.returncode) != 0:
            cause = f"Its process exited with status {status}."
            if status == -signal.SIGKILL:
                cause = f"It did not answer within {timeout:g} s."
            log.warning(
                "%s has not received all of this run. %s\nSend the rest with: rlrun sync %s",
                self.name,
                self._files.read_error(self.name) or cause,
                shlex.quote(str(self._files.run.path)),
            )
        return status == 0

    def _poll_until_exit(self, timeout: float, total_timeout: float) -> None:
        last_time = start_time = time.monotonic()
        idle_seconds = runnable_seconds = 0.0
        first_cpu_seconds = self._get_cpu_seconds()
        while self._process.poll() is None and last_time < start_time + total_timeout:
            is_failing = self._files.get_error_file(self.name).exists()
            if idle_seconds >= (min(timeout, RECOVERY_SECONDS) if is_failing else timeout):
                return
            is_runnable = self._process.status() == psutil.STATUS_RUNNING
            time.sleep(POLL_SECONDS)
            seconds, last_time = (now := time.monotonic()) - last_time, now
            idle_seconds += seconds * (not is_runnable)
            runnable_seconds += seconds * is_runnable
            starved_seconds = runnable_seconds - 2 * (self._get_cpu_seconds() - first_cpu_seconds)
            if self._has_low_priority and starved_seconds > STARVATION_SECONDS:
                self._restore_priority()

    def _restore_priority(self) -> None:
        """Only root can raise a process's priority, so a new one continues the upload."""
        self._kill_process()
        self._start_process()
        self._send_line("")
        self._has_low_priority = False

    def _start_process(self) -> None:
        variables = {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"}
        path = str(self._files.run.path.resolve())
        self._process = psutil.Popen(
            [sys.executable, "-P", "-c", UPLOAD_COMMAND, self.name, path],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # a library's messages may quote a credential
            stderr=subprocess.DEVNULL,
            env=DEFAULT_ENVIRONMENT | dict(os.environ) | variables,
            process_group=0,  # Ctrl-C must not reach it
            bufsize=0,
        )
        self._send_line(self.settings.model_dump_json())

    def _kill_process(self) -> None:
        if self._process.poll() is None:
            kill_process_tree(self._process.pid)
        self._process.communicate()

    def _get_cpu_seconds(self) -> float:
        times = self._process.cpu_times()
        return times.user + times.system

    def _send_line(self, line: str) -> None:
        with contextlib.suppress(BrokenPipeError):  # `finish_upload` reports the exit
            self._process.stdin.write(f"{line}\n".encode())
