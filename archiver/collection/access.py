"""The one rule for what a collection may show: what is taken down is preserved, but shown nowhere."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

from archiver.collection.layout import Collection
from archiver.collection.takedowns import EXACT, page_key, read_takedowns
from archiver.collection.warc.urns import page_of
from archiver.web.urls.surt import surt

TAKEDOWNS = "takedown.txt"
OPT_OUTS = "opt-outs.txt"


class Takedown(NamedTuple):
    text: str  # as it was written
    path: Path  # of its list


class Access:
    def __init__(self, lists: Iterable[Path] = (), optional: Iterable[Path] = ()) -> None:
        """The `optional` lists count if they exist."""
        lists, optional = list(lists), list(optional)
        self._stamps = {path: _stamp(path) for path in (*optional, *lists)}
        self.entries: dict[Takedown, list[str]] = {
            Takedown(text, path): keys
            for path in self._stamps
            if path in lists or os.path.lexists(path)
            for text, keys in read_takedowns(path).items()
        }
        self._by_key: dict[str, list[Takedown]] = {}
        for entry, keys in self.entries.items():
            for key in keys:
                self._by_key.setdefault(key, []).append(entry)
        self._lengths = sorted({len(key) for key in self._by_key if not key.endswith(EXACT)})

    @classmethod
    def of(cls, *collections: Collection, more: Path | None = None) -> Self:
        return cls([more] if more else [], [collection.root / TAKEDOWNS for collection in collections])

    @classmethod
    def around(cls, path: Path) -> Self:
        """Of the collection that `path` is or lies in, if any. A link may lead into one or out of it."""
        ends = (Path(os.path.normpath(path.absolute())), path.resolve())
        places = dict.fromkeys(place for end in ends for place in (end, *end.parents))
        return cls.of(*(Collection(place) for place in places if (place / "collection.json").is_file()))

    def __bool__(self) -> bool:
        return bool(self.entries)

    @property
    def is_stale(self) -> bool:
        """Whether a list was changed, made or removed since it was read."""
        return any(_stamp(path) != stamp for path, stamp in self._stamps.items())

    def hides(self, url: str) -> bool:
        return bool(self.entries) and self.hides_key(surt(page_of(url)))

    def hides_capture(self, url: str, method: str | None, via: str | None) -> bool:
        """What a page has posted goes with the page, as no entry could name it alone. A GET has no method."""
        return self.hides(url) or bool(method and via and self.hides(via))

    def hides_key(self, key: str) -> bool:
        return any(self.covering(key))

    def shown(self, rows: Any, *columns: str) -> Any:
        """An Arrow table or batch, without the rows that have a hidden URL in one of these columns."""
        for name in columns if self else ():
            rows = rows.filter(self.is_shown(rows[name]))
        return rows

    def is_shown(self, urls: Any) -> Any:
        """Whether each URL in an Arrow array is. One that repeats is judged once."""
        import pyarrow as pa
        import pyarrow.compute as pc

        urls = urls.cast(pa.large_string())
        hidden = [url for url in pc.unique(urls).to_pylist() if url and self.hides(url)]
        return pc.invert(pc.is_in(urls, pa.array(hidden, urls.type)))

    def covering(self, key: str) -> Iterator[Takedown]:
        """The entries that hide the URLs with this SURT key."""
        yield from self._by_key.get(page_key(key) + EXACT, ())
        for length in self._lengths:
            if length <= len(key):
                yield from self._by_key.get(key[:length], ())


def _stamp(path: Path) -> tuple[int, ...] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns
