"""Every stored format has a version, and a newer one is refused."""

import fcntl
import json
import sqlite3
from pathlib import Path
from typing import Any

from archiver.errors import ArchiverError
from archiver.files import descriptor_of

BUSY_SECONDS = 600  # that a database waits for another process


def refuse_newer(what: object, version: int, known: int) -> None:
    if version > known:
        raise ArchiverError(
            f"{what} has format version {version}, and this archiver reads up to {known}: upgrade archiver"
        )


def read_document(path: Path, known: int) -> dict[str, Any]:
    """A JSON object with a `format_version`; empty if there is no such file."""
    try:
        document: dict[str, Any] = json.loads(path.read_bytes())
        version = int(document["format_version"])
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise ArchiverError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, LookupError, TypeError) as error:
        raise ArchiverError(f"{path} is damaged: {error}") from error
    refuse_newer(path, version, known)
    return document


def open_database(path: Path, known: int, schema: str, pragmas: str, advice: str = "") -> sqlite3.Connection:
    """A SQLite file that processes can share, made with `schema` if it is new. Transactions are explicit."""
    try:
        db = sqlite3.connect(path, BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        version = db.execute("PRAGMA user_version").fetchone()[0]
        refuse_newer(path, version, known)
        if not version:
            with descriptor_of(path.parent) as folder:
                fcntl.flock(folder, fcntl.LOCK_EX)  # SQLite does not wait for another process to turn WAL on
                db.executescript("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL;")
                db.executescript(f"BEGIN IMMEDIATE; {schema} PRAGMA user_version = {known}; COMMIT;")
        db.executescript(pragmas)
    except sqlite3.DatabaseError as error:
        raise ArchiverError(f"cannot open {path}: {error}{advice}") from error
    return db
