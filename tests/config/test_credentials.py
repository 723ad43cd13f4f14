import json
import stat
from pathlib import Path

import pytest
import yaml

import rlrun
from rlrun.core.credentials import is_credential_key
from tests.config.envs import SHORT_RUN, compute_checksum, get_env_overrides, write_file

SECRET = "s3cr3t-Zx81Qw"
KEYS = [*get_env_overrides("Checksum"), *SHORT_RUN]
FROM_VARIABLE = "env.kwargs.api_key=${oc.env:MY_TOKEN}"
LITERAL = f"env.kwargs.api_key={SECRET}"
EXPECTED_SCORE = compute_checksum({"api_key": SECRET})


@pytest.fixture(autouse=True)
def export_token(monkeypatch):
    monkeypatch.setenv("MY_TOKEN", SECRET)


def find_leaks():
    """Return the files that hold the secret, in their path or their content."""
    return [
        file
        for file in Path().rglob("*")
        if SECRET in str(file) or (file.is_file() and SECRET.encode() in file.read_bytes())
    ]


def is_private(file):
    return stat.S_IMODE(file.stat().st_mode) == 0o600


@pytest.mark.unit
@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("token api_key apiKey X-Api-Key client_secret db_password PGPASSWORD hf_token", True),
        ("Authorization aws_secret_access_key license_key credentials token_2 auth", True),
        ("death_key skip_key key max_tokens tokens pad_token token_count tokenizer", False),
        ("secret_door password_file author passes sort_key has_key keys", False),
    ],
)
def test_credential_keys_are_told_from_ordinary_keys(names, expected):
    assert [name for name in names.split() if is_credential_key(name) != expected] == []


def test_credential_from_a_variable_is_stored_only_as_its_interpolation(cli, monkeypatch):
    result = cli(*KEYS, FROM_VARIABLE, "hydra.run.dir=run")
    assert "rlrun eval run --trust" in result.out
    assert SECRET not in result.out + result.err
    config = yaml.safe_load(Path("run/config.yaml").read_text())
    assert config["env"]["kwargs"] == {"api_key": "${oc.env:MY_TOKEN}"}
    assert rlrun.resume("run", "train.steps=16").final_score == EXPECTED_SCORE
    assert rlrun.repeat("run").final_score == EXPECTED_SCORE
    assert rlrun.evaluate("run", trust=True).mean == EXPECTED_SCORE
    assert not find_leaks()

    monkeypatch.delenv("MY_TOKEN")
    result = cli("resume", "run", "train.steps=24")
    assert result.status == 2
    assert "export MY_TOKEN" in result.err


def test_literal_credential_is_only_in_a_private_config_file(cli):
    run = rlrun.train(*KEYS, LITERAL)
    assert rlrun.resume(run.path, "train.steps=16").final_score == EXPECTED_SCORE
    assert rlrun.evaluate(run.path, trust=True).mean == EXPECTED_SCORE
    assert find_leaks() == [run.config_file]
    assert is_private(run.config_file)

    model = run.get_model_path().copy("shared.pt")
    result = cli("eval", model, "--trust")
    assert result.status == 2
    assert "env.kwargs.api_key=" in result.err
    for override in (LITERAL, FROM_VARIABLE):
        result = cli("eval", model, "--trust", "--json", override)
        assert json.loads(result.out)["mean"] == EXPECTED_SCORE


@pytest.mark.thorough
def test_report_holds_no_credential():
    runs = [rlrun.train(*KEYS, LITERAL + suffix) for suffix in ("", "2")]
    rlrun.report("outputs")
    assert set(find_leaks()) == {run.config_file for run in runs}


