"""Why a run fails, and the guard that ends it."""

import errno
import sqlite3
from collections.abc import Callable

from archiver.errors import ArchiverError

EXPECTED = (ArchiverError, OSError, sqlite3.OperationalError)  # these need no traceback


class Guard:
    """Any error in a `with` block ends the block, and aborts the crawl.

    It is a class since every page passes seven, and contextlib's take five times as long.
    """

    def __init__(self, abort: Callable[[BaseException], None]) -> None:
        self.abort = abort

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, Exception):
            self.abort(error)
        return isinstance(error, Exception)


def explain(error: BaseException) -> str:
    is_full = (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)) or (
        getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    )
    if is_full:
        return "the disk is full. Free some space, and the same command continues the crawl"
    return str(error) if isinstance(error, ArchiverError | OSError) else f"{type(error).__name__}: {error}"
