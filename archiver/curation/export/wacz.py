"""WACZ 1.1.1: a ZIP file from which ReplayWeb.page reads single records."""

import gzip
import hashlib
import json
import re
import sqlite3
import struct
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from archiver import __version__
from archiver.collection.indexes.sorting import SortedLines
from archiver.collection.times import timestamp, utc_now
from archiver.curation.export import substitutes
from archiver.curation.export.inventory import Inventory
from archiver.curation.export.pages import find_seed_pages, other_pages, seed_pages
from archiver.curation.export.parts import WarcPart, Written, copy_part, write_hashed
from archiver.curation.replay.records import Place, read_stored
from archiver.web.urls.surt import surt

BLOCK_LINES = 3000  # an index with more lines is compressed in blocks, and a reader fetches only some
_BLOCKS = "index.cdx.gz"
_HAS_PAYLOAD = "(NOT is_revisit OR holder IS id)"


def write_wacz(
    path: Path,
    inventory: Inventory,
    parts: Sequence[WarcPart],
    seeds: Sequence[str],
    about: Mapping[str, str],
    texts: Mapping[str, Iterable[bytes]],
) -> None:
    """`about` goes into datapackage.json, and `texts` are further files by name."""
    with ZipFile(path, "x") as archive:
        package = _Package(archive)
        for part in parts:
            with package.open(f"archive/{part.name}") as file:
                package.files[f"archive/{part.name}"] = copy_part(inventory, part, file)
        inventory.db.execute("CREATE TABLE substitutes (id INTEGER PRIMARY KEY, its_offset, its_length)")
        if substitutes.are_needed(inventory):
            package.add(f"archive/{substitutes.WARC}", substitutes.records(inventory))
        _add_index(package, inventory)
        find_seed_pages(inventory, seeds)
        package.add("pages/pages.jsonl", seed_pages(inventory))
        package.add("pages/extraPages.jsonl", other_pages(inventory))
        for name, lines in texts.items():
            package.add(f"logs/{name}", lines)
        package.finish(about)


class _Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self.files: dict[str, Written] = {}

    def open(self, name: str) -> IO[bytes]:
        info = ZipInfo(name, time.gmtime()[:6])
        info.compress_type = ZIP_STORED if name.endswith(".gz") else ZIP_DEFLATED  # .gz is read by offset
        info.external_attr = 0o100644 << 16
        # Without an extra field in the directory, ReplayWeb.page assumes that the entry's own header has
        # none either, and misreads one with ZIP64 sizes. So each gets one: an extended timestamp.
        info.extra = struct.pack("<2sHBL", b"UT", 5, 1, int(time.time()))
        return self._archive.open(info, "w", force_zip64=True)  # a streamed entry may turn out to need it

    def add(self, name: str, chunks: Iterable[bytes]) -> None:
        with self.open(name) as file:
            self.files[name] = write_hashed(chunks, file)

    def finish(self, about: Mapping[str, str]) -> None:
        resources = [
            # Without a type, a validator reads a .jsonl file as a table.
            {"name": Path(path).name.lower(), "path": path, "type": "file"}
            | {"hash": f"sha256:{file.sha256}", "bytes": file.size}
            for path, file in self.files.items()
        ]
        document = {
            "profile": "data-package",
            "wacz_version": "1.1.1",
            "software": f"archiver {__version__}",
            "created": utc_now(),
            **about,
            "metadata": {"title": about["title"], "desc": about.get("description", "")},  # ReplayWeb.page's
            "resources": resources,
        }
        self.add("datapackage.json", [json.dumps(document, indent=2).encode()])
        digest = {"path": "datapackage.json", "hash": f"sha256:{self.files['datapackage.json'].sha256}"}
        self.add("datapackage-digest.json", [json.dumps(digest, indent=2).encode()])


