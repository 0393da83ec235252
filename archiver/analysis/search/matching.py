"""Everything that matches a query, as masks over the captures and the pages."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from archiver.analysis.captures.period import Period
from archiver.analysis.search.building.numbering import hashes_of, key_of
from archiver.analysis.search.endings import TermQuery, any_of
from archiver.analysis.search.query import Node, Not, Term, addresses_in, parse_query, terms_of
from archiver.analysis.search.storage.tables import NONE, Array, marked, ranges
from archiver.analysis.search.view import Filters, View, in_period
from archiver.errors import ArchiverError

MOST_TERMS = 200
THREADS = 4
MAIN = ("title", "text")
# These say nothing of a page, so in a link they count only beside another term of the query.
SMALL_WORDS = {"de", "het", "een", "en", "van", "in", "op", "te", "the", "a", "and", "of", "on", "to", "for"}
SAME_SITE = 0.5  # of the weight of a link from another site


@dataclass(frozen=True)
class Links:
    """The anchors that have a term, each with one of its links that is in view."""

    label: Array
    target: Array
    source: Array
    time: Array
    weight: Array  # the share of the label that the term is


class Matches:
    def __init__(self, view: View, query: str, filters: Filters) -> None:
        self.view, self.filters, self._query = view, filters, parse_query(query)
        terms = list(dict.fromkeys(terms_of(self._query)))
        if len(terms) > MOST_TERMS:
            raise ArchiverError(f"the query has {len(terms):,} terms, and the most is {MOST_TERMS}")
        self.terms = {term: TermQuery(term, view.index.texts, (*MAIN, "margins")) for term, _ in terms}
        self.wanted = [term for term, is_wanted in terms if is_wanted]
        self.passing = view.passing(filters)
        self.by_address = self._with_address(addresses_in(query))
        self.label_terms = {term: TermQuery(term, view.index.labels, ("text",)) for term in self.terms}
        with ThreadPoolExecutor(THREADS) as threads:  # tantivy lets go of Python's lock
            masks = threads.map(
                view.index.texts.matching, [self.terms[term].matching() for term in self.wanted]
            )
            self.links = self._find_links()
            self._texts = dict(zip(self.wanted, masks, strict=True))
        self._main_texts: dict[Term, Array] = {}

    def _with_address(self, urls: list[str]) -> Array:
        """The numbers of the captures of these URLs that pass."""
        if not urls:
            return np.empty(0, np.intp)
        named = np.isin(self.view.index.tables["pages.hash"], hashes_of(list(map(key_of, urls))))
        return np.flatnonzero(self.passing & named[self.view.page])

    @cached_property
    def by_text(self) -> Array:
        """The captures that match by their own words."""
        return self._with_text(self._evaluate(self._texts_with))

    @cached_property
    def by_main_text(self) -> Array:
        return self._with_text(self._evaluate(lambda term, _: self._texts_with(term, False)))

    def _texts_with(self, term: Term, in_margins: bool) -> Array:
        """A word in a footer finds a page, but does not exclude it."""
        if in_margins:
            return self._texts[term]
        if term not in self._main_texts:
            self._main_texts[term] = self.view.index.texts.matching(self.terms[term].matching(MAIN))
        return self._main_texts[term]

    def _with_text(self, texts: Array) -> Array:
        return np.asarray(
            self.passing & self.view.has_text & (texts.take(self.view.text) if self._query else False)
        )

    @cached_property
    def captures(self) -> Array:
        found = self._by_words()
        return np.asarray(found | marked(self.by_address, len(found))) if len(self.by_address) else found

    def _by_words(self) -> Array:
        """Also with the words of links. Those words never exclude a capture."""
        view = self.view
        if not any(len(self.links[term].target) for term in self.wanted):
            return self.by_text

        def has(term: Term, wanted: bool) -> Array:
            own = self._texts_with(term, wanted).take(view.text)
            return np.asarray(own | self._linked[term].take(view.page) if wanted else own)

        return np.asarray(
            self.by_text | (self.passing & self._evaluate(has) & self._is_linked.take(view.page))
        )

    @cached_property
    def unarchived(self) -> Array:
        """The pages that match and have no capture. They have no type, language or date of their own."""
        view, filters = self.view, self.filters
        is_dated = bool(filters.period) and filters.archived is None
        if filters.archived or filters.types or filters.languages or is_dated:
            return np.zeros(len(view.pages), bool)
        pages = self._is_linked & ~view.archived & self._evaluate(lambda term, _: self._linked[term])
        return np.asarray(pages & view.pages_of(filters.sites) if filters.sites else pages)

    @cached_property
    def pages(self) -> Array:
        return np.asarray(self.view.pages_with(self.captures) | self.unarchived)

    def _find_links(self) -> dict[Term, Links]:
        period = self.filters.period if self.filters.archived is False else Period()
        queries = {term: query.matching() for term, query in self.label_terms.items()}
        telling = any_of([queries[term] for term in self.wanted if " ".join(term.words) not in SMALL_WORDS])
        for term in queries:
            if " ".join(term.words) in SMALL_WORDS:
                queries[term] = queries[term].and_must_match(telling)
        return {term: _links(self.view, query, len(term.words), period) for term, query in queries.items()}

    @cached_property
    def _linked(self) -> dict[Term, Array]:
        return {term: marked(links.target, len(self.view.pages)) for term, links in self.links.items()}

    @cached_property
    def _is_linked(self) -> Array:
        pages = np.zeros(len(self.view.pages), bool)
        for term in self.wanted:
            pages |= self._linked[term]
        return pages

    def _evaluate(self, has: Callable[[Term, bool], Array]) -> Array:
        def value(node: Node, wanted: bool) -> Array:
            if isinstance(node, Term):
                return has(node, wanted)
            if isinstance(node, Not):
                return ~value(node.part, not wanted)
            join = np.logical_and if node.needs_all else np.logical_or
            return np.asarray(reduce(join, (value(part, wanted) for part in node.parts)))

        return value(self._query, True) if self._query else np.zeros(1, bool)


def _links(view: View, query: Any, words: int, period: Period) -> Links:
    tables = view.index.tables
    labels = np.flatnonzero(view.index.labels.matching(query)).astype("i4")
    labels = labels[view.warcs_of(period)[tables["labels.warc"][labels]]]
    counts = tables["labels.count"][labels]
    anchors, label = ranges(tables["labels.first"][labels], counts), np.repeat(labels, counts)
    target, source, time = (tables[f"anchors.{name}"][anchors] for name in ("target", "source", "time"))

    # Where an anchor's first link is out of view, another may stand in.
    failed = np.flatnonzero(~(view.has_links_of(source, time) & in_period(time, period)))
    source[failed] = NONE
    counts = tables["anchors.count"][anchors[failed]]
    rows = ranges(tables["anchors.more"][anchors[failed]], counts)
    sources, times = tables["links.source"][rows], tables["links.time"][rows]
    passes = view.has_links_of(sources, times) & in_period(times, period)
    saved = np.repeat(failed, counts)[passes]
    source[saved], time[saved] = sources[passes], times[passes]

    kept = (source != NONE) & view.pages[target]
    label, target, source, time = label[kept], target[kept], source[kept], time[kept]
    weight = np.minimum(np.float32(words) / tables["labels.words"][label], 1)
    weight[tables["pages.site"][source] == tables["pages.site"][target]] *= SAME_SITE
    return Links(label, target, source, time, weight)
