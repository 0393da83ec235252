"""WACZ 1.1.1: a ZIP file from which ReplayWeb.page reads single records."""

import gzip
import hashlib
import json
import struct
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from archiver import __version__
from archiver.collection.indexes.sorting import SortedLines
from archiver.collection.times import utc_now
from archiver.curation.export import substitutes
from archiver.curation.export.inventory import Inventory
from archiver.curation.export.pages import page_lists
from archiver.curation.export.parts import WarcPart, Written, copy_part, write_hashed
from archiver.curation.export.wacz_index import index_lines

BLOCK_LINES = 3000  # an index with more lines is compressed in blocks, and a reader fetches only some
_BLOCKS = "index.cdx.gz"


def write_wacz(
    path: Path,
    inventory: Inventory,
    parts: Sequence[WarcPart],
    seeds: Sequence[str],
    about: Mapping[str, str],
    texts: Mapping[str, Iterable[bytes]],
) -> int:
    """`about` goes into datapackage.json, and `texts` are further files by name. Returns the WARCs' size."""
    with ZipFile(path, "x") as archive:
        package = _Package(archive)
        for part in parts:
            with package.open(f"archive/{part.name}") as file:
                package.files[f"archive/{part.name}"] = copy_part(inventory, part, file)
        inventory.db.execute("CREATE TABLE substitutes (id INTEGER PRIMARY KEY, its_offset, its_length)")
        if substitutes.are_needed(inventory):
            package.add(f"archive/{substitutes.WARC}", substitutes.records(inventory))
        _add_index(package, inventory)
        seed_pages, all_pages = page_lists(inventory, seeds)
        package.add("pages/pages.jsonl", seed_pages)
        package.add("pages/extraPages.jsonl", all_pages)
        for name, lines in texts.items():
            package.add(f"logs/{name}", lines)
        package.finish(about)
    return sum(package.files[f"archive/{part.name}"].size for part in parts)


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
        for line in index_lines(inventory, is_small):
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
        block = gzip.compress(b"".join(batch), 6, mtime=0)
        digest = f"sha256:{hashlib.sha256(block).hexdigest()}"
        place = json.dumps({"offset": offset, "length": len(block), "digest": digest})
        table.write(b" ".join([*batch[0].split(b" ", 2)[:2], place.encode()]) + b"\n")
        offset += len(block)
        yield block
