import csv
import inspect
import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest

import rlrun
from rlrun.config.compose import Composer
from rlrun.config.options import BUILTIN_DIRECTORY, list_options
from rlrun.experiment.builders import find_algorithm
from rlrun.storage.run_directory import Run
from tests.helpers import (
    ALGOS,
    ROOT,
    get_classic_env,
    get_small_overrides,
    parametrize_values,
    read_column,
)

CODE_BLOCK = re.compile(r"```(\w+)\n(.*?)```", re.DOTALL)
EXAMPLES = CODE_BLOCK.findall((ROOT / "docs/extending.md").read_text())
API_PAGE = (ROOT / "docs/api.md").read_text()


@pytest.fixture
def example_files(monkeypatch):
    """Writes the files of the examples to the launch directory."""
    paths = []
    for language, block in EXAMPLES:
        if language != "sh":
            name, _, text = block.removeprefix("# ").partition("\n")
            paths.append(path := Path(name))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    yield
    for path in paths:
        if path.suffix == ".py":
            sys.modules.pop(path.stem, None)


@pytest.mark.usefixtures("example_files")
def test_examples_run(cli):
    commands = [x for language, block in EXAMPLES if language == "sh" for x in block.splitlines()]
    assert len(commands) == 10
    for program, *arguments in map(shlex.split, commands):
        if program == "python":
            runpy.run_path(*arguments)
        else:
            result = cli(*arguments)
            assert result.status == 0, result.err
    assert "Score -5.00" in cli("eval", "first", "--trust").out
    assert Run(Path("second")).summary["updates"] == 200
    for path in map(Path, ("third", "fourth")):
        expected = sum(score >= 15 for score in read_column(path, "return"))
        assert Run(path).summary["solved_episodes"] == expected > 0


def test_released_examples_are_unchanged():
    released = CODE_BLOCK.findall((ROOT / "tests/examples_0_1_0.txt").read_text())
    assert len(released) == 11
    assert [example for example in EXAMPLES if example in released] == released


@pytest.mark.usefixtures("example_files")
def test_derived_algorithms_inherit_documented_tuned_values():
    def compose_config(*overrides):
        return Composer(Path("conf")).compose_job(overrides).config

    derived, dqn = (compose_config(f"algo={x}", "env=acrobot") for x in ("advantage", "dqn"))
    assert (derived.algo.lr, derived.train, derived.network) == (
        dqn.algo.lr,
        dqn.train,
        dqn.network,
    )
    assert compose_config("algo=ddpg", "env=pendulum").algo.gamma == 0.98
    assert compose_config("algo=ddpg", "env=hopper").algo.gamma == 0.99


@pytest.mark.thorough
@pytest.mark.usefixtures("example_files")
def test_ddpg_example_learns():
    assert rlrun.train("algo=ddpg", "env=pendulum", config_dir="conf").best_score > -300


def test_api_reference_lists_every_function_and_hook():
    hooks = [name for name in vars(rlrun.Callback) if name.startswith("on_")]
    functions = [name for name in rlrun.__all__ if inspect.isfunction(getattr(rlrun, name))]
    assert [name for name in hooks + functions if f"`{name}(" not in API_PAGE] == []


@pytest.mark.parametrize("algo", parametrize_values(ALGOS, ["qdu", "sac", "ppo"]))
def test_api_reference_lists_every_logged_value(train_and_get_trainer, algo):
    trainer = train_and_get_trainer(*get_small_overrides(algo, 120), get_classic_env(algo))
    names = {*trainer.agent.metrics, *trainer.run.summary}
    for file in trainer.run.path.glob("*.csv"):
        names.update(next(csv.reader(file.read_text().splitlines())))
    assert [name for name in names if f"`{name}`" not in API_PAGE] == []


def test_config_reference_explains_every_key():
    page = (ROOT / "docs/config.md").read_text()
    for algo in list_options([BUILTIN_DIRECTORY], "algo"):
        config = Composer().compose_job([f"algo={algo}"]).config
        find_algorithm(config)
        for section, keys in config.to_dict().items():
            for key in keys if isinstance(keys, dict) else [section]:
                assert f"`{key}`" in page, f"{section}.{key}"
