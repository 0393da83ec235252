"""Reads the renderings in a collection's sealed WARCs."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from archiver.collection.access import Access
from archiver.collection.indexes.captures import StoredCapture, read_captures
from archiver.collection.indexes.cdxj import REVISIT, read_entries
from archiver.collection.indexes.search import starting_with
from archiver.collection.layout import Collection
from archiver.collection.renderings.records import Asked
from archiver.collection.statuses import shows_page
from archiver.collection.warc.reader import read_records
from archiver.collection.warc.urns import PAGE_INFO, TEXT, VIEW, is_rendering, page_of
from archiver.errors import ArchiverError

Entry = Mapping[str, str]  # of an index
Place = tuple[Entry, Entry | None, Entry | None]  # of the page info, the screenshot and the text
Taken = TypeVar("Taken")

_CALL = re.compile(r"[?&]__wb_method=.*", re.DOTALL)


@dataclass(frozen=True)
class PageInfo:
    url: str  # with its fragment, if it is a route
    micros: int  # when it was rendered
    captured: int  # when its page was: the time to replay it at
    seed: str
    title: str
    asked: list[Asked]
    failed: list[str]
    notes: list[str]

    @classmethod
    def of(cls, capture: StoredCapture) -> Self:
        record = capture.response
        record.block.seek(0)
        info: dict[str, Any] = json.load(record.block)
        return cls(
            *(page_of(record.url), record.micros, capture.link_source[1], capture.metadata.get("seed", "")),
            title=info["title"],
            asked=[Asked(url, **answer) for url, answer in info["urls"].items()],
            failed=info["failed"],
            notes=info["notes"],
        )

    def is_hidden(self, access: Access) -> bool:
        """Also if a part of the page is taken down, since the screenshot or the text may show it."""
        parts = (_CALL.sub("", each.url) for each in self.asked if shows_page(each.status))
        return bool(access) and any(map(access.hides, (self.url, *parts)))


@dataclass(frozen=True)
class StoredRendering:
    info: PageInfo
    _collection: Collection
    _view: Entry | None
    _text: Entry | None
    _entry: Entry

    @property
    def place(self) -> Place:
        """Can be kept as JSON, for `rendering_at`."""
        return self._entry, self._view, self._text

    @property
    def has_screenshot(self) -> bool:
        return self._view is not None

    def screenshot(self) -> bytes:
        """PNG. Empty if none was taken."""
        if not (view := self._view):
            return b""
        if view["mime"] != REVISIT:
            return _payload(self._collection, view["filename"], int(view["offset"]))
        for copy in starting_with(self._collection, view["url"] + " "):
            if copy.digest == view["digest"] and copy.mime != REVISIT:
                return _payload(self._collection, copy.warc, copy.offset)
        raise _unreadable(self._collection, f"the screenshot of {self.info.url}")

    def text(self) -> str:
        text = self._text
        return _payload(self._collection, text["filename"], int(text["offset"])).decode() if text else ""


def renderings_of(
    collection: Collection, crawls: Iterable[str] | None = None, access: Access | None = None
) -> Iterator[StoredRendering]:
    """Of these crawls, or of all, WARC by WARC as they were written. Never one that is taken down.

    `access` says what is, in place of the collection's own list.
    """
    access = Access.of(collection) if access is None else access
    for crawl in [None] if crawls is None else crawls:
        for warc in collection.sealed_warcs(crawl):
            entries = (entry for entry in read_entries(collection, warc, dict) if is_rendering(entry["url"]))
            parts: dict[str, Entry] = {}
            for entry in sorted(entries, key=lambda entry: int(entry["offset"])):
                parts[entry["url"]] = entry
                if entry["url"].startswith(PAGE_INFO):  # which comes last
                    info = _read(collection, warc, int(entry["offset"]), PageInfo.of)
                    if not info.is_hidden(access):
                        view, text = parts.get(VIEW + info.url), parts.get(TEXT + info.url)
                        yield StoredRendering(info, collection, view, text, entry)
                    parts.clear()


def rendering_at(collection: Collection, place: Place) -> StoredRendering | None:
    """None while it is taken down."""
    entry, view, text = place
    info = _read(collection, entry["filename"], int(entry["offset"]), PageInfo.of)
    return (
        None
        if info.is_hidden(Access.of(collection))
        else StoredRendering(info, collection, view, text, entry)
    )


def _payload(collection: Collection, warc: str, offset: int) -> bytes:
    return _read(collection, warc, offset, lambda capture: capture.response.block.read())


def _read(collection: Collection, warc: str, offset: int, take: Callable[[StoredCapture], Taken]) -> Taken:
    with suppress(OSError), collection.read_warc(warc) as file:
        capture = next(read_captures(read_records(file, offset)), None)
        if capture and capture.response.offset == offset:
            return take(capture)
    raise _unreadable(collection, f"the record at offset {offset} of archive/{warc}")


def _unreadable(collection: Collection, what: str) -> ArchiverError:
    return ArchiverError(f"cannot read {what}: run `archiver verify {collection.root}`")
