"""Searches: one hit for each page, with its versions."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from archiver.analysis.search.counts import counts_of
from archiver.analysis.search.matching import Matches
from archiver.analysis.search.ranking import ranked
from archiver.analysis.search.snippets import Snippet, snippet_of
from archiver.analysis.search.storage.tables import NONE, Array, marked
from archiver.analysis.search.view import Filters, View, site_name
from archiver.collection.layout import crawl_of
from archiver.collection.times import iso_second, timestamp


@dataclass(frozen=True)
class Capture:
    time: str
    crawl: str
    version: int  # from 1; captures with the same title and text have the same
    matches: bool  # and passes the filters
    warc: str
    offset: int | None  # None if only its text is archived, as in a WET file


@dataclass(frozen=True)
class Link:
    text: str
    source_url: str
    time: str


@dataclass(frozen=True)
class Hit:
    url: str
    site: str
    snippet: str  # from the link, if only that matches
    marks: list[tuple[int, int]]  # where each match starts and ends in the snippet
    link: Link | None  # the best one to this page that has a word of the query
    found_by: str = "links"  # or "text", or "address"
    archived: bool = False
    time: str | None = None  # of the last capture of the version that matches best
    title: str = ""
    type: str = ""
    language: str = ""
    replay: str | None = None  # TIMESTAMP/URL, to go after a Wayback's address
    captures: list[Capture] = field(default_factory=list)  # all that are in view, oldest first


@dataclass(frozen=True)
class Results:
    total: int  # pages
    unarchived: int  # of those
    hits: list[Hit]
    counts: dict[str, dict[str, int]]


def search(
    view: View, query: str, filters: Filters | None = None, limit: int = 10, offset: int = 0
) -> Results:
    return results_of(Matches(view, query, filters or Filters()), limit, offset)


def results_of(matches: Matches, limit: int, offset: int) -> Results:
    total, unarchived = (int(np.count_nonzero(pages)) for pages in (matches.pages, matches.unarchived))
    with ThreadPoolExecutor(1) as thread:
        counts = thread.submit(counts_of, matches)
        return Results(total, unarchived, list(hits_of(matches, limit, offset)), counts.result())


def hits_of(matches: Matches, limit: int | None = None, offset: int = 0) -> Iterator[Hit]:
    """Best first. All of them without a limit."""
    view = matches.view
    pages, texts = ranked(matches, len(view.pages) if limit is None else min(offset + limit, len(view.pages)))
    chosen = marked(pages := pages[offset:], len(view.pages))
    rows = np.flatnonzero(chosen[view.page] & view.captures)
    rows = rows[np.lexsort((view.index.tables["captures.time"][rows], view.page[rows]))]
    starts, ends = np.searchsorted(view.page[rows], [pages, pages + 1])
    links = _best_links(matches, chosen)
    for page, start, end in zip(pages.tolist(), starts, ends, strict=True):
        yield _hit(matches, page, rows[start:end], texts.get(page), links.get(page))


def places_of(matches: Matches) -> list[tuple[str, int]]:
    """The WARC and offset of every capture that matches. Of a page that matches by its text, only those."""
    view, tables = matches.view, matches.view.index.tables
    rows = matches.by_text | (matches.captures & ~view.pages_with(matches.by_text)[view.page])
    rows &= tables["captures.offset"] != NONE
    warcs = [view.index.manifest.warcs[warc] for warc in tables["captures.warc"][rows].tolist()]
    return list(zip(warcs, tables["captures.offset"][rows].tolist(), strict=True))


def _best_links(matches: Matches, chosen: Array) -> dict[int, tuple[int, int, int]]:
    """For each page the label, source and time of the link that has most of the query."""
    weights: dict[tuple[int, int], tuple[float, int, int]] = {}
    for term in matches.wanted:
        links = matches.links[term]
        rows = np.flatnonzero(chosen[links.target])
        rows = rows[
            np.unique(links.target[rows].astype("i8") << 32 | links.label[rows], return_index=True)[1]
        ]
        columns = (links.target, links.label, links.weight, links.source, links.time)
        for target, label, weight, source, time in zip(
            *(each[rows].tolist() for each in columns), strict=True
        ):
            weights[target, label] = (weights.get((target, label), (0,))[0] + 1 + weight, source, time)
    ordered = sorted(weights.items(), key=lambda item: item[1][0])
    return {target: (label, source, time) for (target, label), (_, source, time) in ordered}


def _hit(
    matches: Matches, page: int, rows: Array, text: int | None, best: tuple[int, int, int] | None
) -> Hit:
    view, index = matches.view, matches.view.index
    tables, manifest = index.tables, index.manifest
    site = site_name(index.site_keys[tables["pages.site"][page]])
    link = Link(index.labels.stored(best[0])[1], tables.url(best[1]), iso_second(best[2])) if best else None
    if link and text is None:
        snippet = snippet_of(link.text, map(matches.label_terms.__getitem__, matches.wanted))
    if not len(rows):
        return Hit(tables.url(page), site, *snippet, link)
    matching = (matches.captures if text is None else matches.by_text)[rows]
    row = rows[matching if text is None else matching & (view.text[rows] == text)][-1]
    title, body, margins = index.texts.stored(view.text[row]) if view.has_text[row] else ("", "", "")
    found_by = "address" if row in matches.by_address else "links" if text is None else "text"
    if found_by != "links":
        terms = [matches.terms[term] for term in matches.wanted]
        snippet = max((snippet_of(part, terms) for part in (body, margins)), key=_words_marked)
    url, seconds = tables.string(tables["captures.url"][row]), int(tables["captures.time"][row])
    return Hit(
        *(url, site, *snippet, link),
        found_by=found_by,
        archived=True,
        time=iso_second(seconds),
        title=title,
        type=manifest.types[tables["captures.type"][row]],
        language=manifest.languages[tables["captures.language"][row]],
        replay=None if tables["captures.offset"][row] == NONE else f"{timestamp(seconds * 10**6)}/{url}",
        captures=list(_captures(view, rows, matching)),
    )


def _words_marked(snippet: Snippet) -> int:
    return len({snippet.text[start:end].lower() for start, end in snippet.marks})


def _captures(view: View, rows: Array, matching: Array) -> Iterator[Capture]:
    tables, versions = view.index.tables, dict[int, int]()
    columns = (view.text, tables["captures.time"], tables["captures.warc"], tables["captures.offset"])
    for matches, text, time, number, offset in zip(
        matching.tolist(), *(column[rows].tolist() for column in columns), strict=True
    ):
        key = NONE if text == NONE else int(tables["texts.version"][text])
        warc, version = view.index.manifest.warcs[number], versions.setdefault(key, len(versions) + 1)
        place = None if offset == NONE else offset
        yield Capture(iso_second(time), crawl_of(warc) or "", version, matches, warc, place)
