"""The entry point: dispatches a command, and turns errors into messages and exit statuses."""

import gc
import importlib
import io
import logging
import os
import select
import signal
import sys
import traceback
from collections.abc import Sequence

from rlrun.cli.arguments import parse_arguments
from rlrun.core.credentials import redact_text
from rlrun.core.errors import Interrupted, RlrunError, format_error


class _RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact_text(super().format(record))


def main(argv: Sequence[str] | None = None) -> int:
    logger, handler = logging.getLogger("rlrun"), logging.StreamHandler()
    handler.setFormatter(_RedactingFormatter())
    logger.addHandler(handler)
    try:
        command, args = parse_arguments(sys.argv[1:] if argv is None else list(argv))
        status = importlib.import_module(f"rlrun.cli.{command}").run_command(args)
        sys.stdout.flush()
        return status
    except Interrupted as interruption:
        return interruption.exit_status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except Exception as error:
        if isinstance(error, BrokenPipeError) and _is_stdout_closed():
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
            return 128 + signal.SIGPIPE
        if isinstance(error, RlrunError) and os.environ.get("HYDRA_FULL_ERROR") == "1":
            print(redact_text(traceback.format_exc()), file=sys.stderr)
        print("rlrun:", format_error(error), file=sys.stderr)
        return error.exit_status if isinstance(error, RlrunError) else 1
    finally:
        logger.removeHandler(handler)


def run_process() -> int:
    """Run `main` with settings that affect the whole process."""
    _configure_stdout()
    gc.set_threshold(100_000)  # collecting among torch's objects would cost a second
    status = main()
    # Freezing skips the collection at exit. These modules would report their objects as leaks.
    if sys.modules.keys().isdisjoint(("triton", "ale_py")):
        gc.freeze()
    return status


def _configure_stdout() -> None:
    """Write UTF-8, in which YAML files are read, unless a terminal declares another charset."""
    stdout = sys.stdout
    if isinstance(stdout, io.TextIOWrapper):
        if stdout.isatty() and stdout.encoding not in ("ascii", "utf-8"):
            stdout.reconfigure(errors="backslashreplace")
        else:
            stdout.reconfigure(encoding="utf-8", errors="surrogateescape")


def _is_stdout_closed() -> bool:
    """Tell a reader that left, as `head` does, from a broken pipe of the user's env."""
    poller = select.poll()
    poller.register(1, select.POLLERR)
    return bool(poller.poll(0))
