"""Checkpoints: the last two are kept, and replay is written once, in chunks that they share."""

import contextlib
import logging
from pathlib import Path
from typing import NamedTuple, Protocol

from rlrun.core.errors import InputError
from rlrun.core.state import State
from rlrun.storage.migrations import migrate_checkpoint, migrate_replay_chunk
from rlrun.storage.run_directory import CHECKPOINT_PATTERN
from rlrun.storage.serialization import (
    DamagedFileError,
    find_unstorable_value,
    load_file,
    save_file,
)

KEPT_CHECKPOINT_COUNT = 2
CHUNK_BYTES = 2**26  # bounds the memory that saving and loading take

log = logging.getLogger(__name__)

type Chunk = tuple[int, int]  # a half-open range of rows


class RowStorage(Protocol):
    """A ring buffer of rows, of which only the newest can still change."""

    row_count: int
    row_bytes: int

    @property
    def oldest_row(self) -> int: ...

    def export_rows(self, start: int, stop: int) -> State: ...

    def import_rows(self, start: int, stop: int, rows: State) -> None: ...


class DamagedReplayError(InputError):
    """Every readable checkpoint needs a damaged or missing replay chunk."""


class Checkpoint(NamedTuple):
    state: State
    config: State | None  # None in a checkpoint of format 1
    chunks: list[Chunk]
    lost_rows: list[Chunk]  # the chunks that could not be imported


class CheckpointStore:
    def __init__(self, directory: Path, storage: RowStorage | None) -> None:
        self.directory, self.storage = directory, storage
        self._chunks: dict[Path, list[Chunk]] = {}  # of each valid checkpoint, oldest first
        self._retained_files: set[Path] = set()
        self._first_unsaved_row = 0
        self._saved_row_count = 0  # by this process

    def save_checkpoint(self, step: int, state: State, config: State) -> None:
        path = self._get_checkpoint_path(step)
        chunks = self._save_new_rows(self.storage) if self.storage is not None else []
        save_file(path, {"state": state, "config": config, "chunks": chunks})
        self._chunks = dict([*(self._chunks | {path: chunks}).items()][-KEPT_CHECKPOINT_COUNT:])
        if path in self._retained_files:
            self.retain_checkpoint(step)
        self.remove_unused_files()

    def retain_checkpoint(self, step: int | None) -> None:
        """Keep the checkpoint of `step` besides the newest ones, in place of an earlier choice."""
        self._retained_files = set()
        if step is not None:
            path = self._get_checkpoint_path(step)
            with contextlib.suppress(DamagedFileError):  # reported if a resume needs it
                chunks = self._chunks.get(path) or _read_checkpoint(path).chunks
                self._retained_files = {path, *map(self._get_chunk_path, chunks)}

    def remove_unused_files(self) -> None:
        used = {self._get_chunk_path(chunk) for kept in self._chunks.values() for chunk in kept}
        used |= self._retained_files | self._chunks.keys()
        for file in [*self._list_checkpoints(), *self.directory.glob("replay/*rows_*")]:
            if file not in used:
                file.unlink()

    def read_newest_config(self) -> State | None:
        for path in self._list_checkpoints():
            with contextlib.suppress(DamagedFileError):
                return _read_checkpoint(path).config
        return None

    def load_checkpoint(
        self, step: int | None = None, skip_damaged: bool = False
    ) -> Checkpoint | None:
        """The newest intact checkpoint, or that of `step`. Its rows are imported into the storage.

        If none is intact, `skip_damaged` accepts the newest one that lacks only replay chunks.
        """
        errors: list[str] = []
        readable_paths = []
        for path in self._list_checkpoints() if step is None else [self._get_checkpoint_path(step)]:
            try:
                checkpoint = _read_checkpoint(path)
            except DamagedFileError as error:
                errors.append(str(error))
                continue
            readable_paths.append(path)
            if not self._import_chunks(path, checkpoint, errors).lost_rows:
                if errors:
                    log.warning("%s Resuming from the previous checkpoint, %s.", errors[0], path)
                return checkpoint
        if not errors:
            return None
        message = " ".join(dict.fromkeys(errors))
        if not readable_paths:
            raise InputError(
                f"{message} No undamaged checkpoint is left. "
                "Restore one from a backup, or start anew with `rlrun repeat`."
            )
        if not skip_damaged:
            raise DamagedReplayError(message)
        log.warning("%s Resuming without the damaged transitions.", message)
        return self._import_chunks(readable_paths[0], _read_checkpoint(readable_paths[0]), [])

    def _import_chunks(self, path: Path, checkpoint: Checkpoint, errors: list[str]) -> Checkpoint:
        """Continue from `checkpoint`. A message for each lost chunk is appended to `errors`."""
        lost_rows = []
        for chunk in checkpoint.chunks if self.storage is not None else ():
            assert self.storage is not None
            try:
                rows = load_file(self._get_chunk_path(chunk), migrate_replay_chunk)
            except DamagedFileError as error:
                errors.append(str(error))
                lost_rows.append(chunk)
            else:
                self.storage.import_rows(*chunk, rows)
        self._chunks = {path: [chunk for chunk in checkpoint.chunks if chunk not in lost_rows]}
        self._first_unsaved_row = max((stop - 1 for _, stop in checkpoint.chunks), default=0)
        return checkpoint._replace(lost_rows=lost_rows)

    def _save_new_rows(self, storage: RowStorage) -> list[Chunk]:
        previous = next(reversed(self._chunks.values()), [])
        chunks = [chunk for chunk in previous if chunk[1] > storage.oldest_row]
        if self._saved_row_count == storage.row_count:
            return chunks
        first = max(self._first_unsaved_row, storage.oldest_row)
        length = max(CHUNK_BYTES // storage.row_bytes, 1)
        for start in range(first, storage.row_count, length):
            chunks.append((start, min(start + length, storage.row_count)))
            save_file(self._get_chunk_path(chunks[-1]), storage.export_rows(*chunks[-1]))
        self._saved_row_count = storage.row_count
        self._first_unsaved_row = storage.row_count - 1  # the newest row can still change
        return chunks

    def _list_checkpoints(self) -> list[Path]:
        """Newest first."""
        return sorted(self.directory.glob(CHECKPOINT_PATTERN), reverse=True)

    def _get_checkpoint_path(self, step: int) -> Path:
        return self.directory / f"step_{step:012d}.pt"

    def _get_chunk_path(self, chunk: Chunk) -> Path:
        return self.directory / "replay" / "rows_{:012d}_{:012d}.pt".format(*chunk)


def _read_checkpoint(path: Path) -> Checkpoint:
    content = load_file(path, migrate_checkpoint)
    try:
        chunks = [(start, stop) for start, stop in content["chunks"]]
        return Checkpoint(content["state"], content["config"], chunks, [])
    except KeyError as error:
        raise InputError(f"{path} is not a complete checkpoint: it lacks {error}.") from error


def check_user_state(state: State, error_class: type[Exception]) -> None:
    """Refuse a `saved` attribute that a checkpoint could write, but not read again."""
    for name in ("agent", "callbacks"):
        if description := find_unstorable_value(state[name], name):
            raise error_class(
                f"{description}, which a checkpoint cannot store. Use numbers, strings, arrays, "
                "tensors, and lists or dicts of those, or remove the attribute from `saved`."
            )
