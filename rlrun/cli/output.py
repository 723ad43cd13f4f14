"""Formatting paths and tables for the terminal."""

import shlex
from collections.abc import Sequence
from pathlib import Path


def quote_path(path: Path) -> str:
    """Return `path` as a shell word that cannot be taken for an option."""
    text = str(path)
    return shlex.quote(f"./{text}" if text.startswith("-") else text)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Align the columns without wrapping or truncating, so that a pipe gets complete values."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        print("  ".join(map(str.ljust, row, widths, strict=False)).rstrip())
