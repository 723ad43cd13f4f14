import pytest

from rlrun.config.compose import Composer
from rlrun.sweeps.plan import plan_sweep
from rlrun.sweeps.worker import WorkerPool
from tests.helpers import assert_refused

pytestmark = [pytest.mark.unit, pytest.mark.usefixtures("in_process_workers")]


def create_plan(overrides):
    return plan_sweep(Composer(), overrides.split(), WorkerPool())


@pytest.mark.parametrize(
    ("overrides", "gpus", "slot_count", "cores_per_job"),
    [
        ("seed=range(20)", [], 8, 1),
        ("seed=0,1", [], 2, 4),
        ("seed=range(9) threads=4", [], 2, 4),
        ("seed=range(9) algo=apex algo.actors=3", [], 2, 4),
        ("seed=range(9) buffer.capacity=3e7", [], 3, 2),
        ("seed=range(9) hydra.launcher.n_jobs=4", [], 4, 2),
        ("seed=range(9) network.hidden=[256,256]", ["0"], 4, 2),
        ("seed=range(9) device=cpu", ["0"], 8, 1),
    ],
)
def test_jobs_fit_cores_memory_and_gpus(monkeypatch, overrides, gpus, slot_count, cores_per_job):
    monkeypatch.setattr("rlrun.sweeps.plan.get_core_count", lambda: 8)
    monkeypatch.setattr("rlrun.sweeps.plan.get_memory_limit", lambda: 10**10)
    monkeypatch.setattr("rlrun.sweeps.plan.list_visible_gpus", lambda: gpus)
    sweep = create_plan(overrides).sweep
    assert (sweep.launcher["n_jobs"], sweep.cores_per_job) == (slot_count, cores_per_job)


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ("env=cartpole,pendulum", "continuous env=pendulum"),
        ("algo.n_step=1,0", "algo.n_step"),
        ("algo=sac env=pendulum algo.tau=0.5,1.5", "algo.tau"),
        ("algo.lr=interval(0.1,1)", "optuna"),
        ("seed=range(1000000000)", "seed 10,000"),
        ("seed=range(200) algo.n_step=range(1,201)", "40,000"),
        ("hydra/sweeper=optuna seed=0,1", "interval"),
        ("hydra/sweeper=optuna algo.n_step=1,2 seed=0,-1", "seed"),
        ("hydra/sweeper=optuna algo.gamma=interval(0.5,1.5)", "algo.gamma"),
        ("hydra/sweeper=optuna hydra.sweeper.n_trials=0 algo.n_step=1,2", "n_trials"),
        ("seed=0,1 cluster.address=local", "cluster.address"),
        ("cluster.address=null,local", "cluster.address"),
        ("seed=0,1 hydra.launcher.timeout=5", "hydra.launcher.timeout n_jobs"),
    ],
)
def test_every_job_is_checked_before_the_first_starts(cli, overrides, words):
    assert_refused(cli("-m", *overrides.split()), words)


def test_repeated_mapping_overrides_merge():
    overrides = "algo.lr_schedule={name:linear} algo.lr_schedule={end:0.5} seed=0,1"
    schedule = create_plan(overrides).jobs[0].config.algo.lr_schedule
    assert (schedule.name, schedule.end) == ("linear", 0.5)


@pytest.mark.parametrize("sweeper", ["basic", "optuna"])
def test_key_must_apply_to_at_least_one_job(cli, sweeper):
    overrides = f"hydra/sweeper={sweeper} buffer.alpha=0.1,0.5"
    assert_refused(cli("-m", *overrides.split(), "buffer=uniform"), "buffer.alpha")
    assert create_plan(f"{overrides} buffer=uniform,prioritized")
    assert create_plan(f"hydra/sweeper={sweeper} algo=dqn,ppo algo.epochs=3")


def test_hydra_compositions_do_not_grow_with_swept_values(count_hydra_compositions):
    def plan_jobs(overrides, expected_count):
        configs = [job.config for job in create_plan(f"algo=dqn,ppo {overrides}").jobs]
        assert len({(x.algo.name, x.algo.lr, x.seed) for x in configs}) == expected_count

    expected = count_hydra_compositions(plan_jobs, "algo.lr=1e-4,1e-3 seed=0", 4)
    count = count_hydra_compositions(plan_jobs, "algo.lr=1e-4,1e-3,1e-2 seed=range(10)", 60)
    assert 0 < count <= expected
