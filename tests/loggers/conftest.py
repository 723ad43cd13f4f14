import socket
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def offline_trackers(monkeypatch, launch_directory):
    """Set before any import of either library, so that no test can reach a real service."""
    monkeypatch.setenv("WANDB_MODE", "offline")
    monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    for name in ("DATA", "CACHE", "CONFIG"):
        monkeypatch.setenv(f"WANDB_{name}_DIR", str(Path("wandb_home").resolve()))


@pytest.fixture
def server_socket():
    """A loopback port that refuses connections, or, after `listen`, never answers."""
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        yield server
