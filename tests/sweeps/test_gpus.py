"""GPU assignment, against mocks of the workers and of Ray."""

import sys
from types import SimpleNamespace

import pytest

import rlrun
from rlrun.config.compose import Composer
from rlrun.config.serialization import read_config
from rlrun.experiment.trainer_builder import estimate_resources
from rlrun.sweeps.gpus import list_visible_gpus
from rlrun.sweeps.job import execute_job
from rlrun.sweeps.plan import divide_machine

pytestmark = pytest.mark.unit


@pytest.fixture
def started_jobs(monkeypatch, in_process_workers):
    """The device and CUDA_VISIBLE_DEVICES of each job. Nothing is built or trained."""
    jobs = []

    def call_function(worker, function, *args):
        if function is execute_job:
            device = args[0].read_config().device
            jobs.append((device, worker.environment.get("CUDA_VISIBLE_DEVICES")))
        return ["2", "5"] if function is list_visible_gpus else (1, 1, True)

    monkeypatch.setattr(in_process_workers, "call_function", call_function)
    return jobs


class MockRay:
    """Runs each task when it is submitted, and reserves GPU 3 for a task that requests one."""

    def __init__(self, gpu_count):
        self.gpu_count = gpu_count
        self.gpu_shares = []

    def is_initialized(self):
        return True

    def cluster_resources(self):
        return {"CPU": 8} | ({"GPU": self.gpu_count} if self.gpu_count else {})

    def remote(self, function):
        def set_options(num_cpus, num_gpus):
            self.gpu_shares.append(num_gpus)
            return SimpleNamespace(remote=lambda request: function(request) or object())

        return SimpleNamespace(options=set_options)

    def get_gpu_ids(self):
        return [3] if self.gpu_shares[-1] else []

    def wait(self, references, timeout):
        return references[:1], references[1:]

    def get(self, reference):
        pass


@pytest.mark.parametrize(
    ("device", "gpu_count", "gpu_share", "expected"),
    [
        ("auto", 4, 0.25, ("auto", "3")),
        ("auto", 0, 0, ("auto", "")),
        ("cpu", 4, 0, ("cpu", "")),
        ("cuda", 4, 1, ("cuda", "3")),
        ("cuda:1", 4, 1, ("cuda", "3")),
    ],
)
def test_ray_job_uses_the_gpu_that_it_reserved(
    monkeypatch, started_jobs, device, gpu_count, gpu_share, expected
):
    ray = MockRay(gpu_count)
    monkeypatch.setitem(sys.modules, "ray", ray)
    rlrun.sweep("cluster.address=auto", f"device={device}", "seed=0,1")
    assert ray.gpu_shares == [gpu_share] * 2
    assert started_jobs == [expected] * 2


def test_local_jobs_get_one_gpu_each_and_keep_their_device(started_jobs):
    sweep = rlrun.sweep("device=auto,cuda,cuda:1,cpu,auto", "hydra.launcher.n_jobs=5")
    expected = [("auto", "2"), ("cuda", "5"), ("cuda:1", None), ("cpu", None), ("auto", "2")]
    assert started_jobs == expected
    assert read_config(sweep.runs[0].path).device == "auto"


@pytest.mark.parametrize(("variable", "expected"), [("", ["0", "1"]), ("4, 7", ["4", "7"])])
def test_gpu_identifiers_follow_cuda_visible_devices(monkeypatch, variable, expected):
    monkeypatch.setattr("torch.cuda.device_count", lambda: 2)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", variable)
    assert list_visible_gpus() == expected


@pytest.mark.parametrize(("overrides", "expected"), [("env=cartpole", 16), ("env=pong", 4)])
def test_gpu_limits_only_the_jobs_that_use_it(monkeypatch, overrides, expected):
    monkeypatch.setattr("rlrun.sweeps.plan.get_core_count", lambda: 16)
    monkeypatch.setattr("rlrun.sweeps.plan.get_memory_limit", lambda: 10**12)
    requirements = estimate_resources(Composer().compose_job([overrides]).config, is_local=True)
    sweep = SimpleNamespace(launcher={"n_jobs": -1})
    divide_machine(sweep, requirements, gpu_count=1, job_count=100)
    assert sweep.launcher["n_jobs"] == expected
