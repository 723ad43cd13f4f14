"""The Python API: configs, factories, `make_env` and wrong arguments."""

import inspect
from annotationlib import Format
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import rlrun
from tests.helpers import assert_same_run, get_small_overrides, read_files
from tests.training.envs import StepCounter
from tests.training.helpers import RUN_DIRECTORY

SMALL = get_small_overrides("dqn", 80)


def make_cartpole():
    return gym.make("CartPole-v1")


class MissingParameter(rlrun.Callback):
    def on_train_end(self):
        pass


def forget_factories():
    """As in a new process."""
    for env_id in [x for x in gym.registry if x.startswith("factory/")]:
        del gym.registry[env_id]


def test_overrides_win_over_a_mapping_and_a_file():
    Path("small.yaml").write_text("algo: {gamma: 0.5, n_step: 2}\n")
    for config in ({"algo": {"gamma": 0.5, "n_step": 2}}, "small.yaml"):
        run = rlrun.train(*SMALL, config=config)
        assert "gamma: 0.9\n" in (text := run.config_file.read_text())
        assert "n_step: 2\n" in text


def test_factory_run_resumes_exactly_and_says_what_it_needs(cli, run_until_step):
    expected = rlrun.train(*SMALL, "env=gym", "env.id=CartPole-v1")
    run_until_step(60, rlrun.train, *SMALL, RUN_DIRECTORY, env=make_cartpole)
    forget_factories()
    files = read_files(Path("run"))
    for arguments in ("resume run", "repeat run", "eval run --model half"):
        result = cli(*arguments.split())
        assert (result.status, "env=FACTORY" in result.err) == (2, True)
    assert read_files(Path("run")) == files
    assert rlrun.load("run", "half").act(np.zeros((1, 4))).shape == (1,)

    run = rlrun.resume("run", env=lambda: gym.make("CartPole-v1"))
    assert_same_run(run.path, expected.path)
    forget_factories()
    assert rlrun.evaluate(run, env=make_cartpole) == rlrun.evaluate(expected)
    with pytest.raises(rlrun.InputError, match="trains on CartPole-v1"):
        rlrun.resume(expected, "train.steps=100", env=make_cartpole)


def test_evaluation_with_another_factory_leaves_the_run_its_own():
    run = rlrun.train(*SMALL, env=StepCounter)
    doubled = lambda: type("Doubled", (StepCounter,), {"compute_reward": lambda _: 8.0})()  # noqa: E731
    assert [rlrun.evaluate(run, env=env).mean for env in (doubled, None)] == [56, 28]


@pytest.mark.thorough
def test_factory_reaches_sweep_jobs_and_actors(cli):
    factory = lambda: gym.wrappers.TimeLimit(StepCounter(), 3)  # noqa: E731
    assert (
        rlrun.train(*get_small_overrides("apex", 80), "algo.actors=1", env=factory).final_score == 6
    )
    sweep = rlrun.sweep(*SMALL, "seed=0,1", env=factory)
    assert [run.final_score for run in sweep.runs] == [6, 6]
    forget_factories()
    assert cli("resume", sweep.path, "train.steps=100").status == 2
    rlrun.resume_sweep(sweep.path, "train.steps=100", env=factory)
    assert [run.summary["steps"] for run in sweep.runs] == [100, 100]


def test_make_env_gives_the_observations_that_the_policy_takes():
    run = rlrun.train(*SMALL, "env.id=tests.training.envs:StepCounter", "env.stack=2")
    with pytest.raises(rlrun.InputError, match="trust=True"):
        rlrun.make_env(run.path)
    for path in (run.path, run.get_model_path()):
        env = rlrun.make_env(path, "env.max_steps=1", trust=True)
        env.reset()
        observation, _, _, truncated, _ = env.step(0)
        assert (observation.tolist(), truncated) == ([[1], [2]], True)
    assert env.action_space.contains(rlrun.load(run).act(observation[None])[0])


def test_progress_bar_is_shown_on_request(capsys):
    rlrun.train(*SMALL)
    assert capsys.readouterr().err == ""
    rlrun.train(*SMALL, progress_bar=True)
    assert "100%  80 steps" in capsys.readouterr().err


@pytest.mark.unit
@pytest.mark.parametrize("name", [x for x in rlrun.__all__ if x.islower()])
def test_every_wrong_argument_raises_input_error(name):
    function = getattr(rlrun, name)
    parameters = inspect.signature(function, annotation_format=Format.STRING).parameters.values()
    required = {
        x.name: "path" for x in parameters if x.default is x.empty and x.kind != x.VAR_POSITIONAL
    }
    for parameter in parameters:
        args, kwargs = (), required | {parameter.name: 3}
        if parameter.kind == parameter.VAR_POSITIONAL:
            args, kwargs = (*required.values(), ["seed=1"]), {}
        with pytest.raises(rlrun.InputError, match=f"rlrun.{name}: {parameter.name} takes"):
            function(*args, **kwargs)
    with pytest.raises(rlrun.InputError, match="unexpected keyword argument 'seed'"):
        function(**required, seed=1)
    assert not list(Path().iterdir())


@pytest.mark.unit
@pytest.mark.parametrize(
    ("overrides", "kwargs", "words"),
    [
        ((), {"env": StepCounter()}, "a factory"),
        ((), {"env": lambda: None}, "not a Gymnasium env"),
        (("env=pong",), {"env": make_cartpole}, "both select the env"),
        ((), {"callbacks": [rlrun.Callback]}, "instances of rlrun.Callback"),
        ((), {"callbacks": [MissingParameter()]}, r"on_train_end must take \(self, trainer\)"),
        (("small.yaml",), {}, "config=FILE"),
        (("env=Taxi-v4",), {}, "write env.id=Taxi-v4"),
        ((), {"config": {"trian": {"steps": 1}}}, "train"),
    ],
)
def test_train_refuses_a_wrong_value(overrides, kwargs, words):
    with pytest.raises(rlrun.InputError, match=words):
        rlrun.train(*overrides, **kwargs)
    assert not list(Path().iterdir())


def test_misspelled_hook_gives_a_warning(caplog):
    class Misspelled(rlrun.Callback):
        def on_training_end(self, trainer):
            pass

    rlrun.train(*SMALL, callbacks=[Misspelled()])
    [message] = [x for x in caplog.messages if "not a hook" in x]
    assert message.startswith("Misspelled.on_training_end")
    assert message.endswith("Did you mean on_train_end?")
