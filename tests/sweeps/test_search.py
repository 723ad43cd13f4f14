import json
import shutil
from pathlib import Path

import pytest

import rlrun
from rlrun.config.compose import Composer
from rlrun.config.options import BUILTIN_DIRECTORY
from rlrun.config.serialization import read_config
from rlrun.sweeps.manifest import Sweep
from rlrun.sweeps.search_experiment import create_experiment
from rlrun.sweeps.search_space import import_optuna, parse_search_space
from rlrun.sweeps.search_trials import list_trials
from tests.helpers import get_small_overrides
from tests.sweeps.helpers import DIRECTORY_OVERRIDE, SHORT_JOB, SWEEP_DIRECTORY, list_runs

pytestmark = pytest.mark.usefixtures("in_process_workers")

OPTUNA = ["hydra/sweeper=optuna", "hydra.sweeper.sampler.n_startup_trials=2"]
LEARNING_RATES = "algo.lr=tag(log,interval(1e-4,1e-1))"
ENV_FILE = Path("conf/env/mine.yaml")


def write_env_file(reward):
    ENV_FILE.parent.mkdir(parents=True, exist_ok=True)
    ENV_FILE.write_text(f"id: tests.sweeps.envs:ConstantReward\nkwargs:\n  reward: {reward}\n")


def start_search(*overrides, trial_count=1):
    overrides = [*SHORT_JOB, *OPTUNA, *overrides, f"hydra.sweeper.n_trials={trial_count}"]
    config_directory = "conf" if ENV_FILE.exists() else None
    return rlrun.sweep(*overrides, DIRECTORY_OVERRIDE, config_dir=config_directory)


def extend_search(trial_count):
    return rlrun.resume_sweep(SWEEP_DIRECTORY, f"hydra.sweeper.n_trials={trial_count}")


def test_search_averages_over_seeds_and_resumes_to_the_same_trials(cli):
    overrides = [*get_small_overrides("dqn", 60), *OPTUNA, LEARNING_RATES]
    overrides += ["algo.n_step=1,3", "seed=0,1"]
    uninterrupted = rlrun.sweep(*overrides, "hydra.sweeper.n_trials=4")
    scores = [run.final_score for run in uninterrupted.runs]
    means = [(a + b) / 2 for a, b in zip(scores[::2], scores[1::2], strict=True)]
    assert [trial.score for trial in list_trials(uninterrupted)] == pytest.approx(means)
    assert len({read_config(run.path).algo.lr for run in uninterrupted.runs}) == 4

    cli("-m", *overrides, "hydra.sweeper.n_trials=2", DIRECTORY_OVERRIDE)
    result = cli("resume", SWEEP_DIRECTORY, "hydra.sweeper.n_trials=4")
    assert Sweep.load(SWEEP_DIRECTORY).jobs == uninterrupted.jobs
    assert f"Best trial, with a score of {max(means):.2f}: algo.lr=" in result.out


def test_new_trials_ignore_edited_and_deleted_files():
    write_env_file(reward=2)
    Path("conf/unrelated_service.yaml").write_text("value: not_for_rlrun\n")
    start_search("env=mine", LEARNING_RATES)
    write_env_file(reward=5)
    extend_search(2)
    shutil.rmtree("conf")
    assert [run.final_score for run in extend_search(3).runs] == [2, 2, 2]
    assert "not_for_rlrun" not in (SWEEP_DIRECTORY / "search_sources.json").read_text()


def test_new_trials_ignore_changed_environment_variables(monkeypatch):
    write_env_file(reward="${oc.decode:${oc.env:REWARD}}")
    monkeypatch.setenv("REWARD", "2")
    start_search("env=mine", LEARNING_RATES)
    monkeypatch.setenv("REWARD", "5")
    assert [run.final_score for run in extend_search(2).runs] == [2, 2]


def test_new_trials_ignore_changed_builtin_files(monkeypatch):
    builtin_directory = Path(shutil.copytree(BUILTIN_DIRECTORY, "builtin")).resolve()
    for module in ("config.root", "config.options", "sweeps.search_sources"):
        monkeypatch.setattr(f"rlrun.{module}.BUILTIN_DIRECTORY", builtin_directory)
    write_env_file(reward=1)  # without a config directory, the loader is cached
    start_search(LEARNING_RATES)
    (builtin_directory / "env/cartpole.yaml").write_text("id: CartPole-v1\nmax_steps: 3\n")
    assert [read_config(run.path).env.max_steps for run in extend_search(2).runs] == [None, None]


