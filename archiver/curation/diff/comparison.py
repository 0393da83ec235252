"""Chooses two captures of a page, and compares their paragraphs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import chain
from typing import NamedTuple, Self

from archiver.analysis.captures.period import ALWAYS, Period
from archiver.analysis.text.documents import RENDERED, Document
from archiver.collection.access import Access
from archiver.collection.indexes.search import Indexed
from archiver.collection.layout import Collection, crawl_of
from archiver.collection.statuses import shows_page
from archiver.collection.times import iso_second, to_micros
from archiver.curation.diff.versions import Unreadable, Versions
from archiver.errors import ArchiverError
from archiver.terminal import counted


class _Read(NamedTuple):
    capture: Indexed
    document: Document


@dataclass(frozen=True)
class Side:
    url: str
    time: str
    crawl: str | None
    title: str

    @classmethod
    def of(cls, read: _Read) -> Self:
        capture = read.capture
        return cls(capture.url, iso_second(capture.time), crawl_of(capture.warc), read.document.title)


@dataclass(frozen=True)
class Change:
    after: str  # the unchanged paragraph above it; empty at the top
    removed: list[str]
    added: list[str]


@dataclass(frozen=True)
class Comparison:
    url: str
    old: Side
    new: Side
    changed: bool  # its title or its text
    changes: list[Change]
    captures: list[dict[str, str | int | None]]  # all of the period, oldest first
    notes: list[str]


def compare(collection: Collection, url: str, access: Access, period: Period = ALWAYS) -> Comparison:
    """The period's last capture, against the latest earlier one with another text.

    If the period has a start, or names several harvests, it is against the period's first capture.
    """
    if access.hides(url):
        raise ArchiverError(f"{url} is taken down, so its text is not shown")
    versions, warcs = Versions(collection, url, access), set(period.warcs(collection))
    captures = [
        capture
        for capture in versions.captures
        if period.holds(to_micros(capture.time)) and (capture.warc in warcs or not period.crawls)
    ]
    pages = [capture for capture in captures if shows_page(capture.status)]
    notes: list[str] = []
    backwards = _readable(versions, reversed(pages), notes)
    if not (new := next(backwards, None)):
        raise _too_few(url, versions, notes)
    if period.start is not None or len(period.crawls) > 1:
        old = next(_readable(versions, pages[: pages.index(new.capture)], notes), None)
    else:
        old = None
        for old in backwards:
            if _words(old) != _words(new):
                break
    if not old:
        raise _too_few(url, versions, notes)
    notes += _cautions(old, new, captures[-1])
    listed: list[dict[str, str | int | None]] = [
        {"time": iso_second(capture.time), "status": capture.status, "crawl": crawl_of(capture.warc)}
        for capture in captures
    ]
    changes = list(_changes(old.document.text, new.document.text))
    return Comparison(url, Side.of(old), Side.of(new), _words(old) != _words(new), changes, listed, notes)


def _readable(versions: Versions, captures: Iterable[Indexed], notes: list[str]) -> Iterator[_Read]:
    for capture in captures:
        try:
            yield _Read(capture, versions.document(capture))
        except Unreadable as error:
            notes.append(f"The capture of {iso_second(capture.time)} is left out: {error}.")


def _words(read: _Read) -> tuple[str, str]:
    return read.document.title, read.document.text


def _changes(old: str, new: str) -> Iterator[Change]:
    before, after = (text.split("\n") if text else [] for text in (old, new))
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            yield Change(before[start - 1] if start else "", before[start:end], after[new_start:new_end])


def _cautions(old: _Read, new: _Read, last: Indexed) -> Iterator[str]:
    if not shows_page(last.status) and last.time > new.capture.time:
        yield f"Its latest capture, of {iso_second(last.time)}, has status {last.status} instead of the page."
    if (old.document.origin == RENDERED) != (new.document.origin == RENDERED):
        yield "Only one of the two was run in a browser, so text that scripts add may show as a change."
    for capture, document in (old, new):
        if document.problem:
            yield f"The capture of {iso_second(capture.time)} lacks text: {document.problem}."


def _too_few(url: str, versions: Versions, notes: list[str]) -> ArchiverError:
    if not (captures := versions.captures):
        return ArchiverError(f"the collection has no capture of {url}. `archiver why` says what kept it out")
    latest = ", ".join(f"{iso_second(capture.time)} (status {capture.status})" for capture in captures[-5:])
    held = f"The collection has {counted(len(captures), 'capture')} of it. The latest: {latest}."
    return ArchiverError(" ".join(chain([f"found no two captures of {url} to compare.", held], notes[:2])))
