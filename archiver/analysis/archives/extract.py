"""From one WARC, ARC or WACZ to one file of link records, the same that the crawler writes."""

import gc
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import BytesIO
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from archiver.analysis.archives.ledger import Ledger, Repeat, digest_of
from archiver.analysis.archives.originals import Index, Payload
from archiver.analysis.archives.reading import (
    MADE_FROM,
    WET,
    DamagedPlace,
    FileResult,
    Place,
    Reading,
    captures_at,
    head_of_revisit,
)
from archiver.analysis.captures.listed import CaptureList
from archiver.collection.indexes.captures import StoredCapture, stored_head
from archiver.collection.indexes.links import LinkWriter, read_rows
from archiver.collection.warc.foreign.containers import is_archive
from archiver.web.extract import extract_links
from archiver.web.http.codings import ABSENT, DAMAGED, Body
from archiver.web.http.content import may_hold_links, read_body
from archiver.web.http.sniff import declared_format, is_text
from archiver.web.link import ANCHOR, Link

__all__ = ["DamagedPlace", "FileResult", "add_revisits", "extract_file", "is_archive"]

OBJECTS_PER_COLLECTION = 200_000


def extract_file(source: str, target: str, ledger: Ledger | None = None) -> FileResult:
    """Write the links in `source` to `target`, which appears whole or not at all.

    Whatever is wrong with `source` is in the result. Only a failure to write raises.
    """
    if not ledger:
        with closing(Ledger()) as own:
            return extract_file(source, target, own)
    path = Path(target)
    path.parent.mkdir(parents=True, exist_ok=True)
    with rare_collections(), closing(LinkWriter(path)) as writer, CaptureList(path) as listed:
        extraction = _Extraction(Reading(source), writer, ledger)
        extraction.read_captures(listed)
        extraction.read_revisits(index := ledger.own_index(), has_header_links=False)
        for repeat, _ in ledger.pairs(index):
            extraction.write(repeat.place, _header_links(repeat))
        listed.publish()
        writer.publish()
    return extraction.result()


def add_revisits(reading: Reading, written: Path, target: Path, ledger: Ledger, index: Index) -> FileResult:
    """Copy the links that were `written`, and add those of the revisits whose original is in another file."""
    with rare_collections(), closing(LinkWriter(target)) as writer:
        for (url, micros), rows in groupby(read_rows(written), itemgetter(0, 4)):
            writer.add(
                url, micros, [Link(to, kind, text, nofollow) for _, to, text, kind, _, nofollow in rows]
            )
        extraction = _Extraction(reading, writer, ledger)
        extraction.read_revisits(index, has_header_links=True)
        writer.publish()
    return extraction.result()


@contextmanager
def rare_collections() -> Iterator[None]:
    """Links form no cycles, yet Python would search them for some after every few hundred."""
    thresholds = gc.get_threshold()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


class _Extraction:
    def __init__(self, reading: Reading, writer: LinkWriter, ledger: Ledger) -> None:
        self._reading, self._writer, self._ledger = reading, writer, ledger
        self._counts = reading.counts

    def read_captures(self, listed: CaptureList) -> None:
        for capture in self._reading.captures():
            record, head = capture.response, capture.head
            if record.fields.get(MADE_FROM) == WET:
                continue
            listed.add(capture)
            if capture.is_rendering:
                if links := self._listed_links(capture):
                    self.write(Place(record.offset, *capture.link_source), links)
            elif record.kind != "revisit":
                is_html = head.status == 200 and declared_format(head.mime) == "html"
                self._counts.pages += is_html and "call" not in capture.metadata
                if head.status != 304:
                    payload = Payload.UNREAD if may_hold_links(head) else Payload.USELESS
                    self._ledger.add(capture, payload, digest_of(capture))
                self.write(Place.of(record), self._links_of(capture))
            elif (links := self._listed_links(capture)) is not None:
                self.write(Place.of(record), links)
            else:
                self._ledger.add_repeat(capture, digest_of(capture))

    def read_revisits(self, index: Index, has_header_links: bool) -> None:
        """Reads their originals again: that costs less than to keep every page."""
        for file, originals in self._ledger.found(index):
            wanted = {}
            for original, repeats in originals.items():
                if original.payload != Payload.USELESS:
                    wanted[original.place] = repeats
                for repeat in repeats if original.payload == Payload.USELESS else ():
                    self._ledger.settle(repeat)
                    self.write(repeat.place, [] if has_header_links else _header_links(repeat))
            for capture in captures_at(file or self._reading.source, wanted):
                body = _body_of(capture).data
                for repeat in wanted[Place.of(capture.response)]:
                    links = extract_links(
                        repeat.place.url, head_of_revisit(repeat.head, capture.head), body
                    ).links
                    known = _header_links(repeat) if has_header_links else []
                    self._ledger.settle(repeat)
                    self.write(repeat.place, [link for link in links if link not in known])

    def write(self, place: Place, links: list[Link]) -> None:
        self._writer.add(place.url, place.micros, links)
        self._counts.links += len(links)
        self._counts.anchors += [link.kind for link in links].count(ANCHOR)

    def result(self) -> FileResult:
        self._counts.revisits_without_original = self._ledger.waiting()
        return self._reading.result()

    def _links_of(self, capture: StoredCapture) -> list[Link]:
        body = _body_of(capture)
        self._counts.corrupt_bodies += is_corrupt(body)
        if _is_ours(capture):  # exactly the rows that its collection has
            return capture.links()
        return extract_links(capture.response.url, capture.head, body.data).links

    def _listed_links(self, capture: StoredCapture) -> list[Link] | None:
        """Our own crawler lists the links of a revisit or a rendering in the metadata record after it."""
        if not _is_ours(capture):
            return None
        try:
            links, _ = capture.links(), capture.link_source
            for link in links:
                if tuple(map(type, link)) != (str, str, str, bool):
                    raise TypeError(link)
                f"{link.url}{link.kind}{link.text}".encode()  # JSON can hold half a character
        except (ValueError, TypeError, RecursionError):
            what = "rendering" if capture.is_rendering else "revisit"
            self._reading.name(capture.response.offset, f"the links listed for this {what} cannot be read")
            return None
        return links


def _header_links(repeat: Repeat) -> list[Link]:
    return extract_links(repeat.place.url, stored_head(BytesIO(repeat.head)), b"").links


def _is_ours(capture: StoredCapture) -> bool:
    return "role" in capture.metadata


def _body_of(capture: StoredCapture) -> Body:
    """Error pages and the notes in redirects are the server's words, not the site's: no study counts them."""
    return read_body(capture.head, capture.response.block) if capture.head.status < 300 else Body(b"")


def is_corrupt(body: Body) -> bool:
    """Plain text that only claims a coding loses nothing."""
    return DAMAGED in body.notes or (ABSENT in body.notes and not is_text(body.data))
