"""The served folder: fit to use, and open in one app at a time."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.files import try_lock

DATABASE = "archiver.sqlite3"
ADDRESS = Path("var", "serve.address")  # where the app was last reached


@contextmanager
def opened(folder: Path) -> Iterator[None]:
    if (folder / "collection.json").exists():
        raise ArchiverError(
            f"{folder} is a collection. Give the folder that holds your collections, such as {folder.parent}"
        )
    if folder.exists() and not folder.is_dir():
        raise ArchiverError(f"{folder} is a file. Give a folder, which may be a new one")
    for path in (folder, folder / "var", folder / DATABASE):
        if path.exists() and not os.access(path, os.R_OK | os.W_OK):
            raise ArchiverError(f"cannot write to {path}, where the app keeps its users and sites")
    (folder / "var").mkdir(parents=True, exist_ok=True)
    if not (lock := try_lock(folder / "var" / "serve.lock")):
        place = f", at {(folder / ADDRESS).read_text()}/" if (folder / ADDRESS).exists() else ""
        raise ArchiverError(f"another `archiver serve` has {folder} open{place}")
    with lock:
        yield


def checked_database(folder: Path) -> Path:
    database = folder / DATABASE
    if not database.exists():
        database.touch(0o600)  # it holds password hashes and keys
    try:
        with closing(sqlite3.connect(database, timeout=60)) as db:
            finding = db.execute("PRAGMA quick_check(1)").fetchone()[0]
    except sqlite3.OperationalError:  # such as a full disk
        raise
    except sqlite3.DatabaseError as error:
        finding = str(error)
    if finding != "ok":
        raise ArchiverError(
            f"{database} is damaged ({finding.splitlines()[-1]}). The collections are not affected. "
            "Put back a backup of it, or move it away to start without users, sites and decisions"
        )
    return database
