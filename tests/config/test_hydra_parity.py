"""The same command lines give the same jobs, values and directories as a plain Hydra app."""

import logging
import shlex
import shutil
from pathlib import Path

import pytest
import yaml

from rlrun.config.serialization import read_config, to_yaml
from rlrun.core.settings import flatten_dict
from rlrun.sweeps.manifest import Sweep, is_sweep
from rlrun.utils.resources import ResourceRequirements
from tests.config.envs import write_file
from tests.config.hydra_app import run_app
from tests.sweeps.conftest import in_process_workers  # noqa: F401

pytestmark = pytest.mark.usefixtures("in_process_workers")

FILES = {
    "experiment/fast.yaml": "# @package _global_\ndefaults: [override /algo: ppo]\n"
    "algo: {lr: 0.02}",
    "experiment/slow.yaml": "# @package _global_\ndefaults: [fast]\nalgo: {gamma: 0.5}",
    "sweeps/grid.yaml": """# @package _global_
hydra:
  mode: MULTIRUN
  sweep: {dir: out, subdir: "lr_${algo.lr}/${seed}"}
  sweeper: {params: {seed: "range(2)", algo.lr: "0.1,0.2"}}""",
    "hydra/output/named.yaml": "# @package hydra\nrun: {dir: 'out/${seed}'}\n"
    "sweep: {dir: out, subdir: 'job${hydra.job.num}'}",
    "root.yaml": "defaults: [config, _self_, override algo: ppo]\nseed: 9",
    "optimizer/fine.yaml": "eps: 0.25",
    "more/network/wide.yaml": "hidden: [7, 7]",
}
RUN = "hydra.run.dir=out"
SWEEP = "-m hydra.sweep.dir=out hydra.sweep.subdir=${hydra.job.num}"
BY_OVERRIDES = "-m hydra.sweep.dir=out hydra.sweep.subdir=${hydra.job.override_dirname}"
QUICK_LINES = [
    "hydra.run.dir=out/${hydra.job.name}/${hydra:runtime.choices.algo}_${seed} algo=ppo seed=3",
    f"{BY_OVERRIDES} algo=glob(d*qn,exclude=double*) algo.lr=1e-3",
]
THOROUGH_LINES = [
    # Flags
    f"--run {RUN}",
    f"{RUN} --config-dir conf +experiment=slow algo.lr=0.5",
    f"{RUN} -cd conf -cn root env=acrobot",
    f"{RUN} --config-dir=conf --config-name=root.yaml",
    # Overrides
    f"{RUN} ++seed=4 +env.kwargs.a=1 ++env.kwargs.b=[1,{{c:null}}] +env.kwargs.d=\\'x,y\\'",
    f"{RUN} algo.optimizer={{eps:0.5}} network.hidden=[8,9] network.hidden.0=3",
    f"{RUN} +env.kwargs.a=1 +env.kwargs.b=2 ~env.kwargs.a=1",
    f"{RUN} train.steps=int(2e3) algo.gamma=float(1) +env.kwargs.s=str(1) +env.kwargs.t=bool(1)",
    f"{RUN} algo=ppo env=pendulum ~tuned/env",
    f"{RUN} -cd conf +optimizer@algo.optimizer=fine",
    f"{RUN} hydra.searchpath=[file://conf/more] network=wide",
    f"{RUN} preset=dqn_2015 env=breakout",
    # Interpolations
    f"{RUN} +env.kwargs.a=${{hydra:runtime.output_dir}} +env.kwargs.b=${{hydra:runtime.cwd}}",
    f"{RUN} hydra.job.name=mine +env.kwargs.a=${{hydra:job.name}}_${{hydra:job.config_name}}",
    f"{RUN} +env.kwargs.a=${{python_version:major}} algo.gamma=${{algo.lr}}",
    "hydra.run.dir=out/${now:%Y}/${oc.env:OMP_NUM_THREADS}/${env.id}",
    "hydra.run.dir=out/${hydra.job.override_dirname} seed=1 algo.lr=1e-2 +env.kwargs.a=1",
    "-cd conf hydra/output=named seed=2",
    # Sweeps
    f"{SWEEP} algo=dqn,ppo seed=0,1",
    f"{SWEEP} seed=range(1,6,2) algo.gamma=range(0.5,0.8,0.2)",
    f"{SWEEP} seed=sort(3,1,2,reverse=true) algo.lr=choice(0.1)",
    f"{SWEEP} seed=int(tag(a,choice(1.0,2.0))) network.hidden=[4],[5,6]",
    f"{SWEEP} +env.kwargs.a={{x:1}},{{y:2}} +env.kwargs.b=\\'p,q\\',r",
    f"{SWEEP} env=glob([acro*,cart*])",
    f"{SWEEP} -cd conf +experiment=glob(*) seed=1,2",
    f"{SWEEP} seed=0,1 algo.lr=0.1,0.2 seed=2,3",
    f"{SWEEP} seed=5",
    f"{SWEEP} seed=${{hydra:job.num}} algo.lr=0.1,0.2 +env.kwargs.a=${{hydra:runtime.output_dir}}",
    f"{SWEEP} seed=0,1,2 hydra.sweeper.max_batch_size=2 +env.kwargs.a=${{hydra:job.id}}",
    f"{SWEEP} hydra.searchpath=[file://conf/more] network=wide,mlp",
    f"{BY_OVERRIDES} seed=0,1 algo.lr=0.1,0.2 hydra.job.config.override_dirname.kv_sep=_ "
    "hydra.job.config.override_dirname.item_sep=/",
    "-m hydra.sweep.dir=out/${algo.gamma} hydra.sweep.subdir=${hydra.job.override_dirname}/${seed} "
    "seed=0,1 algo.lr=0.1 hydra.job.config.override_dirname.exclude_keys=[seed]",
    "hydra.mode=MULTIRUN hydra.sweep.dir=out hydra.sweep.subdir=${seed} seed=4,5",
    "-cd conf +sweeps=grid",
    "-cd conf +sweeps=grid algo.lr=0.3",
    "-cd conf +sweeps=grid seed=7,8 algo.gamma=0.5",
    "-m -cd conf hydra/output=named seed=2,3",
]
INVALID_LINES = [
    f"{RUN} seed=0,1",
    f"{RUN} sede=1",
    f"{RUN} algo=absent",
    f"{RUN} +algo=ppo",
    f"{RUN} ++algo=ppo",
    f"{RUN} ~seed=5",
    f"{RUN} seed=${{absent}}",
    f"{RUN} hydra.absent=1",
    f"{RUN} hydra.mode=multi",
    f"{RUN} --resolve",
    f"{RUN} --run --multirun",
    f"{RUN} --cfg job --info",
    f"{RUN} --cfg job -p absent",
    f"{RUN} -cn absent",
    f"{RUN} -cd absent",
    f"{SWEEP} hydra.job.name=a,b",
    f"{SWEEP} algo.lr=interval(0,1)",
]
# Hydra's default launcher, since rlrun's files select joblib, whose workers record nothing here.
LAUNCHER = "hydra/launcher=basic"


