"""Takes the links from and to pages that are taken down out of a file of link records."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from archiver.analysis.captures.listed import move_list
from archiver.collection.access import Access
from archiver.collection.indexes.links import LinkWriter, read_rows
from archiver.collection.layout import Collection
from archiver.web.link import ANCHOR, Link


class Removed(NamedTuple):
    links: int = 0
    anchors: int = 0


class Takedowns:
    """Those of the collections that an archive file lies in."""

    def __init__(self, collections: Sequence[str]) -> None:
        self._access = Access.of(*(Collection(Path(root)) for root in collections))
        keys = sorted({key for keys in self._access.entries.values() for key in keys})
        self.digest = hashlib.sha256("\n".join(keys).encode()).hexdigest() if keys else ""

    def apply(self, links: Path, target: Path) -> Removed:
        """Move the file to `target`, which may be where it is, without the rows that may not be shown."""
        move_list(links, target, self._access)
        if not (hidden := self._hidden_in(links)):
            links.replace(target)
            return Removed()
        removed: Counter[str] = Counter()
        with closing(LinkWriter(target)) as writer:
            for (url, micros), rows in groupby(read_rows(links), itemgetter(0, 4)):
                shown = []
                for _, to, text, kind, _, nofollow in rows:
                    if url in hidden or to in hidden:
                        removed[kind] += 1
                    else:
                        shown.append(Link(to, kind, text, nofollow))
                writer.add(url, micros, shown)
            writer.publish()
        if links != target:
            links.unlink()
        return Removed(removed.total(), removed[ANCHOR])

    def _hidden_in(self, links: Path) -> set[str]:
        import pyarrow.parquet as pq

        if not self._access:
            return set()
        with pq.ParquetFile(links) as file:
            batches = file.iter_batches(columns=["source_url", "target_url"], use_threads=False)
            urls = (url for batch in batches for column in batch for url in column.unique().to_pylist())
            return set(filter(self._access.hides, urls))

    @property
    def is_stale(self) -> bool:
        return self._access.is_stale


_read = lru_cache(64)(Takedowns)


def takedowns_of(collections: Sequence[str]) -> Takedowns:
    """The lists as they are now. Many files share them, and they may be long."""
    if _read(tuple(collections)).is_stale:
        _read.cache_clear()
    return _read(tuple(collections))
