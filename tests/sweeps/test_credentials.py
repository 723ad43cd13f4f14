import stat
from pathlib import Path

import pytest

from tests.helpers import assert_refused, read_files
from tests.sweeps.helpers import (
    CONSTANT_REWARD,
    DIRECTORY_OVERRIDE,
    SHORT_JOB,
    SWEEP_DIRECTORY,
    list_statuses,
)

pytestmark = pytest.mark.usefixtures("in_process_workers")

SEARCH = "hydra/sweeper=optuna hydra.sweeper.n_trials=2 algo.lr=interval(0.001,0.01)"
PRIVATE_FILES = {"config.yaml", "search_sources.json"}


@pytest.mark.parametrize(
    ("overrides", "is_literal"),
    [
        ("env.kwargs.api_key=hunter2-first,hunter2-second", True),
        ("env.kwargs={api_key:hunter2-first,reward:1},{api_key:hunter2-second,reward:2}", True),
        (f"{SEARCH} env.kwargs.api_key=hunter2-first", True),
        (f"{SEARCH} env.kwargs.api_key=${{oc.env:SIMULATOR_ID}}", False),
    ],
)
def test_credential_reaches_no_manifest_name_table_or_report(
    cli, monkeypatch, overrides, is_literal
):
    monkeypatch.setenv("SIMULATOR_ID", "hunter2-first")
    sweep = cli("-m", *SHORT_JOB, *CONSTANT_REWARD, *overrides.split(), DIRECTORY_OVERRIDE)
    report = cli("report", SWEEP_DIRECTORY, "--json")
    assert list_statuses() == ["finished"] * 2
    assert "hunter2" not in sweep.out + sweep.err + report.out + report.err
    for file, content in read_files(Path()).items():
        assert "hunter2" not in str(file)
        if b"hunter2" in content:
            assert is_literal
            assert file.name in PRIVATE_FILES
            assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_files_with_a_literal_credential_are_created_private(cli, monkeypatch):
    monkeypatch.setattr("rlrun.sweeps.runner.launch_jobs", lambda *_: None)
    cli("-m", *CONSTANT_REWARD, *SEARCH.split(), "env.kwargs.api_key=hunter2-first")
    files = [file for file, content in read_files(Path()).items() if b"hunter2" in content]
    assert {file.name for file in files} == PRIVATE_FILES
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}


def test_search_over_literal_credentials_is_refused(cli):
    result = cli("-m", *CONSTANT_REWARD, *SEARCH.split(), "env.kwargs.api_key=hunter2-a,hunter2-b")
    assert_refused(result, "env.kwargs.api_key oc.env")
    assert "hunter2" not in result.err
