"""What a tracker's library must do. Only an upload process creates a client."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from rlrun.loggers.tracker_files import MetricRecord, VideoRecord


class TrackerClient(ABC):
    """The constructor creates the tracker's run, or reopens the one in `UploadState.run_id`."""

    # Whether the library queues what it is given, so that only `finish_run` confirms delivery.
    is_buffered: ClassVar[bool]

    @abstractmethod
    def log_records(self, records: Sequence[MetricRecord | VideoRecord]) -> None:
        """`records` are in the order of their steps."""

    @abstractmethod
    def finish_run(self, summary: dict[str, Any], models: Sequence[Path]) -> None: ...
