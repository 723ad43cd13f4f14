"""Hydra's flags and keys, where rlrun goes beyond a plain Hydra app or refuses one."""

import json
import logging
import re
import shlex
from pathlib import Path

import pytest
import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.plugins import Plugins

import rlrun
from rlrun.config.compose import Composer
from rlrun.config.hydra_hooks import HOOKS_FILE_NAME
from rlrun.config.serialization import read_config
from rlrun.core.errors import InputError
from rlrun.sweeps.manifest import Sweep
from rlrun.sweeps.plan import plan_sweep
from rlrun.sweeps.worker import WorkerPool
from tests.config.envs import write_file
from tests.sweeps.conftest import in_process_workers  # noqa: F401
from tests.sweeps.helpers import mark_thorough

pytestmark = pytest.mark.usefixtures("in_process_workers")

SHORT_RUN = ["train.steps=8", "eval.episodes=1"]
RECORDER = "+hydra.callbacks.recorder={_target_:tests.config.hydra_app.EventRecorder,path:events}"


def list_events():
    return [json.loads(line)[0] for line in Path("events").read_text().splitlines()]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("hydra.job.chdir=true", "hydra.job.chdir=true is not supported"),
        ("hydra.job.num=3", "hydra.job.num is set by Hydra"),
        ("+hydra.job.nmae=x", "hydra.job.nmae"),
        ("hydra.sweep.dir=x", "hydra.sweep.dir has no effect. It needs -m"),
        ("hydra/launcher=basic", "hydra/launcher has no effect. It needs -m"),
        ("hydra.help.header=x", "It needs --help"),
        ("hydra={run:{dir:x}}", "dotted keys"),
        ("hydra.run.dir=${hydra.job.num}", "hydra.job.num"),
        ("hydra.job.env_copy=[ABSENT_VARIABLE]", "ABSENT_VARIABLE.*not set"),
        ("+hydra.job.env_set.MY_TOKEN=hunter22", "MY_TOKEN is a credential"),
        ("+hydra.callbacks.a._target_=absent.A", "hydra.callbacks.a: cannot import absent.A"),
        (RECORDER.replace("path", "name"), "hydra.callbacks: .*name"),
        ("--experimental-rerun config.pickle", "rlrun repeat"),
        ("-p algo", "--package needs --cfg"),
        ("-cp . -cd .", "hydra.searchpath"),
        ("a.yaml b.yaml", "second experiment file"),
        ("experiment=mine", "Add -cd DIR"),
        ("logger.wandb.project=x", "It needs logger=wandb"),
        ("-m seed=0,1 --cfg", "--cfg shows one job"),
        ("-m hydra.run.dir=x", "takes hydra.sweep.dir"),
        ("-m algo=glob(x*)", "matches no option"),
        ("-m seed=0,1 hydra.sweep.dir=${seed}", "hydra.sweep.dir differs between jobs"),
        ("-m seed=0,1 hydra.sweep.subdir=${algo.name}", "overlaps"),
        ("-m hydra.sweep.subdir=../x", "within the sweep's"),
        ("-m hydra.sweep.subdir=/x", "within the sweep's"),
        ("-m hydra.sweep.subdir=.", "within the sweep's"),
        ("-m hydra.sweeper.max_batch_size=0", "at least 1"),
        ("-m hydra.sweeper._target_=my.Sweeper", "my.Sweeper is not supported"),
        ("-m +hydra.job.env_set.OMP_NUM_THREADS=2", "Set threads"),
        ("-m -cd conf experiment=a,b", "experiment=b sets hydra.sweeper.params.seed"),
        ("-m conf/timeout.yaml", "hydra.launcher.timeout has no effect"),
    ],
)
def test_refusal_gives_its_reason_and_writes_nothing(cli, line, message):
    write_file("conf/experiment/a.yaml", "seed: 1")
    write_file("conf/experiment/b.yaml", "hydra.sweeper.params.seed: 0,1")
    write_file("conf/timeout.yaml", "hydra: {launcher: {timeout: 5}}")
    result = cli(*shlex.split(line))
    assert (result.status, list(Path().iterdir())) == (2, [Path("conf")])
    assert re.search(message, result.err), result.err


