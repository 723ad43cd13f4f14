"""Reading a run's CSV files, also after a spreadsheet has saved them."""

import contextlib
import csv
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rlrun.core.errors import InputError

DELIMITERS = ",;\t|"
# By decimal separator. Digits may be grouped in threes by the other separator or by a space.
NUMBER_PATTERNS = {
    decimal: re.compile(
        rf"[+-]?((\d*|[1-9]\d{{0,2}}([{grouping}\s'\u2019]\d{{3}})+)([{decimal}]\d*)?"
        r"(?<=[\d.,])(e[+-]?\d+)?|inf|nan)",
        re.IGNORECASE,
    )
    for decimal, grouping in (".,", ",.")
}


def read_columns(
    path: Path, names: Sequence[str], optional_names: Sequence[str] = ()
) -> dict[str, np.ndarray]:
    """Return the `step` column and the named ones, sorted by step.

    An empty cell of one of `optional_names` is NaN.
    """
    lines = path.read_text("utf-8-sig", errors="replace").split("\n")
    names = ["step", *names]
    if not any(map(str.strip, lines)):
        return {name: np.empty(0) for name in names}
    header_index, delimiter, header = _find_header(path, lines, names)
    defaults = [""] * len(names)
    names += [name for name in optional_names if name.lower() in header]
    defaults += ["nan"] * (len(names) - len(defaults))
    indices = [header.index(name.lower()) for name in names]

    line_numbers, rows = [], []
    reader = csv.reader(lines[header_index + 1 :], delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        line_number = header_index + 1 + reader.line_num
        is_being_written = line_number == len(lines) and len(cells) <= max(indices)
        if is_being_written or not any(map(str.strip, cells)):
            continue
        if len(cells) <= max(indices) or any(map(str.strip, cells[len(header) :])):
            raise InputError(
                f"{path}, line {line_number}: {len(cells)} values for {len(header)} columns."
            )
        line_numbers.append(line_number)
        rows.append([cells[index] or x for index, x in zip(indices, defaults, strict=True)])
    values = _parse_numbers(path, rows, line_numbers, delimiter).reshape(-1, len(names))
    return dict(zip(names, values[values[:, 0].argsort(kind="stable")].T, strict=True))


def read_table(path: Path, last_step: float) -> tuple[list[str], list[dict[str, str]]]:
    """Return the column names, and the rows up to `last_step` with numbers as rlrun writes them.

    Text that a user added to the rows is kept.
    """
    lines = path.read_text("utf-8-sig", errors="surrogateescape").split("\n")
    if not any(map(str.strip, lines)):
        return [], []
    header_index, delimiter, lower_header = _find_header(path, lines, ["step"])
    terminated_lines = (f"{line}\n" for line in lines[header_index:])
    reader = csv.reader(terminated_lines, delimiter=delimiter, skipinitialspace=True)
    header, step_index = [name.strip() for name in next(reader)], lower_header.index("step")
    header = header if "step" in header else lower_header

    line_numbers, rows = [], []
    for cells in reader:
        line_number = header_index + reader.line_num
        # A kill can cut the last line. Any line with a complete step is judged by that step.
        is_cut = line_number == len(lines) and len(cells) <= step_index + 1 < len(header)
        if is_cut or not any(map(str.strip, cells)):
            continue
        if any(map(str.strip, cells[len(header) :])):
            raise InputError(
                f"{path}, line {line_number}: {len(cells)} values for {len(header)} columns."
            )
        line_numbers.append(line_number)
        rows.append([*map(str.strip, cells), *[""] * len(header)][: len(header)])

    steps = _parse_steps(path, [row[step_index] for row in rows], line_numbers)
    indices = [x for x in steps.argsort(kind="stable") if steps[x] <= last_step]
    for index in indices:
        rows[index][step_index] = str(int(steps[index]))
    rows, line_numbers = [rows[x] for x in indices], [line_numbers[x] for x in indices]
    _normalize_numbers(path, rows, line_numbers, delimiter)

    columns: dict[str, int] = {}
    for index, name in enumerate(header):
        if name or any(row[index] for row in rows):
            columns[name if name and name not in columns else f"{name}_{index + 1}"] = index
    return list(columns), [{name: row[x] for name, x in columns.items()} for row in rows]


def _parse_steps(path: Path, cells: list[str], line_numbers: list[int]) -> np.ndarray:
    """A step is an integer, so a separator before exactly three digits groups them."""
    rows = [[re.sub(r"[.,](?=\d{3}\b)", "", cell)] for cell in cells]
    return _parse_numbers(path, rows, line_numbers, ",").reshape(-1)


def _normalize_numbers(
    path: Path, rows: list[list[str]], line_numbers: list[int], delimiter: str
) -> None:
    """Rewrite in place each number that has a decimal comma, digit groups or a Unicode minus."""
    if delimiter == "," and not re.search(r"[,\s'\u2019\u2212]", "".join(map("".join, rows))):
        return
    positions = [
        (row_index, column_index)
        for row_index, row in enumerate(rows)
        for column_index, cell in enumerate(row)
        if not cell.isdecimal() and _is_number(cell.replace("\N{MINUS SIGN}", "-"))
    ]
    cells = [[rows[row_index][column_index]] for row_index, column_index in positions]
    values = _parse_numbers(path, cells, [line_numbers[x] for x, _ in positions], delimiter)
    for (row_index, column_index), value in zip(positions, values.flat, strict=True):
        rows[row_index][column_index] = str(value)


def _is_number(text: str) -> bool:
    return any(_parse_number(text, decimal) is not None for decimal in ".,")


def _find_header(path: Path, lines: list[str], names: list[str]) -> tuple[int, str, list[str]]:
    """The header's line index, its delimiter, and its column names in lower case."""
    for index, line in enumerate(lines):
        for delimiter in DELIMITERS if "step" in line.lower() else "":
            [cells] = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
            header = [cell.strip().lower() for cell in cells]
            if all(header.count(name) == 1 for name in names):
                return index, delimiter, header
    raise InputError(f"{path} is not UTF-8 text with one column each of {', '.join(names)}.")


def _parse_numbers(
    path: Path, rows: list[list[str]], line_numbers: list[int], delimiter: str
) -> np.ndarray:
    """Parse with the decimal separator that fits every cell."""
    if delimiter == ",":
        with contextlib.suppress(ValueError):
            return np.array(rows, float)
    cells = [cell.strip().replace("\N{MINUS SIGN}", "-") for row in rows for cell in row]
    candidates = [np.array([_parse_number(cell, decimal) for cell in cells]) for decimal in ".,"]
    valid = [values.astype(float) for values in candidates if None not in values]
    if valid and (len(valid) == 1 or np.array_equal(valid[0], valid[1], equal_nan=True)):
        return valid[0]
    if valid:
        index = int(np.argmax(valid[0] != valid[1]))
        problem = "is ambiguous. Save the file without thousands separators, comma-separated"
    else:
        index = max(list(values).index(None) for values in candidates)
        problem = "is not a number"
    line_number = line_numbers[index // len(rows[0])]
    raise InputError(f"{path}, line {line_number}: {cells[index]!r} {problem}.")


def _parse_number(text: str, decimal_separator: str) -> float | None:
    if not NUMBER_PATTERNS[decimal_separator].fullmatch(text):
        return None
    try:
        return float(re.sub(rf"[^\w+\-{decimal_separator}]", "", text).replace(",", "."))
    except ValueError:
        return None
