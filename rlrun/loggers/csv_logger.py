"""episodes.csv, evaluations.csv and progress.csv."""

from pathlib import Path
from typing import TYPE_CHECKING

from rlrun.core.errors import InputError
from rlrun.core.state import State
from rlrun.loggers.base import Logger, Row
from rlrun.storage.csv_table import CsvTable

if TYPE_CHECKING:
    from rlrun.training.trainer import Trainer

FILE_NAMES = {"episode": "episodes.csv", "eval": "evaluations.csv", "time": "progress.csv"}


class CsvLogger(Logger):
    """A resume keeps each table's rows up to the step that the checkpoint recorded for it."""

    saved = ("last_steps", "row_counts")

    def __init__(self, directory: Path) -> None:
        self._tables = {group: CsvTable(directory / name) for group, name in FILE_NAMES.items()}
        self.last_steps = dict.fromkeys(FILE_NAMES, 0)
        self.row_counts = dict.fromkeys(FILE_NAMES, 0)

    def load_state_dict(self, state: State) -> None:
        super().load_state_dict(state)
        for group, table in self._tables.items():
            if table.count_rows(self.last_steps[group]) < self.row_counts[group]:
                raise InputError(f"{table.path} has lost rows since the checkpoint. Restore it.")

    def on_train_start(self, trainer: Trainer) -> None:
        for group, table in self._tables.items():
            self.row_counts[group] = table.truncate_rows(self.last_steps[group])

    def log_row(self, group: str, step: int, row: Row) -> None:
        if group in self._tables:
            self._tables[group].append_row({"step": step} | row)
            self.last_steps[group] = step
            self.row_counts[group] += 1

    def flush(self, durable: bool = False) -> None:
        for table in self._tables.values():
            table.flush(durable)

    def on_train_end(self, trainer: Trainer) -> None:
        self.flush()
        self._tables["episode"].add_columns(["step", "return", "length"])  # even with no episode