def test_directory_interpolates_derived_names():
    overrides = ["preset=dqn_2015", "hydra.run.dir=${preset_name}/${algo.name}/${env.name}"]
    assert Composer().compose_job(overrides).directory == Path("dqn_2015/dqn/pong")


def test_output_directory_is_the_default_one():
    job = Composer().compose_job(["env.kwargs.path=${hydra:runtime.output_dir}"])
    assert job.config.env.kwargs["path"] == str(job.directory.absolute())


@pytest.mark.thorough
def test_jobs_share_one_time():
    overrides = ["seed=0,1", "hydra.sweep.dir=${now:%f}", "hydra.sweep.subdir=${seed}/${now:%f}"]
    plan = plan_sweep(Composer(), overrides, WorkerPool())
    assert [job.name for job in plan.jobs] == [f"{seed}/{plan.sweep.path}" for seed in (0, 1)]


def test_experiment_selects_and_configures_the_launcher():
    launcher = {"name": "${hydra.job.name}_${algo.name}", "cpus_per_task": "${env.num_envs}"}
    config = {"hydra/launcher": "submitit_slurm", "hydra": {"launcher": launcher}}
    overrides = ["hydra.job.name=lr", "env.num_envs=3", "hydra.launcher.mem_gb=5"]
    launcher = plan_sweep(Composer(config=config), overrides, WorkerPool()).sweep.launcher
    assert (launcher["name"], launcher["cpus_per_task"], launcher["mem_gb"]) == ("lr_dqn", 3, 5)
    assert launcher["submitit_folder"] == "${hydra.sweep.dir}/.submitit/%j"


def test_file_for_a_sweep_warns_in_a_single_run(caplog):
    Composer(config={"hydra": {"sweeper": {"params": {"seed": "0,1"}}}}).compose_job([])
    assert "hydra.sweeper.params.seed needs -m" in caplog.text
    with pytest.raises(InputError, match=r"rlrun\.sweep"):
        rlrun.train("hydra.mode=MULTIRUN")


@pytest.mark.thorough
def test_sweep_with_nested_directories_resumes_with_its_callbacks(cli):
    write_file(
        "grid.yaml",
        "hydra:\n  mode: MULTIRUN\n  sweeper: {params: {seed: '1,2'}}\n"
        "  sweep: {dir: out, subdir: '${env.name}/seed=${seed}'}",
    )
    assert cli("grid.yaml", *SHORT_RUN, RECORDER).status == 0
    assert cli("resume", "out", "train.steps=32").status == 0
    steps = {str(run.path): run.summary["steps"] for run in Sweep.load(Path("out")).runs}
    assert steps == {"out/cartpole/seed=1": 32, "out/cartpole/seed=2": 32}
    job_events = ["on_job_start", "on_job_end"] * 2
    assert list_events() == ["on_multirun_start", *job_events, "on_multirun_end"] * 2


@pytest.mark.thorough
def test_search_takes_hydra_keys_and_repeats_no_directory():
    write_file("more/network/wide.yaml", "hidden: [7]")
    sweep = rlrun.sweep(
        *SHORT_RUN,
        *("hydra/sweeper=optuna", "hydra.sweeper.n_trials=3", "algo.gamma=0.5,0.6", RECORDER),
        *("hydra.searchpath=[file://more]", "network=wide", "seed=${hydra:job.num}"),
        *("hydra.sweep.dir=${now:%f}", "hydra.sweep.subdir=${algo.gamma}"),
    )
    configs = [read_config(run.path) for run in sweep.runs]
    assert [(x.seed, x.network.hidden) for x in configs] == [(0, [7]), (1, [7]), (2, [7])]
    assert sweep.runs[0].path.name == str(configs[0].algo.gamma)
    assert len(set(sweep.runs)) == list_events().count("on_job_end") == 3


