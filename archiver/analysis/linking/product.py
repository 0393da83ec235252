"""What `archiver links` makes of each archive file."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from archiver.analysis.archives.extract import add_revisits, extract_file
from archiver.analysis.archives.ledger import Ledger
from archiver.analysis.archives.originals import Index
from archiver.analysis.archives.reading import FileResult, Reading
from archiver.analysis.captures.listed import list_path, move_list
from archiver.collection.access import Access
from archiver.collection.indexes.links import LinkWriter, read_rows
from archiver.web.extract import EXTRACTOR
from archiver.web.link import ANCHOR, Link

NOUN = "link records"
MAKER = EXTRACTOR
REUSES_PAYLOADS = False  # links depend on the page's URL


def companions(written: Path) -> list[Path]:
    return [list_path(written)]


def read(source: str, target: Path, ledger: Ledger, index: Index | None) -> FileResult:
    return extract_file(source, str(target), ledger)


def complete(
    reading: Reading, output_of: Callable[[str], Path], target: Path, ledger: Ledger, index: Index
) -> FileResult:
    return add_revisits(reading, output_of(reading.source), target, ledger, index)


def hide(access: Access, result: FileResult, written: Path, target: Path) -> tuple[FileResult, int]:
    """Takes out the links from and to pages that are taken down."""
    move_list(written if list_path(written).exists() else target, target, access)  # a second pass makes none
    if not (hidden := _hidden_in(written, access)):
        written.replace(target)
        return result, 0
    removed: Counter[str] = Counter()
    with closing(LinkWriter(target)) as writer:
        for (url, micros), rows in groupby(read_rows(written), itemgetter(0, 4)):
            shown = []
            for _, to, text, kind, _, nofollow in rows:
                if url in hidden or to in hidden:
                    removed[kind] += 1
                else:
                    shown.append(Link(to, kind, text, nofollow))
            writer.add(url, micros, shown)
        writer.publish()
    if written != target:
        written.unlink()
    links, anchors = result.links - removed.total(), result.anchors - removed[ANCHOR]
    return replace(result, links=links, anchors=anchors), removed.total()


def _hidden_in(links: Path, access: Access) -> set[str]:
    import pyarrow.parquet as pq

    if not access:
        return set()
    with pq.ParquetFile(links) as file:
        batches = file.iter_batches(columns=["source_url", "target_url"], use_threads=False)
        urls = (url for batch in batches for column in batch for url in column.unique().to_pylist())
        return set(filter(access.hides, urls))
