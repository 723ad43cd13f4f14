import json
from pathlib import Path

import pytest

import rlrun
from rlrun.sweeps.manifest import Sweep
from rlrun.sweeps.pruning import TrialPruner
from rlrun.sweeps.search import find_best_trial
from rlrun.sweeps.search_space import import_optuna
from rlrun.sweeps.search_trials import list_trials
from tests.helpers import assert_refused
from tests.sweeps.helpers import CONSTANT_REWARD, DIRECTORY_OVERRIDE, SHORT_JOB, SWEEP_DIRECTORY

pytestmark = pytest.mark.usefixtures("in_process_workers")

# Every evaluation of a trial scores its searched reward.
SEARCH = [
    *SHORT_JOB,
    *CONSTANT_REWARD,
    "env.kwargs.reward=interval(0,1)",
    "train.steps=36",
    "eval.every=4",
    "hydra/sweeper=optuna",
    "hydra/sweeper/sampler=random",
    "hydra.launcher.n_jobs=1",
    DIRECTORY_OVERRIDE,
]
MEDIAN = ["hydra.sweeper.pruner=median", "hydra.sweeper.pruner_startup_trials=1"]


def list_states(sweep):
    return [trial.state for trial in list_trials(sweep)]


def compute_optuna_outcomes(sweep, pruner, direction="maximize"):
    """The state and last step of each trial when Optuna's own loop runs the same rewards."""
    optuna = import_optuna()
    rewards = [trial.values["env.kwargs.reward"] for trial in list_trials(sweep)]

    def report_rewards(trial):
        for step in range(4, 37, 4):
            trial.report(rewards[trial.number], step)
            if trial.should_prune() and step < 36:
                raise optuna.TrialPruned
        return rewards[trial.number]

    study = optuna.create_study(study_name="seed0", direction=direction, pruner=pruner)
    study.optimize(report_rewards, len(rewards))
    return [(trial.state.name, trial.last_step) for trial in study.trials]


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "direction", "warmup_steps"),
    [("hyperband", "maximize", 0), ("median", "minimize", 8), ("median", "maximize", 0)],
)
def test_trials_are_pruned_as_in_optunas_own_loop(name, direction, warmup_steps):
    sweep = rlrun.sweep(
        *SEARCH,
        *MEDIAN,
        f"hydra.sweeper.pruner={name}",
        f"hydra.sweeper.direction={direction}",
        f"hydra.sweeper.pruner_warmup_steps={warmup_steps}",
        "hydra.sweeper.n_trials=7",
    )
    pruners = import_optuna().pruners
    pruner = pruners.MedianPruner(1, warmup_steps)
    if name == "hyperband":
        pruner = pruners.HyperbandPruner(4, 36)
    outcomes = [(x.state, x.runs[0].summary["steps"]) for x in list_trials(sweep)]
    assert outcomes == compute_optuna_outcomes(sweep, pruner, direction)
    assert {"COMPLETE", "PRUNED"} == set(list_states(sweep))


def test_pruned_trial_stops_every_seed_and_stays_pruned(cli):
    result = cli("-m", *SEARCH, *MEDIAN, "seed=0,1", "hydra.sweeper.n_trials=4")
    sweep = Sweep.load(SWEEP_DIRECTORY)
    pruned = [trial for trial in list_trials(sweep) if trial.state == "PRUNED"]
    assert pruned and result.status == 0 and not sweep.failures
    assert result.out.count(" pruned ") == 2 * len(pruned)
    assert find_best_trial(sweep).state == "COMPLETE"

    assert cli("resume", SWEEP_DIRECTORY).status == 0
    for trial in pruned:
        assert trial.score is None and all(run.is_pruned for run in trial.runs)
        assert [run.summary["steps"] for run in trial.runs] == [4, 0]