@pytest.fixture(autouse=True)
def config_directory():
    for name, text in FILES.items():
        write_file(f"conf/{name}", text)
    root = logging.getLogger()
    handlers, level = list(root.handlers), root.level
    yield
    root.handlers = handlers  # the app configures logging for the whole process
    root.setLevel(level)


@pytest.fixture
def untrained_jobs(monkeypatch):
    """Let the command write each job's directory and config, without building or training."""

    def write_run(job, _callbacks):
        write_file(job.directory / "config.yaml", to_yaml(job.config))

    monkeypatch.setattr("rlrun.experiment.launch.start_run", write_run)
    monkeypatch.setattr("rlrun.cli.run._print_results", lambda *_: None)
    monkeypatch.setattr(
        "rlrun.sweeps.plan.check_jobs", lambda *_: ResourceRequirements(1, 1, False)
    )
    monkeypatch.setattr("rlrun.sweeps.runner.launch_jobs", lambda *_: None)


def split_line(line):
    """Put the flags first, and Hydra's launcher in a sweep: Hydra's parser needs that order."""
    words = shlex.split(line)
    flags = []
    for word in [x for x in words if x.startswith("-")]:
        index = words.index(word)
        length = 2 if word in ("-cd", "-cn", "--config-dir", "--cfg", "-p") else 1
        flags += words[index : index + length]
        del words[index : index + length]
    is_multirun = "-m" in flags or "MULTIRUN" in line or "+sweeps" in line
    return [*words, *[LAUNCHER] * is_multirun, *flags]


