"""TensorBoard event files."""

import os
import re
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import google_crc32c
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams import metadata, plugin_data_pb2

from rlrun.core.settings import flatten_dict
from rlrun.core.transition import EpisodeRecord
from rlrun.loggers.base import Logger, Row
from rlrun.storage.atomic import append_bytes

if TYPE_CHECKING:
    from rlrun.training.trainer import Trainer

# Other writers, such as a user's callback, add a host name. Their files are left alone.
FILE_NAME_PATTERN = re.compile(r"events\.out\.tfevents\.\d+")


class TensorBoardLogger(Logger):
    """A resume truncates the files to their sizes at the checkpoint, so each tag has one curve."""

    saved = ("file_sizes",)

    def __init__(self, directory: Path) -> None:
        self.file_sizes: dict[str, int] = {}
        # Each resume has a new file, so that a running TensorBoard keeps reading.
        self._path = directory / f"events.out.tfevents.{time.time_ns()}"
        self._pending = bytearray()

    def on_train_start(self, trainer: Trainer) -> None:
        self._path.parent.mkdir(exist_ok=True)
        for file in self._path.parent.glob("events.*"):
            if file.name in self.file_sizes:
                os.truncate(file, min(self.file_sizes[file.name], file.stat().st_size))
            elif FILE_NAME_PATTERN.fullmatch(file.name):
                file.unlink()
        self._append_event(Event(file_version="brain.Event:2"))
        hyperparameters = _create_hparams_summary(flatten_dict(trainer.config.to_dict()))
        self._append_event(Event(summary=hyperparameters))
        self.flush()

    def on_episode_end(self, trainer: Trainer, episode: EpisodeRecord) -> None:
        # Time is not a column, so that episodes.csv is the same however a run was interrupted.
        row = {"return": episode.score, "length": episode.length, **episode.columns}
        if (actor := row.pop("actor", None)) is not None:
            self.log_row(f"actor_{actor}", episode.step, {"return": episode.score})
        self.log_row("episode", episode.step, row | {"seconds": trainer.timer.total_seconds})

    def log_row(self, group: str, step: int, row: Row) -> None:
        event = Event(step=step, summary=Summary())
        for name, value in row.items():
            event.summary.value.add(tag=f"{group}/{name}", simple_value=value)
        self._append_event(event)

    def flush(self, durable: bool = False) -> None:
        self.file_sizes[self._path.name] = append_bytes(self._path, bytes(self._pending), durable)
        self._pending.clear()

    def _append_event(self, event: Event) -> None:
        event.wall_time = time.time()
        data = event.SerializeToString()
        self._pending += _append_checksum(len(data).to_bytes(8, "little")) + _append_checksum(data)


def _append_checksum(data: bytes) -> bytes:
    """A TFRecord's masked CRC-32C. TensorBoard's own writer computes it slowly, in Python."""
    crc = google_crc32c.value(data)
    return data + (((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32).to_bytes(4, "little")


def _create_hparams_summary(settings: dict[str, Any]) -> Summary:
    data = plugin_data_pb2.HParamsPluginData()
    for key, value in settings.items():
        entry = data.session_start_info.hparams[key]
        if type(value) in (int, float):
            entry.number_value = value
        else:
            entry.string_value = str(value)
    summary_metadata = metadata.create_summary_metadata(data)
    tag = metadata.SESSION_START_INFO_TAG
    return Summary(value=[Summary.Value(tag=tag, metadata=summary_metadata)])
