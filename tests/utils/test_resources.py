from types import SimpleNamespace

import pytest

from rlrun.utils import resources

pytestmark = pytest.mark.unit

GIB = 2**30
V1_UNLIMITED = 9223372036854771712
HIERARCHIES = {
    "v2": (
        "0::/job/step",
        {"job/memory.max": 1000, "job/step/memory.max": "max", "cpu.max": "50000 100000"},
        (1000, 1),
    ),
    "v2_unlimited": ("0::/", {"memory.max": "max", "cpu.max": "max 100000"}, (64 * GIB, 16)),
    "v1_slurm": (
        "5:memory:/slurm/uid_7/job_1/step_0\n3:cpu,cpuacct:/slurm/uid_7/job_1\n0::/",
        {
            "memory/memory.limit_in_bytes": V1_UNLIMITED,
            "memory/slurm/uid_7/job_1/memory.limit_in_bytes": 4 * GIB,
            "memory/slurm/uid_7/job_1/step_0/memory.limit_in_bytes": V1_UNLIMITED,
            "memory/slurm/uid_7/job_2/memory.limit_in_bytes": GIB,
            "cpu,cpuacct/cpu.cfs_quota_us": -1,
            "cpu,cpuacct/cpu.cfs_period_us": 100_000,
            "cpu,cpuacct/slurm/uid_7/job_1/cpu.cfs_quota_us": 100_000,
            "cpu,cpuacct/slurm/uid_7/job_1/cpu.cfs_period_us": 100_000,
        },
        (4 * GIB, 1),
    ),
    "v1_container": (
        "5:memory:/docker/abc\n3:cpuacct,cpu:/docker/abc",
        {
            "memory/memory.limit_in_bytes": 2 * GIB,
            "cpu/cpu.cfs_quota_us": 250_000,
            "cpu/cpu.cfs_period_us": 100_000,
        },
        (2 * GIB, 3),
    ),
    "none": ("", {}, (64 * GIB, 16)),
}


@pytest.fixture(autouse=True)
def mock_machine(launch_directory, tmp_path, monkeypatch):
    monkeypatch.setattr(resources, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(resources, "CGROUP_MEMBERSHIP_FILE", tmp_path / "membership")
    monkeypatch.setattr("os.process_cpu_count", lambda: 16)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=64 * GIB))
    monkeypatch.delenv("OMP_NUM_THREADS")


@pytest.mark.parametrize(("membership", "files", "expected"), HIERARCHIES.values(), ids=HIERARCHIES)
def test_cgroup_limits_apply(tmp_path, membership, files, expected):
    (tmp_path / "membership").write_text(membership)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert (resources.get_memory_limit(), resources.get_core_count()) == expected


@pytest.mark.parametrize(("value", "expected"), [("3", 3), ("4,2", 4), ("99", 16), ("", 16)])
def test_omp_num_threads_limits_core_count(monkeypatch, value, expected):
    monkeypatch.setenv("OMP_NUM_THREADS", value)
    assert resources.get_core_count() == expected
