"""A row for each capture in a collection's indexes, as Arrow batches."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from archiver.analysis.captures.period import ALWAYS, Period
from archiver.collection.access import Access
from archiver.collection.indexes.cdxj import REVISIT
from archiver.collection.layout import INDEX, Collection, crawl_of
from archiver.collection.warc.urns import INDEX_PREFIXES
from archiver.errors import ArchiverError
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

FORMAT_VERSION = 1
BATCH_ROWS = 10_000
TIME = pa.timestamp("us", "UTC")
SCHEMA = pa.schema(
    {
        "url": pa.string(),
        "url_key": pa.string(),
        "host": pa.string(),
        "domain": pa.string(),
        "crawl_time": TIME,
        "status": pa.int16(),
        "mime": pa.string(),
        "is_revisit": pa.bool_(),
        "method": pa.string(),
        "length": pa.int64(),
        "digest": pa.string(),
        "crawl": pa.string(),
        "warc": pa.string(),
        "offset": pa.int64(),
    },
    metadata={"archiver.format_version": str(FORMAT_VERSION)},
)

_FIELDS = ("url", "mime", "status", "digest", "length", "offset", "filename", "method", "referrer")
_ENTRY = pa.schema(dict.fromkeys(_FIELDS, pa.string()))
_IS_REVISIT = f'"mime": "{REVISIT}"'.encode()


def capture_batches(collection: Collection, access: Access, period: Period = ALWAYS) -> Iterator[Any]:
    """WARC by WARC, in the order of each index. Renderings are no captures."""
    with closing(_Types(collection, _indexes(collection, period))) as types:
        for batch in index_batches(collection, access, period):
            yield _rows(batch, types)


def index_batches(collection: Collection, access: Access, period: Period = ALWAYS) -> Iterator[Any]:
    """The same captures with only the fields of their index lines, which is several times faster."""
    for index in _indexes(collection, period):
        for batch in _entries(index):
            if batch := access.shown(period.within(batch), "url", "referrer"):  # only a POST has a referrer
                yield batch


def _indexes(collection: Collection, period: Period = ALWAYS) -> list[Path]:
    """A copy of a collection that is made for study may have indexes without their WARCs."""
    found = () if period.crawls else collection.indexes.glob(f"*{INDEX}")
    return sorted({*map(collection.index_path, period.warcs(collection)), *found})


class _Types:
    """The index gives a revisit no type: it has that of its original. They wait in a temporary database."""

    def __init__(self, collection: Collection, indexes: list[Path]) -> None:
        self._db = db = sqlite3.connect("")
        db.execute("CREATE TABLE types (digest TEXT PRIMARY KEY, mime TEXT) WITHOUT ROWID")
        for index in indexes:
            for batch in _entries(index, _IS_REVISIT):
                db.executemany("INSERT OR IGNORE INTO types (digest) VALUES (?)", _tuples(batch, "digest"))
        for index in _indexes(collection) if db.total_changes else ():
            for batch in _entries(index):
                originals = _tuples(batch.filter(pc.not_equal(batch["mime"], REVISIT)), "mime", "digest")
                db.executemany("UPDATE types SET mime = ? WHERE digest = ? AND mime IS NULL", originals)

    def of(self, digest: str) -> str | None:
        row = self._db.execute("SELECT mime FROM types WHERE digest = ?", (digest,)).fetchone()
        return row[0] if row else None

    def close(self) -> None:
        self._db.close()


def _tuples(batch: Any, *names: str) -> Iterator[tuple[Any, ...]]:
    return zip(*(batch[name].to_pylist() for name in names), strict=True)


def _entries(path: Path, containing: bytes = b"") -> Iterator[Any]:
    try:
        with path.open("rb") as index:
            lines = (line for line in index if containing in line and not line.startswith(INDEX_PREFIXES))
            while parts := [line.split(b" ", 2) for line in islice(lines, BATCH_ROWS)]:
                keys, stamps, fields = zip(*parts, strict=True)
                batch = pa.RecordBatch.from_pylist(list(map(orjson.loads, fields)), _ENTRY)
                columns = {name: batch[name] for name in _FIELDS}
                columns |= {name: batch[name].cast(pa.int64()) for name in ("status", "length", "offset")}
                times = pc.strptime(pa.array(stamps, pa.string()), "%Y%m%d%H%M%S", "us").cast(TIME)
                if any(batch[name].null_count for name in ("url", "mime", "digest", "filename")):
                    raise LookupError
                yield pa.record_batch(columns | {"url_key": pa.array(keys, pa.string()), "crawl_time": times})
    except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ArchiverError(
            f"{path} is missing or damaged: run `archiver repair {path.parents[1]}`"
        ) from error


def _rows(batch: Any, types: _Types) -> Any:
    hosts = list(map(host_of, batch["url"].to_pylist()))
    mimes = [
        types.of(digest) if mime == REVISIT else mime for mime, digest in _tuples(batch, "mime", "digest")
    ]
    crawls = {warc: crawl_of(warc) for warc in pc.unique(batch["filename"]).to_pylist()}
    digests = batch["digest"]
    columns = {name: batch[name] for name in batch.schema.names} | {
        "host": hosts,
        "domain": list(map(domain_of, hosts)),
        "mime": [mime.lower() if mime and mime != "unk" else None for mime in mimes],
        "is_revisit": pc.equal(batch["mime"], REVISIT),
        "method": batch["method"].fill_null("GET"),
        "digest": pc.replace_substring_regex(digests, "^([^:]+)$", r"sha1:\1"),  # as the WARC has it
        "crawl": list(map(crawls.get, batch["filename"].to_pylist())),
        "warc": batch["filename"],
    }
    return pa.RecordBatch.from_pydict(columns, SCHEMA)
