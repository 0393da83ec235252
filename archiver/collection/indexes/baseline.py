"""The captures of another archive, from its CDX or CDXJ indexes, as originals for revisits."""

import gzip
import json
import re
import sqlite3
from base64 import b32encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from archiver.collection.indexes.captures import has_payload, stored_head
from archiver.collection.layout import INDEX_304, parse_warc_name
from archiver.collection.warc.reader import record_at
from archiver.collection.warc.records import Original
from archiver.errors import ArchiverError

FORMAT_VERSION = 2
ROWS_AT_ONCE = 10_000
_SUFFIXES = (".cdx", ".cdxj", ".cdx.gz", ".cdxj.gz")
_USUAL_LEGEND = "N b a m s k r M S V g"  # for a file without one; the shorter forms start the same way
_LETTERS = {
    "a": "url",
    "b": "time",
    "m": "mime",
    "s": "status",
    "k": "digest",
    "V": "offset",
    "g": "filename",
}
_BASE32, _HEX = re.compile(r"[A-Z2-7]{32}"), re.compile(r"[0-9A-F]{40}")


class Row(NamedTuple):
    digest: str
    url: str
    micros: int
    warc: str  # empty if another crawler wrote it
    offset: int


def index_files(paths: Iterable[Path]) -> list[Path]:
    """Each path is an index, a folder of them, or a collection."""
    files = []
    for path in paths:
        if path.is_dir():
            folder = path / "indexes" if (path / "indexes").is_dir() else path
            found = sorted(
                file
                for file in folder.iterdir()
                if file.name.endswith(_SUFFIXES) and not file.name.endswith(INDEX_304)
            )
        else:
            found = [path] if path.exists() else []
        if not found:
            raise ArchiverError(f"the baseline {path} is not a CDX or CDXJ file, or a folder that holds some")
        files += found
    return files


def load_baseline(files: Sequence[Path], database: Path) -> None:
    """Make `database` hold these indexes. It is only a cache, and is made anew when they have changed."""
    source = json.dumps([FORMAT_VERSION, *((str(f), f.stat().st_size, f.stat().st_mtime_ns) for f in files)])
    with closing(sqlite3.connect(database, 3600, isolation_level=None)) as db, db:
        db.execute("BEGIN IMMEDIATE")
        db.execute("CREATE TABLE IF NOT EXISTS source (files)")
        if db.execute("SELECT files FROM source").fetchall() != [(source,)]:
            db.execute("DELETE FROM source")
            db.execute("DROP TABLE IF EXISTS originals")
            db.execute("DROP TABLE IF EXISTS uncompressed")
            db.execute("CREATE TABLE originals (digest PRIMARY KEY, url, micros, path, offset) WITHOUT ROWID")
            db.execute("CREATE TABLE uncompressed (site PRIMARY KEY) WITHOUT ROWID")
            for file in files:
                _load(file, db)
            db.execute("INSERT INTO source VALUES (?)", (source,))


def _load(index: Path, db: sqlite3.Connection) -> None:
    archive, rows = index.absolute().parent.parent / "archive", _read(index)
    is_at_hand = archive.is_dir()
    while batch := list(islice(rows, ROWS_AT_ONCE)):
        db.executemany(
            "INSERT OR IGNORE INTO originals VALUES (?, ?, ?, ?, ?)",
            (
                (*row[:3], f"{archive}/{row.warc}" if row.warc and is_at_hand else "", row.offset)
                for row in batch
            ),
        )
        sites = {_site(row.url) for row in batch if not row.warc}
        db.executemany("INSERT OR IGNORE INTO uncompressed VALUES (?)", zip(sites))