@pytest.mark.thorough
def test_interrupted_batch_prunes_the_same_trials(monkeypatch):
    overrides = [*SEARCH, *MEDIAN, "hydra.sweeper.n_trials=6", "hydra.sweeper.n_jobs=3"]
    expected = list_states(rlrun.sweep(*overrides, "hydra.sweep.dir=uninterrupted"))
    assert expected[:3] == ["COMPLETE"] * 3 and "PRUNED" in expected

    def crash_in_trial_4(pruner, trainer, evaluation):
        if trainer.run.path.name.startswith("4-"):
            raise KeyboardInterrupt
        on_evaluation(pruner, trainer, evaluation)

    on_evaluation = TrialPruner.on_evaluation
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(TrialPruner, "on_evaluation", crash_in_trial_4)
        rlrun.sweep(*overrides)
    assert list_states(rlrun.resume_sweep(SWEEP_DIRECTORY)) == expected


def test_storage_has_each_trial_once_with_its_curve(monkeypatch):
    storage = "hydra.sweeper.storage=sqlite:///studies/optuna.db"
    name = "hydra.sweeper.study_name=rewards"
    rlrun.sweep(*SEARCH, *MEDIAN, storage, name, "hydra.sweeper.n_trials=2")
    with pytest.raises(rlrun.InputError, match="study_name=rewards exists"):
        rlrun.sweep(*SEARCH, storage, name, "hydra.sweep.dir=second")
    monkeypatch.chdir(SWEEP_DIRECTORY)
    trials = list_trials(rlrun.resume_sweep(".", "hydra.sweeper.n_trials=4"))

    study = import_optuna().load_study(
        study_name="rewards", storage="sqlite:///../studies/optuna.db"
    )
    assert [(x.state.name, x.params, x.value) for x in study.trials] == [
        (x.state, x.values, x.score) for x in trials
    ]
    assert {len(x.intermediate_values) for x in study.trials} == {1, 9}


@pytest.mark.filterwarnings("ignore:Query string argument")
@pytest.mark.parametrize("is_literal", [True, pytest.param(False, marks=pytest.mark.thorough)])
def test_password_of_the_storage_is_not_stored(cli, monkeypatch, caplog, is_literal):
    url = "sqlite:///optuna.db?password=correct-horse"
    monkeypatch.setenv("STUDY_URL", url)
    storage = f"hydra.sweeper.storage='{url if is_literal else '${oc.env:STUDY_URL}'}'"
    result = cli("-m", *SEARCH, storage, "hydra.sweeper.n_trials=1")
    cli("resume", SWEEP_DIRECTORY, "hydra.sweeper.n_trials=2")
    assert ("Resume with hydra.sweeper.storage=URL" in caplog.text) == is_literal
    cli("resume", SWEEP_DIRECTORY, storage)

    name = json.loads((SWEEP_DIRECTORY / "sweep.json").read_text())["search"]["study_name"]
    study = import_optuna().load_study(study_name=name, storage="sqlite:///optuna.db")
    assert len(study.trials) == 2
    assert "correct-horse" not in result.out + result.err
    assert not [x for x in Path().rglob("*") if x.is_file() and b"correct-horse" in x.read_bytes()]


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        ("hydra.sweeper.pruner=median eval.every=0", "pruner=median eval.every=0"),
        ("hydra.sweeper.pruner=halving", "pruner hyperband"),
        ("hydra.sweeper.sampler=annealing", "sampler tpe"),
        ("hydra.sweeper.storage=optuna.db", "storage sqlite:///"),
        ("hydra.sweeper.study_name=rewards", "study_name storage"),
    ],
)
def test_invalid_search_setting_is_refused(cli, overrides, words):
    assert_refused(cli("-m", *SEARCH, *overrides.split()), words)


@pytest.mark.thorough
@pytest.mark.parametrize("sampler", ["tpe", "gp"])
def test_sampler_departs_from_random_samples_after_its_startup_trials(sampler):
    def list_rewards(*overrides):
        sweep = rlrun.sweep(*SEARCH, "eval.every=0", "hydra.sweeper.n_trials=3", *overrides)
        return [trial.score for trial in list_trials(sweep)]

    random_rewards = list_rewards("hydra.sweep.dir=random")
    startup = "hydra.sweeper.sampler.n_startup_trials=2"
    rewards = list_rewards(f"hydra/sweeper/sampler={sampler}", startup)
    assert rewards[:2] == random_rewards[:2] and rewards[2] != random_rewards[2]
