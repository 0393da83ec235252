"""What a running crawl holds, for its browser. Only `find` and `visits` are quick enough for the loop."""

import time
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import lru_cache, partial
from io import BytesIO
from typing import IO, BinaryIO

from archiver.collection.indexes.baseline import Baseline
from archiver.collection.indexes.captures import StoredCapture, Visit, read_captures, stored_head
from archiver.collection.indexes.catalog import Catalog
from archiver.collection.layout import Collection, crawl_of
from archiver.collection.renderings.records import Asked, content_type_in, resources_of
from archiver.collection.renderings.spares import Spares
from archiver.collection.times import to_micros
from archiver.collection.warc.reader import parse_fields, read_records, record_before, stated_length
from archiver.collection.warc.records import Original, RenderingRecords
from archiver.collection.warc.text import one_word
from archiver.collection.warc.urns import VIEW
from archiver.collection.writing.writer import ArchiveWriter
from archiver.web.http.codings import CUT
from archiver.web.http.content import read_body
from archiver.web.http.digests import digest_of
from archiver.web.http.framing import MAX_HEAD
from archiver.web.http.head import Head
from archiver.web.http.methods import request_id
from archiver.web.link import EMBEDS, Link
from archiver.web.rendering import PageRequest, PageResponse, Rendering

LOOKED_BACK = 40  # captures of a URL
MAX_VISITS = 8
PAGES_REMEMBERED = 64  # with their links, which the routes of a page mostly share
_FRAMING = ("content-length", "content-encoding", "transfer-encoding")


class Held:
    def __init__(self, collection: Collection, catalog: Catalog, writer: ArchiveWriter) -> None:
        self._collection, self._catalog, self._writer = collection, catalog, writer
        self.baseline: Baseline | None = None
        self.spares = Spares()
        self._recorded_links = lru_cache(PAGES_REMEMBERED)(self._plain_links)

    def find(self, request: PageRequest, crawls: Container[str] | None = None) -> Visit | None:
        """The latest capture in these crawls: any that is committed, or that this worker has written."""
        return next(iter(self.visits(request, crawls)), None)

    def visits(self, request: PageRequest, crawls: Container[str] | None = None) -> list[Visit]:
        """The last few whose payload is to be had, newest first."""
        content_type = content_type_in(request.headers.items())
        name = request_id(one_word(request.url), request.method, content_type, request.body)
        return list(filter(self._has_payload, self._visits(name, crawls)))

    def request_fields(self, visit: Visit) -> dict[str, str]:
        """As stored, so with "withheld" for what may be a key. Empty if they cannot be read."""
        with suppress(OSError), self._collection.read_warc(visit.warc) as file:
            if record := record_before(file, visit.offset):
                head = record.block.read(MAX_HEAD).partition(b"\r\n\r\n")[0]
                return parse_fields(head.partition(b"\r\n")[2].decode("latin-1"))
        return {}

    def response(
        self, request: PageRequest, limit: int, crawls: Container[str] | None = None
    ) -> PageResponse | None:
        visit = self.find(request, crawls)
        return self.read(visit.warc, visit.offset, limit) if visit else None

    def read(self, warc: str, offset: int, limit: int) -> PageResponse | None:
        """None if its payload is not to be had, or is larger than `limit`. A 304 gives the page."""
        with suppress(OSError), self._collection.read_warc(warc) as file:
            if capture := _capture_at(file, offset, limit):
                is_revisit = capture.response.kind == "revisit"
                with (
                    self._original(capture.digest, limit)
                    if is_revisit
                    else nullcontext(capture.response.block) as stored
                ):
                    if stored:
                        head = stored_head(stored)
                        body = read_body(head, stored, always=True, limit=limit)
                        return None if CUT in body.notes else _response(capture.head, head, body.data)
        return None

    def prepare(self, rendering: Rendering, asked: Iterable[Asked]) -> RenderingRecords:
        """For `ArchiveWriter.write_rendering`, which has to follow: its links count as recorded from now."""
        page, now = one_word(rendering.url.partition("#")[0]), to_micros(time.time())
        visits = self._visits(page)  # a script may have asked for its own page's URL since
        own = (
            each for each in visits if each.role == "page" and crawl_of(each.warc) == crawl_of(visits[0].warc)
        )
        visit = next(own, visits[0]) if visits else None
        recorded, links = self._recorded_links(visit) if visit else set(), []
        for link in rendering.links:
            if (key := _link_key(link)) not in recorded:
                recorded.add(key)
                links.append(link._replace(text=link.text.encode(errors="replace").decode()))
        captured = visit.micros if visit else now
        resources = resources_of(rendering, asked, captured, links, self._same_screenshot(rendering))
        return RenderingRecords(resources, now, page, captured, links)

    def _visits(self, name: str, crawls: Container[str] | None = None) -> list[Visit]:
        fresh = self._writer.uncataloged(name)  # first, since they may move to the catalog meanwhile
        visits = {visit.micros: visit for visit in (*self._catalog.recent(name, LOOKED_BACK), *fresh)}
        newest_first = (visits[micros] for micros in sorted(visits, reverse=True))
        return [each for each in newest_first if crawls is None or crawl_of(each.warc) in crawls][:MAX_VISITS]

    def _has_payload(self, visit: Visit) -> bool:
        return (
            not visit.is_revisit
            or self.spares.get(visit.digest) is not None
            or bool(self._place(visit.digest))
        )

    def _place(self, digest: str) -> tuple[Callable[[], BinaryIO], int] | None:
        """How to open the WARC of an original, and its offset."""
        if visit := self._catalog.original(digest):
            return partial(self._collection.read_warc, visit.warc), visit.offset
        place = self.baseline.place(digest) if self.baseline else None
        return (lambda: place[0].open("rb"), place[1]) if place else None

    @contextmanager
    def _original(self, digest: str, limit: int) -> Iterator[IO[bytes] | None]:
        if place := self._place(digest):
            with place[0]() as file:
                capture = _capture_at(file, place[1], limit)
                yield capture.response.block if capture else None
        else:
            yield BytesIO(spare) if (spare := self.spares.get(digest)) else None

    def _plain_links(self, visit: Visit) -> set[tuple[str, bool]]:
        with suppress(OSError), self._collection.read_warc(visit.warc) as file:
            if capture := _capture_at(file, visit.offset):
                return set(map(_link_key, capture.links()))
        return set()

    def _same_screenshot(self, rendering: Rendering) -> Original | None:
        digest = digest_of([rendering.screenshot])
        for visit in self._catalog.recent(VIEW + one_word(rendering.url), LOOKED_BACK):
            if visit.digest == digest and not visit.is_revisit and self._catalog.is_sound(visit):
                return Original(visit.url, visit.micros, digest)
        return None


def _capture_at(file: BinaryIO, offset: int, limit: int | None = None) -> StoredCapture | None:
    """A record that is far over the limit is not even inflated."""
    if limit is not None and stated_length(file, offset) > 2 * limit + MAX_HEAD:
        return None
    capture = next(read_captures(read_records(file, offset)), None)
    return capture if capture and capture.response.offset == offset else None


def _link_key(link: Link) -> tuple[str, bool]:
    return link.url, link.kind in EMBEDS


def _response(head: Head, original: Head, body: bytes) -> PageResponse:
    status, fields = head.status, head.fields
    if status == 304:  # whose own type is often a default
        news = {name: fields[name] for name in fields if name not in (*_FRAMING, "content-type")}
        status, fields = original.status, original.fields | {"set-cookie": []} | news
    return PageResponse(status, [(name, value) for name in fields for value in fields[name]], body)
