"""A CSV file with a `step` column, to which rows are appended by column name."""

import csv
import io
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rlrun.storage.atomic import append_bytes, write_atomically
from rlrun.storage.csv_reader import read_table

type Row = dict[str, Any]


class CsvTable:
    """A file that another program has saved is rewritten in rlrun's dialect before appending."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._columns: list[str] = []
        self._pending_rows: list[Row] = []
        self._signature: tuple[int, int] | None = None  # after this object's last write

    def count_rows(self, last_step: int) -> int:
        return len(self._read_rows(last_step)[1])

    def truncate_rows(self, last_step: int) -> int:
        """Drop the rows after `last_step`, and return the number that remain."""
        return self._rewrite_file(last_step)

    def append_row(self, row: Row) -> None:
        self._pending_rows.append(row)

    def add_columns(self, names: Iterable[str]) -> None:
        """Earlier rows are empty in a new column."""
        if any(x not in self._columns for x in names) or self._signature != self._read_signature():
            self._rewrite_file(math.inf, names)

    def flush(self, durable: bool = False) -> None:
        if (rows := self._pending_rows) or durable:
            self.add_columns({name: None for row in rows for name in row})
            append_bytes(self.path, self._format_rows(rows), durable)
            self._pending_rows, self._signature = [], self._read_signature()

    def _read_rows(self, last_step: float) -> tuple[list[str], list[Row]]:
        return read_table(self.path, last_step) if last_step and self.path.exists() else ([], [])

    def _read_signature(self) -> tuple[int, int] | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return None
        return status.st_size, status.st_mtime_ns

    def _rewrite_file(self, last_step: float, new_columns: Iterable[str] = ()) -> int:
        columns, rows = self._read_rows(last_step)
        self._columns = list(dict.fromkeys([*columns, *new_columns]))
        header = [dict(zip(self._columns, self._columns, strict=True))] if self._columns else []
        write_atomically(self.path, self._format_rows(header + rows))
        self._signature = self._read_signature()
        return len(rows)

    def _format_rows(self, rows: list[Row]) -> bytes:
        text = io.StringIO()
        csv.DictWriter(text, self._columns, lineterminator="\n").writerows(rows)
        return text.getvalue().encode(errors="surrogateescape")
