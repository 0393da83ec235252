"""The last step for each file: its revisits are paired, it is indexed, and it moves into archive/."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile

from archiver.collection.indexes.captures import read_captures
from archiver.collection.indexes.catalog import NAME as CATALOG
from archiver.collection.indexes.catalog import ROWS_AT_ONCE, Catalog
from archiver.collection.indexes.links import LinkWriter
from archiver.collection.indexes.sorting import SortedLines
from archiver.collection.layout import Collection
from archiver.collection.warc.fixity import record_checksum
from archiver.collection.warc.foreign import table
from archiver.collection.warc.foreign.wat import wat_links
from archiver.collection.warc.reader import Damage, Record, read_records
from archiver.curation.importing.origins import read_origin, waiting_path
from archiver.curation.importing.pairing import newly_paired, open_file
from archiver.files import sync_folder
from archiver.web.link import Link

STALE = ".stale"  # marks a file whose table is ahead of its index


def stale_path(collection: Collection, warc: str) -> Path:
    return collection.table_path(warc).with_suffix(STALE)


def complete(collection: Collection, originals: Path, warc: str) -> None:
    """Also for a file of an earlier import, whose revisits may now have originals."""
    waiting, stale = waiting_path(collection, warc), stale_path(collection, warc)
    if not (waiting.exists() or collection.warc_path(warc).exists()):
        return  # its disk is not mounted
    paired = newly_paired(collection, warc, originals)
    if first := next(paired, None):
        stale.touch()
        with table.writing(collection.table_path(warc), anew=False) as db:
            db.executemany(table.INSERT.replace("INSERT", "REPLACE"), chain([first], paired))
    if waiting.exists() or stale.exists():
        index(collection, warc)
        stale.unlink(missing_ok=True)


def index(collection: Collection, warc: str) -> None:
    """Write the index, the link records and the catalog's rows, in one reading."""
    with (
        open_file(collection, warc) as file,
        closing(SortedLines(collection.indexes)) as lines,
        closing(LinkWriter(collection.links_path(warc))) as links,
        TemporaryFile(dir=collection.imports) as visits,  # a crawl must not find them before the file
    ):
        size, count = Path(file.name).stat().st_size, 0
        for capture in read_captures(with_wat_links(read_records(file), links.add)):
            lines.add(capture.index_line(warc))
            links.add(*capture.link_source, capture.links())
            pickle.dump(capture.visit(warc), visits)
            count += 1
        links.publish(warc, size)
        lines.publish(collection.index_path(warc))
        is_new = _move_in(collection, warc)
        if not (is_new or (collection.root / CATALOG).exists()):
            return  # a merge holds the lock that making a catalog needs
        visits.seek(0)
        with closing(Catalog(collection)) as catalog:
            if stale_path(collection, warc).exists():
                catalog.forget(warc)
            rows = (pickle.load(visits) for _ in range(count))
            while batch := list(islice(rows, ROWS_AT_ONCE)):
                catalog.add(batch, {warc: 0})
            catalog.add((), {warc: size})


def with_wat_links(
    records: Iterable[Record | Damage], take: Callable[[str, int, list[Link]], object]
) -> Iterator[Record | Damage]:
    """Passes the records on, and gives `take` the URL, time and links that each WAT record lists."""
    for record in records:
        if isinstance(record, Record) and (listed := wat_links(record)):
            take(*listed)
        yield record


def _move_in(collection: Collection, warc: str) -> bool:
    waiting = waiting_path(collection, warc)
    if not (waiting.exists() and (origin := read_origin(collection, warc))):
        return False
    record_checksum(collection, warc, origin.repacked_sha256 or origin.sha256)
    waiting.rename(collection.warc_path(warc))
    sync_folder(collection.archive)
    return True