def test_hydra_files_and_logs_hold_no_credential(monkeypatch, cli):
    monkeypatch.setenv("MY_TOKEN", "copied-secret")
    env = ["env.id=tests.config.envs:config/Checksum-v0", "env.kwargs.api_key=literal-secret"]
    hydra = ["hydra.job.env_copy=[MY_TOKEN]", "hydra.run.dir=out", "hydra.job.name=mine"]
    assert cli(*SHORT_RUN, *env, *hydra).status == 0
    assert not Path("out/out").exists()  # the working directory did not change
    assert "no update" in Path("out/mine.log").read_text()
    for file in (*Path("out/.hydra").iterdir(), Path("out", HOOKS_FILE_NAME)):
        assert "-secret" not in file.read_text()
    assert "-secret" not in cli("--cfg", "all", "--resolve", *env, *hydra).out
    assert "-secret" not in cli("--info", "config", *env, *hydra).out


@pytest.mark.thorough
def test_repeat_interpolates_its_directory():
    run = rlrun.train(*SHORT_RUN)
    assert not (run.path / ".hydra").exists()
    assert rlrun.repeat(run.path, "seed=4", "hydra.run.dir=again/${seed}").path == Path("again/4")


@pytest.mark.parametrize("flags", ["-cp conf -cn mine", "-cp pkg://conf -cn mine.yaml"])
def test_config_path(cli, flags):
    write_file("conf/__init__.py", "")
    write_file("conf/mine.yaml", "defaults: [algo: ppo]\nseed: 6")
    values = yaml.safe_load(cli(*flags.split(), "--cfg").out)
    assert (values["seed"], values["algo"]["name"]) == (6, "ppo")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--info defaults-tree", "algo: ppo"),
        mark_thorough("--hydra-help", "hydra/sweeper: basic, optuna"),
        ("--help algo=absent", "--config-path"),
        mark_thorough("--help hydra.help.header=Mine", "Mine\n== Configuration groups"),
        mark_thorough("--info", "tuned/env/ppo/cartpole"),
    ],
)
def test_information_flags(cli, flags, expected):
    result = cli(*flags.split(), "algo=ppo")
    assert (result.status, expected in result.out) == (0, True)


def test_full_error_prints_the_traceback(cli, monkeypatch):
    monkeypatch.setenv("HYDRA_FULL_ERROR", "1")
    assert "Traceback" in cli("sede=1").err


@pytest.mark.thorough
def test_options_come_from_plugins_and_the_config_store(monkeypatch):
    class Plugin:
        def manipulate_search_path(self, search_path):
            search_path.append("plugin", "file://more")

    write_file("more/network/wide.yaml", "hidden: [7]")
    monkeypatch.setattr(Plugins.instance(), "discover", lambda _: [Plugin])
    store = ConfigStore.instance()
    monkeypatch.setattr(store, "repo", dict(store.repo))
    store.store(group="schedule", name="stored", node={"end": 0.25})
    config = Composer(config={}).compose_job(["network=wide", "schedule=stored"]).config
    assert (config.network.hidden, config.schedule.end) == ([7], 0.25)


@pytest.mark.thorough
def test_shuffle_keeps_every_value():
    plan = plan_sweep(Composer(), ["seed=shuffle(range(5))"], WorkerPool())
    assert sorted(job.config.seed for job in plan.jobs) == list(range(5))


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("override", "expected"),
    [("hydra.verbose=mine", True), ("hydra.job_logging.root.level=INFO", False)],
)
def test_logging_keys_apply_for_the_job_alone(override, expected):
    class DebugLogger(rlrun.Callback):
        def on_train_start(self, trainer):
            logging.getLogger("mine").debug("a detail")

    logger, handlers = logging.getLogger("mine"), list(logging.getLogger().handlers)
    run = rlrun.train(*SHORT_RUN, override, callbacks=[DebugLogger()])
    assert ("a detail" in (run.path / "rlrun.log").read_text()) == expected
    assert (logger.level, logging.getLogger().handlers) == (logging.NOTSET, handlers)