@pytest.mark.thorough
def test_search_without_stored_sources_keeps_the_settings_of_its_trials():
    write_env_file(reward=2)
    start_search("env=mine", LEARNING_RATES)
    manifest = json.loads((SWEEP_DIRECTORY / "sweep.json").read_text())
    (SWEEP_DIRECTORY / manifest["search"].pop("sources")).unlink()
    (SWEEP_DIRECTORY / "sweep.json").write_text(json.dumps(manifest | {"format_version": 1}))
    write_env_file(reward=5)
    assert [run.final_score for run in extend_search(2).runs] == [2, 2]


@pytest.mark.parametrize(
    ("expression", "kind", "low", "high", "step"),
    [
        ("range(32,257,32)", "Int", 32, 256, 32),
        ("range(5)", "Int", 0, 4, 1),
        ("range(9,0,-4)", "Int", 1, 9, 4),
        ("range(0.1,0.45,0.1)", "Float", 0.1, 0.4, 0.1),
        ("int(interval(2,10))", "Int", 2, 10, 1),
    ],
)
def test_range_is_an_ordered_distribution(expression, kind, low, high, step):
    expected = getattr(import_optuna().distributions, f"{kind}Distribution")(low, high, step=step)
    assert parse_search_space([f"key={expression}"]) == {"key": expected}


@pytest.mark.thorough
def test_trials_of_a_range_have_integer_values():
    sweep = start_search("algo.batch_size=range(32,257,32)", trial_count=3)
    sizes = [job["values"]["algo.batch_size"] for job in sweep.jobs]
    assert sizes == [read_config(run.path).algo.batch_size for run in list_runs()]
    assert set(sizes) <= set(range(32, 257, 32))


@pytest.mark.thorough
def test_invalid_combination_fails_its_trial_only():
    overrides = ["schedule.name=linear,exponential", "schedule.end=0.1,0"]
    sweep = start_search(*overrides, "hydra.sweeper.sampler.n_startup_trials=9", trial_count=6)
    is_invalid = [list(job["values"].values()) == ["exponential", "0"] for job in sweep.jobs]
    assert [run.status for run in sweep.runs] == ["failed" if x else "finished" for x in is_invalid]
    assert any("exponential" in message for message in sweep.failures.values())
    assert len(extend_search(7).jobs) == 7


@pytest.mark.thorough
def test_best_trial_file_repeats_the_trial_without_the_searchs_files(cli):
    write_env_file(reward=2)
    sweep = start_search("env=mine", "env.kwargs.reward=interval(1,5)", "seed=3", trial_count=2)
    shutil.rmtree("conf")
    best, file = max(sweep.runs, key=lambda run: run.final_score), sweep.path / "best_trial.yaml"
    assert cli(file, "hydra.run.dir=repeated").status == 0
    assert read_config(Path("repeated")) == read_config(best.path)
    assert "buffer." not in file.read_text()  # only what differs from the defaults


@pytest.mark.unit
@pytest.mark.parametrize(
    "overrides",
    [
        "algo=ppo env=pendulum env.num_envs=64 algo.rollout=128",
        "preset=dqn_2015 env=pong buffer=prioritized network=impala_cnn",
        "algo=sac env.id=Pendulum-v1 train.episodes=5 logger=wandb logger.wandb.project=lab",
    ],
)
def test_experiment_composes_to_the_trials_config(overrides):
    job = Composer().compose_job([*overrides.split(), "algo.lr=0.0123"])
    experiment = create_experiment(job.config, job.choices, ["algo.lr"])
    assert experiment["algo.lr"] == 0.0123 and len(experiment) < 9
    assert Composer(config=experiment).compose_job([]).config == job.config


@pytest.mark.unit
def test_experiment_has_no_literal_credential():
    job = Composer().compose_job(["env.kwargs.api_key=correct-horse"])
    assert create_experiment(job.config, job.choices, [])["env.kwargs"] == {"api_key": "<redacted>"}
