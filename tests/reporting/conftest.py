import json

import pytest


@pytest.fixture
def create_json_report(cli, monkeypatch):
    """`rlrun report runs --json`, without the figures, which take a second to draw."""
    monkeypatch.setattr("rlrun.reporting.report.render_figures", lambda *_: [])
    return lambda: json.loads(cli("report", "runs", "--json").out, parse_constant=pytest.fail)
