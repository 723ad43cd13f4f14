import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import rlrun
from tests.helpers import (
    assert_refused,
    get_probe_overrides,
    get_small_overrides,
    have_equal_weights,
    read_files,
    spawn_rlrun,
)

SHORT_RUN = get_small_overrides("dqn", 40)


@pytest.mark.parametrize("count", ["1e3", "1_000", "1000"])
def test_counts_parse_as_integers_in_every_notation(cli, count):
    steps = yaml.safe_load(cli("--cfg", f"train.steps={count}").out)["train"]["steps"]
    assert (steps, type(steps)) == (1000, int)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        ("train.steps=1.5", "train.steps integer"),
        ("algo=rainbow env=mountain_car schedule=linear", "schedule.start"),
        ("algo=qdu algo.death=life_loss", "algo.death lives"),
        ("train.steps=-1", "train.steps greater"),
        ("train.steps=true", "train.steps number"),
        ("train.steps=null", "train.steps train.episodes"),
        ("algo.gamma=1.5", "algo.gamma less"),
        ("algo.lr=nan", "algo.lr finite"),
        ("algo.lrr=1", "algo.lrr algo.lr?"),
        ("+algo.lrr=1", "algo.lrr algo.lr?"),
        ("+sed=1", "sed seed?"),
        ("algo.n_step=0", "algo.n_step greater"),
        ("algo.loss=hubber", "algo.loss huber"),
        ("network.crop=[0.5,0]", "network.crop"),
        ("env=pongg", "pongg pong?"),
        ("preset=dqn_2016", "dqn_2016 mean"),
        ("algo=dqn env=pendulum", "algo=dqn continuous sac"),
        ("algo=sac", "algo=sac discrete"),
        ("algo=ppo buffer=uniform", "buffer=rollout"),
        ("algo=ppo preset=dqn_2015", "algo=dqn algo=ppo"),
        ("algo=c51 algo.v_min=5 algo.v_max=1", "algo.v_min"),
        ("algo.batch_size=64 buffer.capacity=32", "algo.batch_size buffer.capacity"),
        ("buffer.capacity=1e13", "buffer.capacity memory"),
        ("buffer.beta=2", "buffer.beta"),
        ("network=nature_cnn", "network=mlp"),
        ("network.hidden=64", "network.hidden list"),
        ("network._target_=nowhere.Net", "network._target_ nowhere"),
        ("env=pong env.num_envs=1 network=nature_cnn env.frame_size=20", "env.frame_size"),
        ("env=gym", "env.id"),
        ("env=gym env.id=CartPol-v1", "env.id CartPole-v1"),
        ("env=gym env.id=nowhere:X", "env.id nowhere"),
        ("env=atari env.game=pongg", "env.game pong?"),
        ("env=atari env.game=combat", "env.game"),
        ("env.kwargs.x=1", "env.kwargs"),
        ("env.sticky=0.25", "env.sticky Atari"),
        ("env.frame_size=84", "env.frame_size frames"),
        ("device=cuda:99", "device"),
        ("device=gpu", "device"),
        ("seed=0,1", "-m"),
        ("train.init_from=nothing.pt", "nothing.pt"),
        ("--config-dir nowhere", "nowhere"),
        ("--bogus", "--bogus"),
        ("resum", "resume?"),
        ("resume nowhere", "nowhere"),
        ("eval nowhere", "nowhere"),
        ("repeat nowhere", "nowhere"),
        ("-m seed=0,1 algo.gamma=0.9,1.5", "algo.gamma"),
    ],
)
def test_invalid_input_prints_one_line_and_writes_no_file(cli, args, words):
    result = cli(*args.split())
    assert_refused(result, words)
    assert len(result.err.splitlines()) == 1


def test_a_missing_extra_gives_the_command_that_installs_it():
    code = "import sys; sys.modules['Box2D'] = None; import rlrun.__main__"
    result = subprocess.run(
        [sys.executable, "-c", code, "env=lunar_lander"], capture_output=True, text=True
    )
    assert result.returncode == 2
    assert 'pip install ".[box2d]"' in result.stderr


@pytest.mark.parametrize("args", ["--help", "list", "algo.lrr=1", "algo.gamma=2", "--cfg"])
def test_help_list_and_config_errors_do_not_import_torch(args):
    code = "import sys; sys.modules['torch'] = None; import rlrun.__main__"
    result = subprocess.run([sys.executable, "-c", code, args], capture_output=True, text=True)
    assert result.returncode == (2 if "=" in args else 0)
    assert "Traceback" not in result.stderr


