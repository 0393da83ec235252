"""From one WARC, ARC or WACZ to one file of link records, the same that the crawler writes."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import islice
from pathlib import Path

from archiver.analysis.archives.originals import Repeat, RevisitPairs
from archiver.analysis.captures.listed import CaptureList
from archiver.collection.indexes.captures import StoredCapture, read_captures, stored_head
from archiver.collection.indexes.links import LinkWriter
from archiver.collection.warc.foreign.containers import is_archive, read_archive
from archiver.collection.warc.foreign.records import Flaw
from archiver.collection.warc.reader import Record
from archiver.collection.warc.urns import is_rendering
from archiver.web.extract import extract_links
from archiver.web.http.codings import ABSENT, DAMAGED, Body
from archiver.web.http.content import read_body
from archiver.web.http.framing import MAX_HEAD
from archiver.web.http.head import Head
from archiver.web.http.sniff import declared_format, is_text
from archiver.web.link import ANCHOR, Link
from archiver.web.urls import normalize

__all__ = ["DamagedPlace", "FileResult", "extract_file", "is_archive"]

MAX_DAMAGE = 10_000  # places named for one file; the rest are counted
OBJECTS_PER_COLLECTION = 200_000


@dataclass(frozen=True)
class DamagedPlace:
    file: str
    offset: int | None
    cause: str


@dataclass
class FileResult:
    records: int = 0
    pages: int = 0  # captures with status 200 and an HTML type, revisits apart
    links: int = 0
    anchors: int = 0
    revisits: int = 0
    damaged: tuple[DamagedPlace, ...] = ()
    revisits_without_original: int = 0  # these give only the links in their HTTP headers
    corrupt_bodies: int = 0  # their content coding broke off, so links may be missing


def extract_file(source: str, target: str) -> FileResult:
    """Write the links in `source` to `target`, which appears whole or not at all.

    Whatever is wrong with `source` is in the result. Only a failure to write raises.
    """
    path = Path(target)
    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        _rare_collections(),
        closing(LinkWriter(path)) as writer,
        closing(RevisitPairs()) as originals,
        CaptureList(path) as listed,
    ):
        extraction = _Extraction(source, writer, originals)
        extraction.read_captures(listed)
        extraction.read_revisits()
        listed.publish()
        writer.publish()
    return extraction.result()


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Links form no cycles, yet Python would search them for some after every few hundred."""
    thresholds = gc.get_threshold()
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


class _Extraction:
    def __init__(self, source: str, writer: LinkWriter, originals: RevisitPairs) -> None:
        self._source, self._writer, self._originals = source, writer, originals
        self._counts = FileResult()
        self._damage: list[DamagedPlace] = []
        self._unnamed = 0

    def read_captures(self, listed: CaptureList) -> None:
        for number, capture in enumerate(_web_captures(self._counted(read_archive(Path(self._source))))):
            record, head = capture.response, capture.head
            listed.add(capture)
            if capture.is_rendering:
                self._write_rendered(capture)
            elif record.kind != "revisit":
                is_html = head.status == 200 and declared_format(head.mime) == "html"
                self._counts.pages += is_html and "call" not in capture.metadata
                if head.status != 304:
                    self._originals.add_original(number, record)
                self._write(record.url, record.micros, self._links_of(capture))
            elif (links := self._listed_links(capture)) is not None:
                self._write(record.url, record.micros, links)
            else:
                record.block.seek(0)
                self._originals.add_revisit(record, record.block.read(min(head.size, MAX_HEAD)))

    def read_revisits(self) -> None:
        """Reads the file again, as far as it holds originals: that costs less than to keep every page."""
        if (last := self._originals.pair()) is not None:
            records = (item for item in read_archive(Path(self._source)) if isinstance(item, Record))
            for number, original in enumerate(islice(_web_captures(records), last + 1)):
                body = None
                for repeat in self._originals.repeats_of(number):
                    body = _body_of(original).data if body is None else body
                    self._write_repeat(repeat, _head_of(repeat, original.head), body)
        for repeat in self._originals.repeats_of(None):
            self._counts.revisits_without_original += 1
            self._write_repeat(repeat, stored_head(BytesIO(repeat.head)), b"")

    def result(self) -> FileResult:
        rest = [DamagedPlace(self._source, None, f"{self._unnamed:,} more places are damaged")]
        return replace(self._counts, damaged=tuple(self._damage + rest if self._unnamed else self._damage))

    def _counted(self, items: Iterable[Record | Flaw]) -> Iterator[Record]:
        for item in items:
            if isinstance(item, Flaw):
                self._name(item.offset, item.cause)
            else:
                self._counts.records += 1
                self._counts.revisits += item.kind == "revisit" and not is_rendering(item.url)
                yield item

    def _links_of(self, capture: StoredCapture) -> list[Link]:
        body = _body_of(capture)
        self._counts.corrupt_bodies += _is_corrupt(body)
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
            self._name(capture.response.offset, f"the links listed for this {what} cannot be read")
            return None
        return links

    def _write_rendered(self, capture: StoredCapture) -> None:
        if links := self._listed_links(capture):
            self._write(*capture.link_source, links)

    def _write_repeat(self, repeat: Repeat, head: Head, body: bytes) -> None:
        self._write(repeat.url, repeat.micros, extract_links(repeat.url, head, body).links)

    def _write(self, url: str, micros: int, links: list[Link]) -> None:
        self._writer.add(url, micros, links)
        self._counts.links += len(links)
        self._counts.anchors += [link.kind for link in links].count(ANCHOR)

    def _name(self, offset: int | None, cause: str) -> None:
        if len(self._damage) < MAX_DAMAGE:
            self._damage.append(DamagedPlace(self._source, offset, cause))
        else:
            self._unnamed += 1


def _web_captures(records: Iterable[Record]) -> Iterator[StoredCapture]:
    """Renderings, and the captures of http(s) URLs, normalised and with a head, stored or implied."""
    for capture in read_captures(map(_as_response, records)):
        record = capture.response
        if capture.is_rendering:
            yield capture
            continue
        if not (url := normalize(record.url.strip("<>"))):
            continue
        record.fields["warc-target-uri"] = url
        stated = record.fields.get("content-type", "")
        if not capture.head.size and not stated.lower().startswith("application/http"):
            capture.head = Head(200, {"content-type": [stated]} if "/" in stated else {})
        yield capture


def _as_response(record: Record) -> Record:
    """A resource record is a response without HTTP headers."""
    record.fields.setdefault("warc-record-id", "")
    if record.kind == "resource":
        record.fields["warc-type"] = "response"
    return record


def _is_ours(capture: StoredCapture) -> bool:
    return "role" in capture.metadata


def _body_of(capture: StoredCapture) -> Body:
    """Error pages and the notes in redirects are the server's words, not the site's: no study counts them."""
    return read_body(capture.head, capture.response.block) if capture.head.status < 300 else Body(b"")


def _is_corrupt(body: Body) -> bool:
    """Plain text that only claims a coding loses nothing."""
    return DAMAGED in body.notes or (ABSENT in body.notes and not is_text(body.data))


def _head_of(repeat: Repeat, original: Head) -> Head:
    """The revisit's own head, unless it has none or says "not modified"."""
    own = stored_head(BytesIO(repeat.head))
    if not own.size or own.status == 304:
        return original
    return replace(own, fields={"content-type": original.get_all("content-type"), **own.fields})
