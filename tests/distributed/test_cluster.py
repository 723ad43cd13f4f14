"""Ray runs in a network namespace that has only loopback, since it would otherwise reach out."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.helpers import ROOT

# A process namespace too, so that nothing of the cluster outlives the test.
UNSHARE_COMMAND = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]


@pytest.mark.thorough
def test_apex_and_sweep_run_on_two_nodes_and_tolerate_node_loss():
    if not shutil.which("unshare") or subprocess.run([*UNSHARE_COMMAND, "true"]).returncode:
        pytest.skip("no network namespace can be made here, so Ray cannot be kept on loopback")
    with tempfile.TemporaryDirectory() as home:  # short, for Ray's socket paths
        # With this file, Ray does not ask cloud providers where it is.
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
        environment = os.environ | {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "PYTHONPATH": str(ROOT),
        }
        result = subprocess.run(
            [*UNSHARE_COMMAND, sys.executable, "-m", "tests.distributed.two_nodes"],
            env=environment,
            capture_output=True,
            text=True,
            timeout=300,
        )
    assert result.returncode == 0, result.stdout + result.stderr
