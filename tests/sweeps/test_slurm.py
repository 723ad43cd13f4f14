"""Submission to Slurm, against mocks of its commands."""

import os
from pathlib import Path

import pytest

from tests.sweeps.helpers import DIRECTORY_OVERRIDE, SHORT_JOB, list_statuses

MOCK_COMMANDS = {
    "srun": "",
    "sbatch": 'cp "$1" submitted.sh; echo "Submitted batch job 77"',
    "sacct": r"printf 'JobID|State|NodeList\n77_0|OUT_OF_MEMORY|a\n77_1|NODE_FAIL|b\n'",
}


@pytest.mark.usefixtures("in_process_workers")
def test_jobs_are_submitted_as_an_array_and_lost_ones_fail(cli, monkeypatch, tmp_path):
    for name, script in MOCK_COMMANDS.items():
        Path(name).write_text(f"#!/bin/sh\n{script}\n")
        Path(name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    launcher = ["hydra.launcher.partition=main", "hydra.launcher.mem_gb=12"]
    result = cli(
        "-m", *SHORT_JOB, "seed=0,1", "hydra/launcher=submitit_slurm", *launcher, DIRECTORY_OVERRIDE
    )
    script = Path("submitted.sh").read_text()
    for option in ("--partition=main", "--mem=12GB", "--array=0-1", "--job-name=rlrun"):
        assert f"#SBATCH {option}" in script
    assert (result.status, list_statuses()) == (1, ["failed", "failed"])
    assert "OUT_OF_MEMORY" in result.err