def test_list_describes_every_option(cli):
    lines = [line for line in cli("list").out.splitlines() if line]
    assert {line.partition("=")[0] for line in lines} == {
        "algo", "env", "network", "buffer", "schedule", "preset", "logger",
    }  # fmt: skip
    assert all(len(line.split()) > 2 for line in lines)


def test_tab_completion(cli, monkeypatch):
    monkeypatch.setenv("COMP_LINE", "rlrun env=pon")
    assert cli("-sc", "query=bash").out.split() == ["env=pong"]


def test_successful_run_prints_no_library_warning_and_writes_only_outputs():
    keys = [*get_small_overrides("sac", 48), "env=half_cheetah", "eval.max_steps=2"]
    _, errors = spawn_rlrun(*keys).communicate()
    assert [line.split()[0] for line in errors.splitlines()] == ["Training", "100%"]
    assert [path.name for path in Path().iterdir()] == ["outputs"]


def test_run_directory_has_the_documented_files(cli):
    assert cli(*SHORT_RUN, "seed=3").status == 0
    [directory] = Path("outputs").iterdir()
    assert directory.name.startswith("dqn-cartpole-seed3-")
    assert {x.name for x in directory.iterdir()} >= {
        "config.yaml", "summary.json", "episodes.csv", "evaluations.csv",
        "tensorboard", "checkpoints", "models",
    }  # fmt: skip
    summary = json.loads((directory / "summary.json").read_text())
    assert (summary["status"], summary["steps"], summary["resumed_from"]) == ("finished", 40, None)
    assert summary["parameters"] == 4 * 32 + 32 + 32 * 2 + 2
    assert 0 < summary["train_seconds"] < summary["seconds"]
    config = yaml.safe_load((directory / "config.yaml").read_text())
    assert "auto" not in (config["device"], config["threads"], config["compile"])


def test_eval_prints_json_alone(cli):
    run = rlrun.train(*SHORT_RUN)
    result = json.loads(cli("eval", run.path, "--episodes", "3", "--seed", "5", "--json").out)
    assert result.keys() == {
        "mean",
        "std",
        "returns",
        "lengths",
        "capped",
        "success_rate",
        "info_means",
        "info_values",
    }
    assert len(result["returns"]) == 3
    assert json.loads(cli("eval", run.path, "--json", "env.max_steps=2").out)["capped"] == 4


def test_eval_refuses_an_env_that_the_model_does_not_fit(cli):
    result = cli("eval", rlrun.train(*SHORT_RUN).path, "env.id=Acrobot-v1")
    assert result.status == 2
    assert "trained on" in result.err


@pytest.mark.thorough
def test_identical_runs_started_together_get_separate_directories():
    processes = [spawn_rlrun(*SHORT_RUN) for _ in range(2)]
    for process in processes:
        process.communicate()
    first, second = Path("outputs").iterdir()
    assert have_equal_weights(first, second)


@pytest.mark.parametrize("args", [["hydra.run.dir=used"], ["-m", "hydra.sweep.dir=used"]])
def test_a_used_directory_is_refused_and_unchanged(cli, args):
    rlrun.train(*SHORT_RUN, "hydra.run.dir=used")
    before = read_files(Path("used"))
    assert cli(*SHORT_RUN, *args).status == 2
    assert read_files(Path("used")) == before


@pytest.mark.parametrize(
    "directory",
    [
        "it's",
        *(
            pytest.param(x, marks=pytest.mark.thorough)
            for x in ("my runs/a b", "lr=3", "résumé (1)")
        ),
    ],
)
@pytest.mark.thorough
def test_printed_commands_can_be_pasted(cli, directory):
    out = cli(*SHORT_RUN, *get_probe_overrides("Steady"), f"hydra.run.dir={directory}").out
    commands = [shlex.split(line)[1:] for line in out.splitlines() if line.startswith("  rlrun")]
    assert len(commands) >= 2
    assert all(cli(*command).status == 0 for command in commands)
    assert cli("repeat", directory, f"hydra.run.dir={directory} again").status == 0
    assert (
        cli(
            *SHORT_RUN,
            *get_probe_overrides("Steady"),
            f"train.init_from={directory}/models/best.pt",
        ).status
        == 0
    )


def test_an_id_with_a_slash_gives_one_flat_directory():
    run = rlrun.train(*SHORT_RUN, "env=gym", "env.id=rlrun/Hazard-v0")
    assert run.path.parent == Path("outputs")
