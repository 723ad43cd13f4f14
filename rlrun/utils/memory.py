"""Refusing a run whose buffers would exceed the machine's memory."""

from rlrun.core.errors import InputError
from rlrun.utils.resources import PROCESS_BYTES, get_memory_limit


class MemoryBudget:
    def __init__(self) -> None:
        self.reserved_bytes = 0

    def reserve_bytes(self, byte_count: int, setting: str) -> None:
        """`setting` is the `key=value` that requires this memory."""
        self.reserved_bytes += byte_count
        if self.reserved_bytes > (limit := get_memory_limit()) - PROCESS_BYTES:
            raise InputError(
                f"{setting} needs {byte_count / 1e9:,.1f} GB of memory, and this machine allows "
                f"{limit / 1e9:,.1f} GB in all. Make it smaller."
            )