def run_reference(arguments):
    jobs = run_app(arguments)
    shutil.move("out", "reference")
    return jobs


def list_run_directories():
    sweeps = [x for x in (Path("out"), *Path("out").iterdir()) if is_sweep(x)]
    if sweeps:
        return [run.path for run in Sweep.load(sweeps[0]).runs]
    return [file.parent for file in Path("out").rglob("config.yaml")]


@pytest.mark.parametrize(
    "line", [*QUICK_LINES, *(pytest.param(x, marks=pytest.mark.thorough) for x in THOROUGH_LINES)]
)
@pytest.mark.usefixtures("untrained_jobs")
def test_jobs_values_and_directories_match(cli, line):
    expected_jobs = run_reference(split_line(line))
    assert "rlrun:" not in cli(*split_line(line)).err
    directories = list_run_directories()
    assert list(map(str, directories)) == [directory for directory, _ in expected_jobs]
    for directory, (_, expected) in zip(directories, expected_jobs, strict=True):
        values, expected = flatten_dict(read_config(directory).to_dict()), flatten_dict(expected)
        if expected["env.name"] is None:  # rlrun fills in the name of the option
            del expected["env.name"]
        assert {key: values[key] for key in expected} == expected
        assert {x for x in values if x.startswith("env.kwargs.")} <= expected.keys()


@pytest.mark.thorough
@pytest.mark.parametrize("line", INVALID_LINES)
def test_both_refuse(cli, line):
    with pytest.raises((SystemExit, ValueError)):
        run_app(split_line(line))
    shutil.rmtree("out", ignore_errors=True)
    assert cli(*split_line(line)).status == 2
    assert not Path("out").exists()


@pytest.mark.thorough
@pytest.mark.parametrize(
    "line",
    [
        "--cfg job -p algo.optimizer algo=ppo",
        "--cfg job -p train.steps train.steps=5",
        "--cfg hydra -p hydra.job_logging",
        "--cfg hydra -p hydra.launcher hydra/launcher=submitit_slurm hydra.launcher.mem_gb=3",
        "--cfg all -p hydra.run --resolve hydra.run.dir=${seed}_${hydra.job.name}",
    ],
)
def test_printed_config_matches(cli, capsys, line):
    run_app(split_line(line))
    expected = capsys.readouterr().out
    output = cli(*split_line(line)).out
    assert yaml.safe_load(output) == yaml.safe_load(expected)
    assert output.splitlines()[0] == expected.splitlines()[0]


@pytest.mark.parametrize(
    "line", [pytest.param(RUN, marks=pytest.mark.thorough), f"{SWEEP} seed=1,2"]
)
def test_callbacks_variables_and_files_match(cli, line):
    arguments = split_line(
        f"{line} train.steps=8 eval.episodes=1 "
        "+hydra.job.env_set.JOB_LABEL=job_${hydra.job.name} "
        "+hydra.callbacks.recorder={_target_:tests.config.hydra_app.EventRecorder,path:events}"
    )
    directories = [directory for directory, _ in run_reference(arguments)]
    expected_events = Path("events").read_text()
    Path("events").unlink()
    assert cli(*arguments).status == 0
    assert Path("events").read_text() == expected_events
    assert "job_rlrun" in expected_events
    for directory in map(Path, directories):
        reference = Path("reference", *directory.parts[1:])
        expected_files = {x.relative_to(reference) for x in reference.rglob("*")}
        assert expected_files <= {x.relative_to(directory) for x in directory.rglob("*")}
        name = ".hydra/overrides.yaml"
        assert (directory / name).read_text() == (reference / name).read_text()