def _add_index(package: _Package, inventory: Inventory) -> None:
    is_small = inventory.count("chosen") <= BLOCK_LINES
    with closing(SortedLines(inventory.scratch)) as lines:
        for line in _index_lines(inventory, [surt] if is_small else [surt, _replay_key]):
            lines.add(line)
        if is_small:
            package.add("indexes/index.cdx", lines)
            return
        with TemporaryFile(dir=inventory.scratch) as table:
            package.add(f"indexes/{_BLOCKS}", _blocks(iter(lines), table))
            table.seek(0)
            package.add("indexes/index.idx", table)


def _blocks(lines: Iterator[bytes], table: IO[bytes]) -> Iterator[bytes]:
    """Gzip members of index lines. `table` gets the first key and the place of each."""
    table.write(f"!meta 0 {json.dumps({'format': 'cdxj-gzip-1.0', 'filename': _BLOCKS})}\n".encode())
    offset = 0
    while batch := list(islice(lines, BLOCK_LINES)):
        block = gzip.compress(b"".join(batch), mtime=0)
        digest = f"sha256:{hashlib.sha256(block).hexdigest()}"
        place = json.dumps({"offset": offset, "length": len(block), "digest": digest})
        table.write(b" ".join([*batch[0].split(b" ", 2)[:2], place.encode()]) + b"\n")
        offset += len(block)
        yield block


def _replay_key(url: str) -> str:
    """The SURT by which ReplayWeb.page finds a block. Where pywb's differs, a capture is listed twice."""
    parts = urlsplit(re.sub(r"^(https?://)www\d*\.", r"\1", url).lower())
    host, port = re.subn(r":[0-9]+$", "", parts.netloc.rpartition("@")[2])
    authority = ",".join(reversed(host.split("."))) + (f":{parts.port}" if port else "")
    query = "?" + "&".join(sorted(parts.query.split("&"))) if parts.query else ""
    return f"{authority}){parts.path}{query}"


def _gives_way(inventory: Inventory, row: sqlite3.Row) -> bool:
    """Whether it was cut off, while there is a whole capture. A reader would choose by time alone."""

    def is_truncated(capture: sqlite3.Row) -> bool:
        stored = read_stored(
            inventory.collection, Place(capture["warc"], capture["offset"], capture["length"])
        )
        return bool(stored and stored.is_truncated)

    query = "SELECT * FROM captures INDEXED BY by_url WHERE url = ? AND id != ? AND chosen AND status = 200"
    others = () if row["is_revisit"] else inventory.db.execute(query, (row["url"], row["id"]))
    for other in others:
        if not is_truncated(row):
            return False
        if not is_truncated(other):
            return True
    return False


def _index_lines(inventory: Inventory, keys: Sequence[Callable[[str], str]]) -> Iterator[bytes]:
    query = f"""SELECT *, {_HAS_PAYLOAD} AS has_payload, {_HAS_PAYLOAD} AND EXISTS (
        SELECT 1 FROM captures AS later
        WHERE later.url = captures.url AND later.micros > captures.micros AND chosen AND {_HAS_PAYLOAD}
    ) AS is_superseded FROM captures LEFT JOIN substitutes USING (id) WHERE chosen"""
    for row in inventory.db.execute(query):
        if _gives_way(inventory, row):
            continue
        # For a revisit's original, ReplayWeb.page takes the first response from that millisecond on.
        # With the time in whole seconds, that would be the next version.
        moment = timestamp(row["micros"]) + (
            f"{row['micros'] // 1000 % 1000:03d}" if row["is_superseded"] else ""
        )
        entry = {
            "url": row["url"],
            "mime": (row["mime"] or "unk") if row["has_payload"] else "warc/revisit",
            "status": "200" if row["its_length"] and row["status"] == 304 else str(row["status"]),
            "digest": row["digest"],
            "length": str(row["length"]),
            "offset": str(row["new_offset"]),
            "filename": row["new_warc"],
        }
        if row["its_length"]:
            place = {"length": str(row["its_length"]), "offset": str(row["its_offset"])}
            entry |= {**place, "filename": substitutes.WARC}
        for key in {key_of(row["url"]) for key_of in keys}:
            yield f"{key} {moment} {json.dumps(entry)}\n".encode()
