"""Failures that a user can act on."""

import difflib
import errno
from collections.abc import Iterable


class ArchiverError(Exception):
    """Shown as one line without a traceback, so the message names the cause and, where it can, the fix."""


class RecoverableError(ArchiverError):
    """A nearly full disk, or no network. Unlike after other failures, a worker can still close its files."""


def is_disk_full(error: Exception) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def message_of(error: Exception) -> str:
    """Also of a failure of the system or of SQLite, such as a full disk."""
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    advice = ". Free some space, and run the command again" * is_disk_full(error)
    return f"{place}{error.strerror}{advice}"


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    known = sorted(known)
    close = difflib.get_close_matches(name, known, 1)
    return f": did you mean {close[0]}?" if close else f": choose from {', '.join(known)}"
