"""Adds to a file of text what lies in other records: the text of a repeated payload, and of a rendering."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from io import BytesIO
from itertools import groupby
from pathlib import Path

from archiver.analysis.archives.ledger import Ledger, Repeat, digest_of
from archiver.analysis.archives.originals import Index, Original, Payload, Rendered
from archiver.analysis.archives.reading import FileResult, Place, Reading, captures_at, head_of_revisit
from archiver.analysis.text.documents import identified, rendered_document
from archiver.analysis.text.reading import is_shown, parse
from archiver.analysis.text.table import Text, TextWriter, places_of, row_groups, texts_at
from archiver.collection.indexes.captures import StoredCapture, stored_head
from archiver.collection.warc.urns import PAGE_INFO, TEXT, page_of
from archiver.web.http.content import read_body
from archiver.web.http.head import Head
from archiver.web.link import ANCHOR

_WORDLESS = ("image", "media", "font", "stylesheet")
_CALL = re.compile(r"[?&]__wb_method=.*", re.DOTALL)


def complete_text(
    reading: Reading, output_of: Callable[[str], Path], target: Path, ledger: Ledger, index: Index
) -> FileResult:
    """`output_of` gives the text that was written for an archive file."""
    with closing(TextWriter(target, reading.source)) as writer:
        completion = _Completion(reading, writer, ledger, index)
        replaced = set(completion.add_renderings())
        for rows in row_groups(output_of(reading.source)):
            writer.add_rows(
                rows.filter([place not in replaced for place in places_of(rows)]) if replaced else rows
            )
        for file, originals in ledger.found(index):
            completion.add_repeats(file, output_of(file), originals)
        writer.publish()
    reading.counts.texts = writer.count
    reading.counts.revisits_without_original = ledger.waiting() - reading.counts.duplicates
    return reading.result()


class _Completion:
    def __init__(self, reading: Reading, writer: TextWriter, ledger: Ledger, index: Index) -> None:
        self._reading, self._writer, self._ledger, self._index = reading, writer, ledger, index

    def add_repeats(self, file: str, written: Path, originals: dict[Original, list[Repeat]]) -> None:
        wanted = {}
        for original, repeats in originals.items():
            if original.payload != Payload.USELESS:
                wanted[original.place] = repeats
            for repeat in repeats if original.payload == Payload.USELESS else ():
                self._settle(repeat)
        for place, text in texts_at(written, set(wanted)):
            self._write(wanted.pop(place, []), text)
        # These have no row of their own: they are taken down, say, or their row has the rendered text.
        for capture in captures_at(file, set(wanted)):
            repeats = wanted.pop(Place.of(capture.response))
            if not is_shown(head_of_revisit(repeats[0].head, capture.head)):
                for repeat in repeats:
                    self._settle(repeat)
                continue
            self._write(repeats, self._text_of(capture))
        # The original's file is gone, but a duplicate has the payload itself.
        own = {
            repeat.place: repeat for repeats in wanted.values() for repeat in repeats if not repeat.is_revisit
        }
        for capture in captures_at(self._reading.source, own):
            self._write([own[Place.of(capture.response)]], self._text_of(capture))

    def add_renderings(self) -> Iterator[Place]:
        """Gives the place of each row that it writes."""
        for page, group in groupby(self._index.renderings_in(self._reading.source), lambda each: each.page):
            records = list(group)
            if all(map(self._ledger.is_applied, records)):
                continue
            latest = {record.place.url: record for record in records}
            for name in (name for name in latest if name.startswith(TEXT)):
                yield from self._add_rendering(page, latest[name], latest.get(PAGE_INFO + page_of(name)))
            for record in records:
                self._ledger.apply(record)

    def _add_rendering(self, page: Place, shown: Rendered, info: Rendered | None) -> Iterator[Place]:
        repeats = [pair for pair in self._ledger.pairs(self._index, page.url) if pair[0].place == page]
        repeat, original = repeats[0] if repeats else (None, None)
        holder = _at(original.file, original.place) if original else None
        holder = holder or _at(self._reading.source, page)
        record = _at(shown.file, shown.place)
        if not (record and holder):
            self._reading.name(page.offset, f"{page.url}: its rendering in {shown.file} cannot be read")
            return
        head = head_of_revisit(repeat.head, holder.head) if repeat else holder.head
        record.response.block.seek(0)
        words = record.response.block.read().decode(errors="replace")
        if not (is_shown(head) and words.strip()):
            return
        title, links, parts = _about(_at(info.file, info.place) if info else None)
        document = rendered_document(
            head, read_body(holder.head, holder.response.block).data, title, words, links
        )
        route = page_of(shown.place.url).partition("#")[2]
        place = page._replace(url=f"{page.url}#{route}") if route else page
        if self._writer.add(place, Text(identified(document), head.mime, digest_of(holder)), parts):
            if repeat and not route:
                self._settle(repeat)
            yield place

    def _text_of(self, capture: StoredCapture) -> Text:
        document = parse(capture, read_body(capture.head, capture.response.block), self._reading)
        return Text(document, capture.head.mime, digest_of(capture))

    def _write(self, repeats: Sequence[Repeat], text: Text) -> None:
        for repeat in repeats:
            self._settle(repeat)
            own: Head = stored_head(BytesIO(repeat.head))
            mime = (own.status != 304 and own.mime) or text.mime
            self._writer.add(repeat.place, Text(text.document, mime, repeat.digest or text.digest))

    def _settle(self, repeat: Repeat) -> None:
        self._reading.counts.duplicates -= self._ledger.settle(repeat) and not repeat.is_revisit


def _at(file: str, place: Place) -> StoredCapture | None:
    return next(captures_at(file, [place]), None)


def _about(info: StoredCapture | None) -> tuple[str, list[str], list[str]]:
    """Of a page info: the title, the texts of the links that scripts added, and the URLs that gave words."""
    if info:
        with suppress(ValueError, TypeError, AttributeError, RecursionError):
            info.response.block.seek(0)
            about = json.load(info.response.block)
            parts = (
                url for url, answer in about.get("urls", {}).items() if answer.get("type") not in _WORDLESS
            )
            return (
                _whole(about.get("title") or ""),
                [_whole(link.text) for link in info.links() if link.kind == ANCHOR],
                [_CALL.sub("", _whole(url)) for url in parts],
            )
    return "", [], []


def _whole(text: str) -> str:
    """JSON can hold half a character."""
    return text.encode(errors="replace").decode()
