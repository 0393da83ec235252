"""The table of an imported file: where its captures lie, and what it takes to read them as ours.

It is a SQLite file that is replaced whole, and never changed. `archiver repair` can make it again.
"""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from archiver.files import Draft
from archiver.formats import refuse_newer

FORMAT_VERSION = 1
SHOWN = "shown"  # the kind of an entry that is no part of the index, and so of no replay or export


class Entry(NamedTuple):
    """A capture, a record of a WAT or WET file, or one that tells what a browser showed."""

    offset: int
    end: int
    size: int  # of the stored block
    kind: str  # "response" or "revisit" for a capture
    url: str
    micros: int
    id: str
    status: int = 0
    digest: str = ""  # ours; for a revisit, that of its original
    stated_digest: str = ""  # in the spelling of `digests.canonical`
    head: bytes = b""  # made up, or the original's: goes before a payload, or in place of a revisit's block
    metadata: str = ""  # lines of a metadata record
    is_flawed: bool = False  # cut off, or not as its digest says
    etag: str = ""
    # The rest is of revisits. First what they say of the original, then what was found.
    of_id: str = ""
    of_url: str = ""
    of_micros: int | None = None
    original_url: str = ""
    original_micros: int | None = None
    links: bytes = b""  # JSON, deflated
    is_settled: bool = True  # no later import can bring a better original


COLUMNS = ", ".join(f'"{name}"' for name in Entry._fields)
INSERT = f"INSERT INTO entries VALUES ({', '.join('?' * len(Entry._fields))})"
SCHEMA = f"""
CREATE TABLE entries ({COLUMNS.replace(",", " INTEGER PRIMARY KEY,", 1)});
CREATE INDEX unsettled ON entries (offset) WHERE NOT is_settled;
CREATE INDEX shown ON entries (url) WHERE kind = '{SHOWN}';
PRAGMA user_version = {FORMAT_VERSION};
"""


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """Raises OSError if it is missing or damaged, as the imported file itself would."""
    try:
        uri = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
        with closing(sqlite3.connect(uri, uri=True, check_same_thread=False)) as db:
            refuse_newer(path, db.execute("PRAGMA user_version").fetchone()[0], FORMAT_VERSION)
            yield db
    except sqlite3.DatabaseError as error:
        cause = "the table of an imported file is missing or damaged: run `archiver repair`"
        raise OSError(errno.EIO, cause, str(path)) from error


def entries(path: Path, condition: str = "1", *values: object) -> Iterator[Entry]:
    with reading(path) as db:
        query = f"SELECT {COLUMNS} FROM entries WHERE {condition} ORDER BY offset"
        yield from map(Entry._make, db.execute(query, values))


@contextmanager
def writing(path: Path, *, anew: bool) -> Iterator[sqlite3.Connection]:
    with Draft(path) as draft:
        with closing(sqlite3.connect(draft.new_path())) as db:
            db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
            if anew:
                db.executescript(SCHEMA)
            else:
                with reading(path) as old:
                    old.backup(db)
            yield db
            db.commit()
        draft.publish()
