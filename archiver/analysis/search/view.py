"""What one reader may see of an index, and the filters that narrow a search."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from archiver.analysis.captures.period import Period
from archiver.analysis.search.building.numbering import hashes_of
from archiver.analysis.search.storage.index import SearchIndex
from archiver.analysis.search.storage.tables import NONE, Array, marked
from archiver.analysis.search.storage.types import TYPES, type_of
from archiver.collection.access import Access
from archiver.collection.layout import crawl_of
from archiver.collection.takedowns import EXACT
from archiver.errors import ArchiverError
from archiver.web.urls.surt import surt


@dataclass(frozen=True)
class Filters:
    period: Period = field(default_factory=Period)
    sites: tuple[str, ...] = ()  # each with its subdomains
    types: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    archived: bool | None = None  # False: only the pages that were never archived


@dataclass(frozen=True)
class Limits:
    captures: Array  # whether each may be seen
    closed_pages: Array  # whether each is as good as taken down


class View:
    """Keep it for as long as the index is open and `access` is not stale: making one takes a moment.

    What lies outside `crawls`, `sites` and `limits` counts for nothing, nor do its links. None is all.
    """

    def __init__(
        self,
        index: SearchIndex,
        access: Access,
        crawls: Collection[str] | None = None,
        sites: Collection[str] | None = None,
        limits: Limits | None = None,
    ) -> None:
        self.index, tables, manifest = index, index.tables, index.manifest
        hidden = _hidden_pages(index, access)
        if limits:
            hidden |= limits.closed_pages
        self.pages = ~hidden if sites is None else ~hidden & self.pages_of(sites)
        self.warcs = np.array([bool(stamp) for stamp in manifest.stamps], bool)
        if crawls is not None:
            self.warcs &= np.array([crawl_of(warc) in crawls for warc in manifest.warcs], bool)
        self.page = tables["captures.page"]
        self.captures = self.pages[self.page] & self.warcs[tables["captures.warc"]]
        self._sources = None
        if limits:
            self.captures &= limits.captures
            self._sources = np.sort(_moments(self.page, tables["captures.time"])[self.captures])
        self.text = tables["captures.text"]
        if len(spoilt := tables["loads.capture"][hidden[tables["loads.page"]]]):
            self.text = self.text.copy()
            self.text[spoilt] = NONE
        # A redirect from http to https is no version of the page that it leads to.
        is_redirect = tables["captures.type"] == manifest.types.index("redirect")
        self.captures &= ~(is_redirect & self.pages_with(self.captures & ~is_redirect)[self.page])
        self.archived = self.pages_with(self.captures)

    @cached_property
    def has_text(self) -> Array:
        return np.asarray(self.text != NONE)

    def has_links_of(self, pages: Array, times: Array) -> Array:
        """Whether the links that each page had at that time count."""
        if self._sources is None:
            return np.asarray(self.pages[pages])
        moments = _moments(pages, times)
        return np.searchsorted(self._sources, moments, "right") > np.searchsorted(self._sources, moments)

    def pages_with(self, captures: Array) -> Array:
        return marked(self.page[captures], len(self.pages))

    def pages_of(self, sites: Iterable[str]) -> Array:
        starts = tuple(f"{_site_key(site)}{end}" for site in sites for end in "),:")
        chosen = np.array([f"{key})".startswith(starts) for key in self.index.site_keys], bool)
        return np.asarray(chosen[self.index.tables["pages.site"]])

    def warcs_of(self, period: Period) -> Array:
        """Whether each WARC is in view, and of the period's harvests."""
        if not period.crawls:
            return self.warcs
        return np.asarray(
            self.warcs & np.isin(self.index.manifest.warcs, period.warcs(self.index.collection))
        )

    def passing(self, filters: Filters) -> Array:
        """Whether each capture is in view and passes."""
        tables, manifest, period = self.index.tables, self.index.manifest, filters.period
        passes = self.captures & in_period(tables["captures.time"], period)
        if period.crawls:
            passes &= self.warcs_of(period)[tables["captures.warc"]]
        if filters.sites:
            passes &= self.pages_of(filters.sites)[self.page]
        for column, names, wanted in (
            ("type", manifest.types, [_type_name(name) for name in filters.types]),
            ("language", manifest.languages, [_language_code(name) for name in filters.languages]),
        ):
            if wanted:
                passes &= np.isin(names, wanted)[tables[f"captures.{column}"]]
        return np.asarray(passes & (filters.archived is not False))


def _moments(pages: Array, times: Array) -> Array:
    return np.asarray((pages.astype("i8") << 33) + times)


def in_period(times: Array, period: Period) -> Array:
    passes = np.ones(len(times), bool)
    if period.start is not None:
        passes &= times >= period.start // 10**6
    if period.end is not None:
        passes &= times < -(-period.end // 10**6)
    return passes


def site_name(key: str) -> str:
    host, colon, port = key.rpartition(":") if key.count(":") == 1 else (key, "", "")
    return ".".join(reversed(host.split(","))) + colon + port


def _site_key(site: str) -> str:
    site = site.strip().lstrip("*.")
    key, _, path = surt(site if "://" in site else f"http://{site}").partition(")")
    if not key or path != "/":
        raise ArchiverError(f"'{site}' is not a site: give a name such as example.nl, without a path")
    return key


def _type_name(name: str) -> str:
    if (name := type_of(name) if "/" in name else name.lower()) not in TYPES:
        raise ArchiverError(f"'{name}' is not a type: choose from {', '.join(TYPES)}")
    return name


def _language_code(name: str) -> str:
    if not (name.isalpha() and len(name) in (2, 3)):
        raise ArchiverError(f"'{name}' is not a language code, such as nl or en")
    return name.lower()


def _hidden_pages(index: SearchIndex, access: Access) -> Array:
    """Only the pages that an entry could mean are put to `access`, as that is slow."""
    tables = index.tables
    keys = [key for keys in access.entries.values() for key in keys]
    exact = hashes_of([key.removesuffix(EXACT) for key in keys if key.endswith(EXACT)])
    starts = tuple({"".join(key.partition(")")[:2]) for key in keys if not key.endswith(EXACT)})
    hidden = np.isin(tables["pages.hash"], exact) if keys else np.zeros(len(tables["pages.site"]), bool)
    if starts:
        sites = np.array([f"{key})".startswith(starts) for key in index.site_keys], bool)
        suspects = np.flatnonzero(sites[tables["pages.site"]] & ~hidden)
        hidden[suspects] = [access.hides(tables.url(page)) for page in suspects.tolist()]
    return hidden
