"""What the link records that a user names were made from. Graphs and topics take "crawled" from it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from archiver.analysis.captures.listed import LISTS, list_path, read_list
from archiver.analysis.captures.period import Period
from archiver.analysis.captures.rows import capture_batches, index_batches
from archiver.collection.access import Access
from archiver.collection.indexes.link_files import collection_at
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.terminal import counted


def captures_behind(
    path: Path, files: Sequence[Path], access: Access, period: Period, *, typed: bool = True
) -> Iterator[Any]:
    """Batches with `url`, `crawl_time`, `status` and `mime`. `files` are the link records in `path`.

    Without `typed`, no time is spent on finding the type of a revisit.
    """
    if collection := _collection_of(path):
        yield from (capture_batches if typed else index_batches)(collection, access, period)
    else:
        for file in files:
            if list_path(file).exists():
                yield from map(period.within, read_list(file, access))


def unlisted(path: Path, files: Sequence[Path]) -> str | None:
    """A warning, if some of the link records come without their captures."""
    missing = 0 if _collection_of(path) else sum(not list_path(file).exists() for file in files)
    if not missing:
        return None
    return (
        f"{counted(missing, 'file')} of link records came without {LISTS}/, which `archiver links` writes. "
        "There, only a page with links counts as crawled"
    )


def of_harvests(path: Path, files: Sequence[Path], period: Period) -> list[Path]:
    """Those of `files` that hold the links of the period's harvests."""
    if not period.crawls:
        return list(files)
    if not (collection := _collection_of(path)):
        raise ArchiverError(
            f"only a collection has harvests, and {path} is none: choose a period by its dates"
        )
    return [collection.links_path(warc) for warc in period.warcs(collection)]


def _collection_of(path: Path) -> Collection | None:
    return collection_at(path.parent if path.name == "links" and not collection_at(path) else path)