class Baseline:
    def __init__(self, database: Path) -> None:
        self._db = sqlite3.connect(database, 3600, check_same_thread=False)

    def original(self, digest: str, is_chunked: bool) -> Original | None:
        """For a response that came in chunks, or not. Where its WARC is at hand, the original is checked."""
        query = "SELECT url, micros, path, offset FROM originals WHERE digest = ?"
        for url, micros, path, offset in self._db.execute(query, (digest,)).fetchall():
            if not path or _is_fit(Path(path), offset, digest, is_chunked):
                return Original(url, micros, digest, is_elsewhere=True)
        return None

    def place(self, digest: str) -> tuple[Path, int] | None:
        """The WARC and offset of an original, if that is at hand."""
        query = "SELECT path, offset FROM originals WHERE digest = ? AND path != ''"
        rows = self._db.execute(query, (digest,)).fetchall()
        return (Path(rows[0][0]), rows[0][1]) if rows else None

    def is_uncompressed(self, host: str) -> bool:
        """Whether another crawler harvested it. Heritrix and wget ask for no compression."""
        return bool(self._db.execute("SELECT 1 FROM uncompressed WHERE site = ?", (_site(host),)).fetchall())

    def close(self) -> None:
        self._db.close()


def _is_fit(warc: Path, offset: int, digest: str, may_be_chunked: bool) -> bool:
    with suppress(OSError), warc.open("rb") as file:
        if (record := record_at(file, offset)) and has_payload(record, digest):
            return may_be_chunked or not stored_head(record.block).is_chunked
    return False


def _site(url: str) -> str:
    """Of a URL or a host."""
    host = url.lower().split("://", 1)[-1].partition("/")[0].partition(":")[0]
    return host.removeprefix("www.")


def _read(path: Path) -> Iterator[Row]:
    legend, lines, understood = _USUAL_LEGEND.split(), 0, 0
    try:
        with path.open("rb") as probe:
            is_packed = probe.read(2) == b"\x1f\x8b"
        with (gzip.open if is_packed else open)(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            for line in filter(None, map(str.strip, file)):
                if line.startswith("CDX "):
                    legend = line.split()[1:]
                elif not line.startswith(("!", "@")):
                    lines += 1
                    if row := _row(fields := _fields(line, legend)):
                        understood += 1
                        if _is_original(fields):
                            yield row
    except (OSError, EOFError) as error:
        raise ArchiverError(f"cannot read the baseline {path}: {error}") from None
    if lines and not understood:
        raise ArchiverError(
            f"the baseline {path} has no CDX or CDXJ line with a URL, a time and a SHA-1 digest"
        )


def _is_original(fields: dict[str, str]) -> bool:
    is_whole = fields.get("mime") != "warc/revisit" and fields.get("status") not in ("-", "206", "304")
    return is_whole and fields.get("method", "GET") == "GET"


def _fields(line: str, legend: Sequence[str]) -> dict[str, str]:
    words = line.split(" ", 2)
    if len(words) == 3 and words[2].startswith("{"):
        try:
            return {name: str(value) for name, value in json.loads(words[2]).items()} | {"time": words[1]}
        except ValueError:
            return {}
    return {
        _LETTERS[letter]: word
        for letter, word in zip(legend, line.split(), strict=False)
        if letter in _LETTERS
    }


def _row(fields: dict[str, str]) -> Row | None:
    digest = fields.get("digest", "").upper().removeprefix("SHA1:")
    if _HEX.fullmatch(digest):
        digest = b32encode(bytes.fromhex(digest)).decode()
    try:
        time = datetime.strptime(fields.get("time", "")[:14], "%Y%m%d%H%M%S").replace(tzinfo=UTC)
    except ValueError:
        return None
    if not _BASE32.fullmatch(digest) or not fields.get("url", "").startswith("http"):
        return None
    warc, offset = fields.get("filename", ""), fields.get("offset", "")
    place = (warc, int(offset)) if parse_warc_name(warc) and re.fullmatch("[0-9]{1,15}", offset) else ("", 0)
    return Row(f"sha1:{digest}", fields["url"], int(time.timestamp()) * 1_000_000, *place)
