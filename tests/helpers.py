import csv
import itertools
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import torch

ROOT = Path(__file__).parents[1]
# double_dqn and dueling_dqn are switches, which rainbow has on.
Q_ALGOS = ["dqn", "c51", "qr_dqn", "rainbow", "qdu"]
OFF_POLICY = [*Q_ALGOS, "sac"]
ON_POLICY = ["ppo", "pqn"]
ALGOS = [*OFF_POLICY, *ON_POLICY]
# These share all but their loss with one of the above, so most grids leave them out.
DERIVED_ALGOS = ["iqn", "munchausen_dqn", "btr", "td3", "ddpg", "tqc", "crossq", "a2c", "ppo_rnd"]
CONTINUOUS_ALGOS = ["sac", "td3", "ddpg", "tqc", "crossq"]
ROLLOUT_ALGOS = [*ON_POLICY, "a2c", "ppo_rnd"]


def get_small_overrides(algo, steps=400):
    """Overrides under which `algo` makes many cheap updates in few steps."""
    common = [
        f"algo={algo}",
        f"train.steps={steps}",
        "env.num_envs=4",
        "network.hidden=[32]",
        "algo.batch_size=32",
        "algo.gamma=0.9",
        "algo.lr=0.01",
        "algo.lr_schedule={name:linear,end:0.02}",
        "eval.every=0",
        "eval.episodes=4",
    ]
    if algo in ROLLOUT_ALGOS:
        return [*common, "algo.rollout=8", f"algo.epochs={1 if algo == 'a2c' else 4}"]
    common += ["algo.learning_starts=40", "algo.update_every=4", "algo.updates=1"]
    if algo == "apex":
        common += ["algo.handover=40"]
    if algo in ("sac", "tqc", "crossq"):
        common += ["algo.temperature=0.03", "algo.learn_temperature=false"]
    if algo in CONTINUOUS_ALGOS:
        return [*common, "algo.renorm_warmup=5" if algo == "crossq" else "algo.tau=0.2"]
    if algo in ("c51", "rainbow"):
        common += ["algo.v_min=-5", "algo.v_max=15", "algo.atoms=21"]
    return [*common, "algo.target_every=5", "algo.head_hidden=[]"]


def get_probe_overrides(name, algo="dqn", **kwargs):
    if algo in CONTINUOUS_ALGOS:
        kwargs["continuous"] = True
    return [
        "env=gym",
        f"env.id=tests.probes:{name}",
        *(f"env.kwargs.{k}={v}" for k, v in kwargs.items()),
    ]


def get_classic_env(algo):
    return "env=pendulum" if algo in CONTINUOUS_ALGOS else "env=cartpole"


def read_rows(directory, name="episodes.csv"):
    with (directory / name).open() as file:
        return [{key: float(x) for key, x in row.items()} for row in csv.DictReader(file)]


def read_column(directory, key, name="episodes.csv"):
    return [row[key] for row in read_rows(directory, name)]


def load_weights(directory, model="final"):
    return torch.load(directory / "models" / f"{model}.pt", weights_only=True)["weights"]


def have_equal_weights(first, second, model="final"):
    a, b = load_weights(first, model), load_weights(second, model)
    return a.keys() == b.keys() and all(torch.equal(a[name], b[name]) for name in a)


def assert_same_run(first, second):
    for model in ("final", "half", "best"):
        assert have_equal_weights(first, second, model), model
    for name in ("episodes.csv", "evaluations.csv"):
        assert (first / name).read_text() == (second / name).read_text(), name


def assert_refused(result, words):
    assert result.status == 2
    assert all(word in result.err for word in words.split()), result.err
    assert not list(Path().iterdir())


def read_files(directory):
    return {file: file.read_bytes() for file in directory.rglob("*") if file.is_file()}


def spawn_rlrun(*args, **options):
    """The real command, in a process group of its own."""
    return subprocess.Popen(
        [sys.executable, "-m", "rlrun", *map(str, args)],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )


def wait_until(condition, process=None, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert process is None or process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.005)


def list_descendants(process):
    return psutil.Process(process.pid).children(recursive=True)


def assert_processes_exit(processes):
    """Within 10 s. A zombie counts as exited, since a container may have no init process."""

    def has_exited(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(has_exited, processes)), seconds=10)


def read_step_count(run):
    return int(run.read_latest_progress().get("step", 0))


def parametrize_values(values, always):
    """Every value. Those that are not in `always` run only with `make test-all`."""
    return [pytest.param(x, marks=[] if x in always else [pytest.mark.thorough]) for x in values]


def parametrize_pairs(firsts, seconds, always):
    """Every pair. Those that hold nothing in `always` run only with `make test-all`."""
    return [
        pytest.param(*pair, marks=[] if set(pair) & set(always) else [pytest.mark.thorough])
        for pair in itertools.product(firsts, seconds)
    ]
