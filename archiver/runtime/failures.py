"""Why a run fails."""

import errno
import sqlite3

from archiver.errors import ArchiverError

EXPECTED = (ArchiverError, OSError, sqlite3.OperationalError)  # these need no traceback


class RecoverableError(ArchiverError):
    """A nearly full disk, or no network. Unlike after other failures, a worker can still close its files."""


def explain(error: BaseException) -> str:
    is_full = (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)) or (
        getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    )
    if is_full:
        return "the disk is full. Free some space, and the same command continues the crawl"
    return str(error) if isinstance(error, ArchiverError | OSError) else f"{type(error).__name__}: {error}"