@pytest.mark.unit
@pytest.mark.parametrize(
    "overrides",
    [
        ["env.kwargs.login=${oc.env:MY_TOKEN}"],
        ["env.kwargs.login=${oc.env:MY_TOKEN,none}"],
        ["env.kwargs.url='https://me:${oc.env:MY_TOKEN}@localhost'"],
        [f"env.kwargs.url='https://me:{SECRET}@localhost'"],
        [f"env.kwargs.url='https://{SECRET}@localhost'"],
        [f"env.kwargs.connection='host=db password={SECRET}'"],
        [f"env.kwargs.command='simulator --api-key {SECRET}'"],
        [f"env.kwargs.args=['--api-key','{SECRET}']"],
        [f"env.kwargs.url='https://localhost/?token={SECRET}'"],
        [FROM_VARIABLE, "env.kwargs.copy=${.api_key}"],
        [LITERAL, "env.kwargs.copies=['Bearer ${..api_key}']"],
        [f"env.kwargs.api_key=${{oc.env:UNSET_NAME,{SECRET}}}"],
        [f"env.kwargs.headers={{Authorization:{SECRET}}}"],
        [f"env.wrappers=[{{_target_:a.B,password:{SECRET}}}]"],
    ],
)
def test_printed_config_holds_no_credential(cli, overrides):
    result = cli("--cfg", "all", *overrides)
    assert result.status == 0, result.err
    assert SECRET not in result.out


@pytest.mark.parametrize(
    "overrides",
    [
        [FROM_VARIABLE, "env.kwargs.fail=true"],
        [f"env.kwargs.password=a{SECRET[:5]}", "env.kwargs.fail=true"],
        [f"env.kwargs.password=b{SECRET[:5]}=("],
        [f"env.kwargs.password=c{SECRET[:5]},d{SECRET[:5]}"],
    ],
)
def test_error_message_holds_no_credential(cli, overrides):
    result = cli(*KEYS, *overrides)
    assert result.status != 0
    assert SECRET[:5] not in result.err


def test_model_reads_no_variable_without_trust(cli):
    keys = ["env.id=CartPole-v1", "env.kwargs.sutton_barto_reward=${oc.env:MY_TOKEN}"]
    run = rlrun.train(*keys, *SHORT_RUN)
    result = cli("eval", run.path)
    assert result.status == 2
    assert "MY_TOKEN" in result.err
    assert "--trust" in result.err
    assert cli("eval", run.path, "--trust").status == 0
    assert cli("eval", run.path, keys[1]).status == 0


@pytest.mark.thorough
def test_sweep_workers_get_credentials_and_store_none():
    sweep = rlrun.sweep(*KEYS, FROM_VARIABLE, "seed=0,1")
    assert [run.final_score for run in sweep.runs] == [EXPECTED_SCORE] * 2
    assert not find_leaks()
    sweep = rlrun.sweep(*KEYS, f"{LITERAL},other-value")
    assert sweep.runs[0].final_score == EXPECTED_SCORE
    assert find_leaks() == [sweep.runs[0].config_file]
    assert is_private(sweep.runs[0].config_file)


@pytest.mark.thorough
@pytest.mark.parametrize("override", [FROM_VARIABLE, LITERAL])
def test_search_stores_credentials_only_in_private_files(override):
    search = ["hydra/sweeper=optuna", "hydra.sweeper.n_trials=1", "algo.lr=interval(0.01,0.1)"]
    sweep = rlrun.sweep(*KEYS, override, *search)
    sweep = rlrun.resume_sweep(sweep.path, "hydra.sweeper.n_trials=2")
    assert [run.final_score for run in sweep.runs] == [EXPECTED_SCORE] * 2
    assert all(map(is_private, find_leaks())) if override == LITERAL else not find_leaks()


@pytest.mark.thorough
def test_apex_actors_get_the_credential():
    run = rlrun.train(*KEYS, FROM_VARIABLE, "algo=apex", "algo.actors=1", "algo.handover=4")
    assert f",{EXPECTED_SCORE}" in (run.path / "episodes.csv").read_text()
    assert not find_leaks()


def test_user_algorithm_gets_its_credential():
    write_file(
        "licensed_algorithm.py",
        "from rlrun.algos.dqn import DQN, DQNSettings\n"
        "class Settings(DQNSettings):\n"
        "    license_key: str\n"
        "class Licensed(DQN):\n"
        "    settings_class = Settings\n"
        "    def loss(self, batch):\n"
        f"        assert self.settings.license_key[::-1] == {SECRET[::-1]!r}\n"
        "        return super().loss(batch)\n",
    )
    keys = ["algo._target_=licensed_algorithm.Licensed", "+algo.license_key=${oc.env:MY_TOKEN}"]
    run = rlrun.train(*KEYS, *keys, "algo.n_step=1")
    assert run.summary["updates"] > 0
    assert not find_leaks()
