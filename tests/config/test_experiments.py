"""Experiment files: `experiment=NAME`, `rlrun FILE.yaml`, and a partial config as a mapping."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
import yaml

from rlrun.cli.arguments import parse_arguments
from rlrun.cli.main import main
from rlrun.config.compose import Composer
from rlrun.config.overrides import parse_overrides
from rlrun.config.serialization import to_yaml
from rlrun.core.errors import InputError
from rlrun.sweeps.grid import create_grid_jobs
from rlrun.sweeps.hydra_keys import collect_job_overrides
from rlrun.sweeps.search_sources import SearchSources
from tests.helpers import ROOT

pytestmark = pytest.mark.unit

PPO_OVERRIDES = ["algo=ppo", "env=pendulum", "algo.lr=0.01", "train.steps=500"]
PPO_FILES = [
    "algo: ppo\nenv: pendulum\nalgo.lr: 0.01\ntrain.steps: 5e2",
    "# @package _global_\ndefaults: [override /algo: ppo, override /env: pendulum]\n"
    "algo: {lr: 0.01}\ntrain: {steps: 500}",
    "defaults: [algo: ppo, /env: pendulum, _self_]\nalgo: {lr: 0.01}\ntrain: {steps: 500}",
    "defaults: [/config, override algo: ppo]\nenv: pendulum\nalgo.lr: 0.01\ntrain.steps: 500",
    "algo: {name: ppo, lr: 0.01}\nenv: {name: pendulum}\ntrain: {steps: 500}",
]


def write_file(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def compose_config(*overrides, **options):
    return Composer(**options).compose_job(overrides).config


@pytest.fixture(
    params=["file", *(pytest.param(x, marks=pytest.mark.thorough) for x in ("group", "root"))]
)
def compose_experiment(request):
    """Compose the text of an experiment, through each way of naming a file."""

    def compose_text(text, *overrides):
        write_file("conf/experiment/mine.yaml", text)
        if request.param == "file":
            return compose_config(*overrides, config="conf/experiment/mine.yaml")
        if request.param == "root":
            name = str(Path("conf/experiment/mine.yaml").resolve())
            return compose_config(*overrides, config_name=name)
        return compose_config("experiment=mine", *overrides, config_dir=Path("conf"))

    return compose_text


@pytest.mark.parametrize("text", PPO_FILES)
def test_experiment_equals_its_command_line(compose_experiment, text):
    assert to_yaml(compose_experiment(text)) == to_yaml(compose_config(*PPO_OVERRIDES))


def test_mapping_equals_its_command_line_and_is_not_modified():
    mapping = {"algo": "ppo", "env": "pendulum", "algo.lr": np.float64(0.01), "train.steps": 5e2}
    mapping["network"] = {"hidden": (8, 8)}
    expected = compose_config(*PPO_OVERRIDES, "network.hidden=[8,8]")
    assert to_yaml(compose_config(config=mapping)) == to_yaml(expected)
    assert (mapping["algo"], mapping["network"]) == ("ppo", {"hidden": (8, 8)})


def test_experiment_group_takes_a_plus():
    write_file("conf/experiment/paper/mine.yml", "seed: 7")
    assert compose_config("+experiment=paper/mine", config_dir=Path("conf")).seed == 7


def test_command_line_takes_precedence(compose_experiment):
    text = "algo: ppo\nalgo.clip: 0.1\nalgo.lr: 0.01\nenv: {id: Pendulum-v1}\nseed: 3"
    config = compose_experiment(text, "algo=dqn", "env=acrobot", "seed=4")
    assert to_yaml(config) == to_yaml(compose_config("env=acrobot", "seed=4", "algo.lr=0.01"))


@pytest.mark.parametrize(
    ("text", "overrides"),
    [
        ("env: {id: Acrobot-v1, kwargs.x: 1}", ["env.id=Acrobot-v1", "env.kwargs.x=1"]),
        ("env.game: alien", ["env.game=alien"]),
        ("preset: dqn_2015\nenv: breakout", ["preset=dqn_2015", "env=breakout"]),
        ("train.episodes: 5", ["train.episodes=5"]),
        ("algo: ppo\nenv.num_envs: 64", ["algo=ppo", "env.num_envs=64"]),
        ("env: pong\nnetwork: nature_cnn", ["env=pong", "network=nature_cnn"]),
        ("algo:\ntrain:\nhydra:\n", []),
    ],
)
def test_experiment_keys_count_as_the_users(text, overrides):
    write_file("mine.yaml", text)
    assert to_yaml(compose_config(config="mine.yaml")) == to_yaml(compose_config(*overrides))


def test_experiment_extends_another(compose_experiment):
    write_file("conf/experiment/base.yaml", "algo: ppo\nenv.id: X\nalgo.lr: 0.01\ntrain.steps: 9")
    config = compose_experiment("defaults: [base]\nenv: pendulum\ntrain.steps: 500")
    assert to_yaml(config) == to_yaml(compose_config(*PPO_OVERRIDES))


def test_partial_root_config_selects_a_default_experiment():
    write_file("conf/config.yaml", "defaults: [_self_, algo: ppo, experiment: a]\nseed: 1")
    write_file("conf/experiment/a.yaml", "seed: 2\nalgo.lr: 0.5")
    write_file("conf/experiment/b.yaml", "seed: 3")
    assert compose_config(config_dir=Path("conf")).seed == 2
    config = compose_config("experiment=b", config_dir=Path("conf"))
    assert to_yaml(config) == to_yaml(compose_config("algo=ppo", "seed=3"))


def test_saved_config_replaces_the_defaults():
    write_file("saved.yaml", to_yaml(compose_config(*PPO_OVERRIDES)))
    config = compose_config("seed=1", config="saved.yaml")
    assert to_yaml(config) == to_yaml(compose_config(*PPO_OVERRIDES, "seed=1"))
    with pytest.raises(InputError, match="complete config has no algo option"):
        compose_config("algo=dqn", config="saved.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("algo: pppo", "no algo called pppo. Did you mean ppo"),
        ("algo.gama: 0.9", r"mine.*Unknown key algo.gama. Did you mean algo.gamma"),
        ("train: {stepz: 1}", "Unknown key train.stepz"),
        ("algo.lr: 1\nalgo: {lr: 2}", "mine.yaml: algo.lr is set twice"),
        ("algo: ppo\nalgo: {lr: 2}", "line 2: found duplicate key algo; .*`algo.KEY: VALUE`"),
        ("algo: ppo\ndefaults: [algo: sac]", "two options of algo"),
        ("algo: ppo\npreset: dqn_2015", "is a setting of algo=dqn"),
        ("algo: ppo\nbuffer.alpha: 0.1", "buffer.alpha .* has no effect"),
        ("algo: ppo\nschedule: linear", "schedule option has no effect"),
        ("defaults: [mine]", "includes itself"),
        ("defaults: base", "defaults must be a list"),
        ("defaults: [absent]", "called absent"),
        ("env: [cartpole, acrobot]", "env takes one option"),
        ("defaults: [1: a]", "1 called a"),
        ("logger: {wanbd: {}}", "Did you mean wandb"),
        ("algo: 3", "Unsupported item value"),
        ("- algo", "must hold a mapping"),
    ],
)
def test_invalid_experiment_is_refused(compose_experiment, text, message):
    with pytest.raises(InputError, match=message):
        compose_experiment(text)


@pytest.mark.parametrize(
    ("config", "message"),
    [(3, "a mapping or a path"), ("absent.yaml", "no config file"), ({"seed": len}, "seed holds")],
)
def test_invalid_config_argument_is_refused(config, message):
    with pytest.raises(InputError, match=message):
        compose_config(config=config)


def test_command_takes_a_file_among_overrides(capsys):
    write_file("lr=0.01.yaml", PPO_FILES[0])
    assert main(["seed=5", "lr=0.01.yaml", "--cfg"]) == 0
    values = yaml.safe_load(capsys.readouterr().out)
    assert (values["seed"], values["algo"]["name"], values["algo"]["lr"]) == (5, "ppo", 0.01)


def test_experiment_key_applies_to_the_jobs_that_have_it():
    composer = Composer(config={"algo": {"clip": 0.1}})
    dqn, ppo = create_grid_jobs(composer, parse_overrides(["algo=dqn,ppo"]))
    assert (hasattr(dqn.config.algo, "clip"), ppo.config.algo.clip) == (False, 0.1)


def test_search_keeps_its_experiment_after_an_edit():
    write_file("base.yaml", "algo: ppo\nenv.kwargs.x: {3: 4}")
    write_file("mine.yaml", "defaults: [base]\nseed: 3")
    spec = {"config_dir": None, "config_name": "config", "fixed": [], "space": []}
    SearchSources.from_spec(spec, Composer(config="mine.yaml").loader.root).write_file(Path())
    Path("base.yaml").unlink()
    with SearchSources.load(Path()).open_composer() as composer:
        config = composer.compose_job([]).config
    assert (config.seed, config.algo.name, config.env.kwargs["x"]) == (3, "ppo", {3: 4})


@pytest.mark.parametrize(
    ("config", "overrides", "expected"),
    [
        ({}, ["logger=wandb"], [{"wandb": "a"}]),
        ({}, ["+logger=[wandb,mlflow]"], [{"wandb": "a", "mlflow": "b"}]),
        ({}, ["logger=wandb,mlflow"], [{"wandb": "a"}, {"mlflow": "b"}]),
        ({"logger": ["mlflow"]}, ["logger.mlflow.name=c"], [{"mlflow": "c"}]),
        ({"logger": "mlflow", "logger.wandb.name": "c"}, [], [{"wandb": "c", "mlflow": "b"}]),
        ({"logger": {"wandb": None}}, [], [{"wandb": "a"}]),
        ({"logger.wandb.name": "c"}, ["logger=mlflow"], [{"mlflow": "b"}]),
        ({"logger": "wandb", "logger.wandb.name": "c"}, ["logger=null"], [{}]),
    ],
)
def test_logger_group(config, overrides, expected):
    write_file("conf/logger/wandb.yaml", "defaults: []\nwandb: {name: a}")
    write_file("conf/logger/mlflow.yaml", "mlflow: {name: b}")
    jobs = create_grid_jobs(Composer(Path("conf"), config=config), parse_overrides(overrides))
    assert [{x: y["name"] for x, y in job.config.logger.items()} for job in jobs] == expected


@pytest.mark.thorough
def test_documented_commands_compose():
    page = (ROOT / "docs/experiments.md").read_text()
    for name, text in re.findall(r"```yaml\n# (\S+)\n(.*?)```", page, re.DOTALL):
        write_file(name, text)
    job_counts = []
    for line in re.findall(r"^rlrun (.*)", page, re.MULTILINE):
        _, args = parse_arguments(shlex.split(line))
        composer = Composer(config=args.config)
        jobs = create_grid_jobs(composer, collect_job_overrides(composer, args.overrides))
        assert {(job.config.algo.name, job.config.train.steps) for job in jobs} == {("ppo", 2e5)}
        job_counts.append(len(jobs))
    assert job_counts == [1, 1, 3, 1, 10, 2]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("-cd conf experiment=m", "experiment=mine"),
        ("conf/experiment/mine.yml algo.ep", "algo.epochs="),
    ],
)
def test_tab_completion_reads_the_files_on_the_line(cli, monkeypatch, line, expected):
    write_file("conf/experiment/mine.yml", "algo: ppo")
    monkeypatch.setenv("COMP_LINE", f"rlrun {line}")
    assert cli("-sc", "query=bash").out.split() == [expected]


def test_callbacks_may_all_be_commented_out(compose_experiment):
    assert not compose_experiment("callbacks:\n# - _target_: counter.Counter").callbacks


def test_key_of_a_search_names_its_sweeper(cli):
    write_file("pruned.yaml", "hydra: {sweeper: {pruner: median}}")
    for argument in ("pruned.yaml", "hydra.sweeper.pruner=median"):
        result = cli("-m", argument, "seed=0,1")
        assert (result.status, "hydra/sweeper=optuna" in result.err) == (2, True)
