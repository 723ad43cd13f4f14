"""The cores and memory that this process may use, within the limits of cgroups v1 and v2."""

import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

PROCESS_BYTES = 2**29  # approximate memory of Python, torch and a few envs
CGROUP_ROOT = Path("/sys/fs/cgroup")
CGROUP_MEMBERSHIP_FILE = Path("/proc/self/cgroup")


class ResourceRequirements(NamedTuple):
    core_count: int
    memory_bytes: int
    uses_gpu: bool


def get_core_count() -> int:
    # The affinity mask that process_cpu_count reads includes the limit of a cpuset.
    limits = [os.process_cpu_count() or 1]
    for directory in _list_cgroup_directories("cpu"):
        match _read_limits(directory, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                limits.append(math.ceil(quota / period))
    # Job schedulers and sweeps assign a share of the machine through this variable.
    outer_thread_count = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if outer_thread_count.isdecimal():
        limits.append(int(outer_thread_count))
    return max(1, min(limits))


def get_memory_limit() -> int:
    limits = [psutil.virtual_memory().total]
    for directory in _list_cgroup_directories("memory"):
        limits += _read_limits(directory, "memory.max", "memory.limit_in_bytes")
    return min(limits)


def _list_cgroup_directories(controller: str) -> Iterator[Path]:
    """This process's cgroups for `controller`, and their ancestors, whose limits also apply.

    In a container only the root of a hierarchy may exist, and it is the container's own cgroup.
    """
    yield from (CGROUP_ROOT, CGROUP_ROOT / controller)
    for line in _read_text(CGROUP_MEMBERSHIP_FILE).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers:  # v2
            mounts = {CGROUP_ROOT, CGROUP_ROOT / "unified"}
        elif controller in controllers.split(","):  # v1
            mounts = {CGROUP_ROOT / controllers, CGROUP_ROOT / controller}
        else:
            continue
        group = Path(path.lstrip("/"))
        yield from (mount / ancestor for mount in mounts for ancestor in (group, *group.parents))


def _read_limits(directory: Path, *names: str) -> list[int]:
    """The numbers in the named files, without `max` and `-1`, which mean unlimited."""
    words = (word for name in names for word in _read_text(directory / name).split())
    return [int(word) for word in words if word.isdecimal()]


def _read_text(path: Path) -> str:
    try:
        return path.read_text(errors="surrogateescape")
    except OSError:
        return ""
