from pathlib import Path

import pytest

from rlrun import InputError
from rlrun.storage.csv_reader import read_columns
from tests.reporting.helpers import write_runs

pytestmark = pytest.mark.unit

FILES = {
    "plain": "step,return,length\n10,-1.5,3\n2000,1234.25,4\n",
    "bom_crlf": "\ufeffstep,return,length\r\n10,-1.5,3\r\n2000,1234.25,4",
    "cr": "step,return\r10,-1.5\r2000,1234.25\r",
    "semicolons": "step;return;length\n10;-1,5;3\n2.000;1.234,25;4\n",
    "tabs": "step\treturn\n10\t-1.5\n2000\t1234.25\n",
    "grouped_digits": 'step,return\n10,-1.5\n"2,000","1,234.25"\n',
    "title_and_blank_rows": "My steps,,\n\n Return , Step,\n-1.5, 10,\n,,\n1234.25, 2000,\n",
    "sorted_by_return": "step,return\n2000,1234.25\n10,-1.5\n",
    "empty_cells_in_other_columns": "step,extra,return\n10,,-1.5\n2000,1,1234.25\n",
    "partial_last_row": "step,return\n10,-1.5\n2000,1234.25\n20",
}


def read_text_as_log(text):
    Path("log.csv").write_bytes(text.encode())
    return {name: x.tolist() for name, x in read_columns(Path("log.csv"), ["return"]).items()}


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_file_saved_by_a_spreadsheet_gives_the_same_values(text):
    assert read_text_as_log(text) == {"step": [10, 2000], "return": [-1.5, 1234.25]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("step;return\n10;1,234\n", "line 2: '1,234' is ambiguous"),
        ("step,return\n10,1\nTotal,1\n", "line 3: 'Total' is not a number"),
        ("step,return\n10,\n", "line 2: '' is not a number"),
        ("step,return\n10,1,5\n", "line 2: 3 values for 2 columns"),
        ("step,score\n10,1\n", "one column each of step, return"),
    ],
)
def test_unclear_file_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_text_as_log(text)


def test_damaged_log_removes_a_curve_and_keeps_the_score(create_json_report):
    run = write_runs("", [1, 3])
    (run.path / "episodes.csv").write_text("step,return\n10,#VALUE!\n")
    (run.path / "progress.csv").unlink()
    report = create_json_report()
    assert report["groups"][0]["scores"] == [1, 3]
    assert "episodes.csv, line 2" in report["notes"][0]
    assert "progress.csv" in report["notes"][1]


def test_deleted_rows_are_noted(create_json_report):
    write_runs("", [1], episodes=5)
    [note] = create_json_report()["notes"]
    assert "episodes.csv gives 3 of the run's 5 episodes" in note
