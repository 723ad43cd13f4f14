import pytest


class InProcessWorker:
    """Executes calls in the test's process, which has already imported torch."""

    is_alive = True

    def __init__(self, environment):
        self.environment = environment
        self.connection = self

    def submit_call(self, function, *args):
        self._call = (function, args)

    def has_result(self):
        return True

    def receive_result(self):
        function, args = self._call
        return self.call_function(function, *args)

    def call_function(self, function, *args):
        return function(*args)

    def close(self):
        pass

    force_close = close


@pytest.fixture
def in_process_workers(monkeypatch):
    """Saves the seconds that a worker takes to start, in tests that are not about processes."""
    monkeypatch.setattr("rlrun.sweeps.worker.Worker", InProcessWorker)
    monkeypatch.setattr("rlrun.sweeps.local_launcher.wait", lambda *_: None)
    return InProcessWorker
