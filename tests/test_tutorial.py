"""docs/tutorial.md and docs/tutorial.ipynb run as they are written."""

import csv
import re
import shlex
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from rlrun.sweeps.manifest import Sweep
from tests.helpers import ROOT
from tests.test_docs import CODE_BLOCK


def assert_report_compares_the_ablation(directory):
    with (directory / "table.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {(x["settings"], x["seeds"]) for x in rows} == {
        (f"algo.n_step={n_step}", "5") for n_step in (1, 3)
    }
    assert float(rows[0]["success rate"]) > 0.7
    assert float(rows[0]["score"]) < float(rows[0]["final score"])  # the wind delays docking
    assert (directory / "success_final.png").exists()


def test_tutorial_runs(cli):
    for language, block in CODE_BLOCK.findall((ROOT / "docs/tutorial.md").read_text()):
        if language == "sh":
            result = cli(*shlex.split(block)[1:])
            assert result.status == 0, result.err
        else:
            name, _, text = block.removeprefix("# ").partition("\n")
            Path(name).write_text(text)
    del sys.modules["docking"]
    assert any(run.is_pruned for run in Sweep.load(Path("search")).runs)
    assert_report_compares_the_ablation(Path("ablation/report_windy"))


@pytest.fixture
def run_notebook(monkeypatch, tmp_path):
    """Runs cells in a kernel, and returns what they printed and each HTML output."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))

    def run_cells(cell_count=None):
        notebook = nbformat.read(ROOT / "docs/tutorial.ipynb", as_version=4)
        notebook.cells = notebook.cells[:cell_count]
        NotebookClient(notebook, timeout=600).execute()
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        assert not any("outputs/" in x.text for x in outputs if x.get("name") == "stderr")
        html = [x.data["text/html"] for x in outputs if "text/html" in x.get("data", {})]
        return "".join(output.get("text", "") for output in outputs), html

    return run_cells


def test_notebook_trains_with_a_progress_bar(run_notebook):
    text, [bar] = run_notebook(cell_count=4)
    assert re.search(r"It docked [1-9]", text)
    assert re.match(r'<progress value="1.000">.*2,000 steps.*% success', bar)


@pytest.mark.thorough
def test_whole_notebook_runs(run_notebook):
    text, (*bars, table) = run_notebook()
    assert re.search(r"Pruned: [1-9].*Docked: True", text, re.DOTALL), text
    assert [bar.startswith('<progress value="1.000">') for bar in bars] == [True] * 3
    assert "success rate</th>" in table
    assert_report_compares_the_ablation(next(Path("outputs").glob("*/report_windy")))
