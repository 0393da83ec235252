"""The captures of one page, and the text of each."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import inf

from archiver.analysis.text.documents import Document, document_of, rendered_document
from archiver.collection.access import Access
from archiver.collection.indexes.captures import StoredCapture, read_captures
from archiver.collection.indexes.cdxj import REVISIT
from archiver.collection.indexes.search import Indexed, indexed, original_of, starting_with
from archiver.collection.layout import Collection, is_imported
from archiver.collection.renderings.stored import PageInfo
from archiver.collection.statuses import shows_page
from archiver.collection.warc.reader import read_records
from archiver.collection.warc.urns import PAGE_INFO, TEXT
from archiver.curation.diff.imported import shown_in_import
from archiver.errors import ArchiverError
from archiver.web.http.content import read_body
from archiver.web.link import ANCHOR
from archiver.web.urls import target_of


class Unreadable(ArchiverError):
    """The collection lists a capture, but cannot give its text."""


class Versions:
    """Over http and https, with and without www: these are one page, as in replay."""

    def __init__(self, collection: Collection, url: str, access: Access) -> None:
        self._collection, self._access = collection, access
        alike = [capture for capture in indexed(collection, url) if not access.hides(capture.url)]
        # An index key also ignores case and a last slash, by which a site may tell two pages apart.
        exact = [capture for capture in alike if target_of(capture.url) == target_of(url)]
        self.captures = exact if any(shows_page(capture.status) for capture in exact) else alike
        self._originals: dict[str, Indexed | None] = {}  # to find one takes a search of all indexes
        self._renderings: dict[str, dict[int, Indexed]] = {}

    def document(self, capture: Indexed) -> Document:
        """What a browser showed, if the page was rendered. A revisit has the payload of its original."""
        if capture.mime == REVISIT and capture.digest not in self._originals:
            self._originals[capture.digest] = original_of(self._collection, capture)
        original = self._originals[capture.digest] if capture.mime == REVISIT else capture
        if not original:
            raise Unreadable("it is a revisit, and the collection does not hold its original")
        with self._stored(capture) as own, self._stored(original) as holder:
            head, micros = holder.head, own.response.micros
            body = read_body(head, holder.response.block).data
            if own.head.status != 304 and (types := own.head.get_all("content-type")):
                head = replace(head, fields=head.fields | {"content-type": types})
        if (
            shown := self._imported(capture)
            if is_imported(capture.warc)
            else self._shown(capture.url, micros)
        ):
            return rendered_document(head, body, *shown)
        document = document_of(head, body, capture.url)
        if not document.origin:
            raise Unreadable(f"it holds no text ({head.mime or 'unknown type'})")
        if document.problem and not document.text:
            raise Unreadable(document.problem)
        return document

    def _imported(self, capture: Indexed) -> tuple[str, str, list[str]] | None:
        later = (each.time for each in self.captures if each.url == capture.url and each.time > capture.time)
        try:
            return shown_in_import(self._collection, capture, min(later, default=inf), self._access)
        except OSError as error:
            raise Unreadable(f"a file of its harvest cannot be read ({error.strerror})") from error

    def _shown(self, url: str, micros: int) -> tuple[str, str, list[str]] | None:
        """The title, text and added links of the rendering of this capture, unless it is hidden."""
        if url not in self._renderings:
            self._renderings[url] = {self._captured(entry): entry for entry in self._records(PAGE_INFO + url)}
        if not (entry := self._renderings[url].get(micros)):
            return None
        with self._stored(entry) as stored:
            info, links = PageInfo.of(stored), [link.text for link in stored.links() if link.kind == ANCHOR]
        texts = [t for t in self._records(TEXT + url) if t.warc == entry.warc and t.offset < entry.offset]
        if info.is_hidden(self._access) or not texts:
            return None
        with self._stored(texts[-1]) as stored:
            stored.response.block.seek(0)
            text = stored.response.block.read().decode(errors="replace")
        return (info.title, text, links) if text.strip() else None

    def _records(self, name: str) -> list[Indexed]:
        return sorted(starting_with(self._collection, f"{name} "), key=lambda at: (at.time, at.offset))

    def _captured(self, info: Indexed) -> int:
        with self._stored(info) as stored:
            return stored.link_source[1]

    @contextmanager
    def _stored(self, capture: Indexed) -> Iterator[StoredCapture]:
        advice = f"run `archiver verify {self._collection.root}`"
        try:
            with self._collection.read_warc(capture.warc) as file:
                stored = next(read_captures(read_records(file, capture.offset)), None)
                if not stored or stored.response.offset != capture.offset:
                    raise Unreadable(f"its record in {capture.warc} is damaged: {advice}")
                yield stored
        except OSError as error:
            raise Unreadable(f"{capture.warc} cannot be read ({error.strerror}): {advice}") from error
