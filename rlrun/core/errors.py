"""The errors that rlrun reports in one message, and their exit statuses."""

import difflib
import traceback
from collections.abc import Iterable

from rlrun.core.credentials import redact_text

# With this many choices, a message names the nearest one instead of listing them.
MAX_LISTED_CHOICES = 30


class RlrunError(Exception):
    exit_status = 1

    def __init__(self, *args: object) -> None:
        super().__init__(*(redact_text(x) if isinstance(x, str) else x for x in args))


class InputError(RlrunError, ValueError):
    """The config, an argument or a file cannot be used. No work was started."""

    exit_status = 2


class RunError(RlrunError, RuntimeError):
    """A run failed after it had started."""


class Interrupted(KeyboardInterrupt):
    """A signal stopped the run, after it was saved."""

    def __init__(self, signal_number: int) -> None:
        super().__init__(signal_number)
        self.signal_number = signal_number
        self.exit_status = 128 + signal_number


def format_error(error: Exception) -> str:
    """Return the message of an `RlrunError`, or the traceback of any other exception."""
    if isinstance(error, RlrunError):
        return redact_text(" ".join([str(error), *getattr(error, "__notes__", ())]))
    return redact_text("".join(traceback.format_exception(error)).rstrip())


def suggest_name(name: object, choices: Iterable[str]) -> str:
    """Suggest the nearest of `choices`, or list them when they are few and none is near."""
    choices = sorted(choices)
    cutoff = 0.6 if len(choices) < MAX_LISTED_CHOICES else 0.0
    nearest = difflib.get_close_matches(str(name), choices, n=1, cutoff=cutoff)
    return f"Did you mean {nearest[0]}?" if nearest else f"Choose from: {', '.join(choices)}."
