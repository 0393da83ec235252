"""The one way to open DuckDB: within a memory limit, spilling to disk, and never reaching the network."""

import glob
import secrets
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa

from archiver.analysis.extras import require
from archiver.collection.access import Access
from archiver.errors import ArchiverError
from archiver.web.urls.domains import domain_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Database: TypeAlias = "DuckDBPyConnection"  # by name, as DuckDB is an extra

DEFAULT_MEMORY = 2_000_000_000
LEAST_MEMORY = 100_000_000
MEMORY_PER_THREAD = 500_000_000  # with less, a thread's share of a large grouping cannot spill
BATCH_ROWS = 10_000

# A normalised URL takes the first branch of url_host, which is faster than capturing a group.
_MACROS = r"""
CREATE MACRO url_host(url) AS CASE
    WHEN regexp_matches(url, '^https?://[a-z0-9.-]*[a-z0-9]/') THEN split_part(url, '/', 3)
    ELSE nullif(rtrim(lower(
        regexp_extract(url, '^\s*(?i:https?)://(?:[^/?#]*@)?(\[[^\]/]*\]|[^/?#:\s]*)', 1)), '.'), '')
    END;
CREATE MACRO url_origin(url) AS
    lower(regexp_replace(regexp_extract(url, '(?i:https?)://[^/?#\s]*'), '//.*@', '//'));
CREATE MACRO without_www(host) AS
    CASE WHEN starts_with(host, 'www.') AND contains(host[5:], '.') THEN host[5:] ELSE host END;
CREATE MACRO host_tld(host) AS nullif(regexp_extract(host, '\.([^.\]]*[^.\]0-9][^.\]]*)$', 1), '');
"""


@contextmanager
def open_database(memory: int = DEFAULT_MEMORY, spill: Path | None = None) -> Iterator[Database]:
    """An empty database. What does not fit in `memory` bytes goes to a passing folder inside `spill`.

    Its SQL has url_host(url), NULL unless http(s); url_origin(url); without_www(host); host_tld(host), NULL
    for an address; and registered_domain(host), which calls Python: give it distinct hosts.
    """
    duckdb = require("duckdb")
    if memory < LEAST_MEMORY:
        raise ArchiverError(f"{memory:,} bytes of memory are too few: give at least 100MB, with the unit")
    with _spill_folder(spill) as folder:
        settings = {
            "memory_limit": f"{memory}B",
            "temp_directory": folder,
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
        }
        try:
            with duckdb.connect(config=settings) as db:
                threads = min(one(db, "SELECT current_setting('threads')"), memory // MEMORY_PER_THREAD or 1)
                db.execute(f"SET threads = {threads}; SET enable_progress_bar = false")
                db.execute("SET TimeZone = 'UTC'")
                db.execute(_MACROS)
                db.create_function("registered_domain", _domains, ["VARCHAR"], "VARCHAR", type="arrow")
                yield db
        except duckdb.OutOfMemoryException as error:
            raise ArchiverError(f"out of room; raise --memory, or move --spill: {cause(error)}") from error
        except duckdb.IOException as error:
            raise ArchiverError(cause(error)) from error


def shown(db: Database, access: Access, *columns: str) -> str:
    """A condition that holds for the rows without a hidden URL in these columns."""
    if not access:
        return "true"
    name = f"is_shown_{secrets.token_hex(8)}"  # each collection has its own list
    db.create_function(name, access.is_shown, ["VARCHAR"], "BOOLEAN", type="arrow")  # type: ignore[call-overload]
    return " AND ".join(f"coalesce({name}({column}::VARCHAR), true)" for column in columns)


def one(db: Database, query: str, *parameters: object) -> Any:
    """The value of a query that gives one row of one column."""
    [(value,)] = db.execute(query, parameters).fetchall()
    return value


def records(db: Database, query: str, *parameters: object) -> list[dict[str, Any]]:
    """The rows of a query, by column name."""
    names = [column[0] for column in db.execute(query, parameters).description]
    return [dict(zip(names, row, strict=True)) for row in db.fetchall()]


def stream(db: Database, query: str) -> Iterator[tuple[Any, ...]]:
    """The rows of a query, in flat memory. Run no other query meanwhile."""
    db.execute(query)
    while rows := db.fetchmany(BATCH_ROWS):
        yield from rows


def literal_paths(paths: Iterable[Path]) -> list[str]:
    """For DuckDB's readers, which would take "[" and "*" for patterns, and "~" or "s3:" for places."""
    return [glob.escape(str(path.absolute())) for path in paths]


def cause(error: Exception) -> str:
    """DuckDB's message, without the query and the advice that follow it."""
    return str(error).partition("\n")[0]


def _spill_folder(parent: Path | None) -> tempfile.TemporaryDirectory[str]:
    try:
        if parent:
            parent.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix="archiver-spill-", dir=parent)
    except OSError as error:
        raise ArchiverError(f"cannot spill to {error.filename}: {error.strerror}") from error


def _domains(hosts: Any) -> Any:
    return pa.array(map(domain_of, hosts.to_pylist()), pa.string())
