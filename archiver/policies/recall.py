"""What a seed's frame or sitemap brought into an earlier crawl, read again from the collection.

A patch or a refresh starts in the middle of a site, so no page hands it the keys of `reach`.
"""

import re
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from archiver.collection.indexes.catalog import Catalog
from archiver.collection.layout import Collection
from archiver.frontier import keys
from archiver.frontier.entry import PAGE, SITEMAP, Entry
from archiver.policies.leads import leads_of
from archiver.policies.reach import Reach
from archiver.policies.seed_index import SeedIndex, spelling_of
from archiver.web.extract import extract_links
from archiver.web.http.head import Head
from archiver.web.urls import host_of

Read = Callable[[str, bool], tuple[Head, bytes] | None]  # a URL's latest capture, and `read_body`'s `always`

_MAY_BE_BROUGHT = re.compile(r"R*[EM]|\d")  # a long path has lost its start


@dataclass
class _Brought:
    opening: set[str] = field(default_factory=set)
    listed: set[str] = field(default_factory=set)
    sites: set[str] = field(default_factory=set)

    def site_of(self, url: str) -> str:
        return next((site for site in self.sites if url and spelling_of(url).startswith(site)), "")


class Recall:
    def __init__(self, collection: Collection, index: SeedIndex, read: Read | None = None) -> None:
        """Without `read`, it uses the collection's catalog."""
        self._read_latest = read or self._read_in_catalog
        self._collection, self._index = collection, index
        self._brought: dict[str, _Brought] = {}

    def __call__(self, entry: Entry) -> None:
        """Give an entry the keys that it would have been handed."""
        if entry.seed not in self._index.seeds:
            return
        if entry.get(keys.KNOWN) and entry.role == PAGE and self._is_file(entry.url):
            entry.set(keys.FILE, True)
        if not _MAY_BE_BROUGHT.match(entry.path):
            return
        if not (brought := self._brought.get(entry.seed)):
            brought = self._brought[entry.seed] = self._read(entry.seed)
        if entry.url in brought.opening:
            entry.set(keys.OPENS, True)
        if entry.url in brought.listed:
            entry.set(keys.LISTED, True)
        elif site := brought.site_of(entry.url):
            entry.set(keys.SITE, site)
        elif entry.role == PAGE and (entry.via in brought.listed or brought.site_of(entry.via)):
            entry.set(keys.AWAY, 1)

    @cached_property
    def _catalog(self) -> Catalog:
        catalog = Catalog(self._collection)
        weakref.finalize(self, catalog.close)
        return catalog

    def _read_in_catalog(self, url: str, always: bool) -> tuple[Head, bytes] | None:
        visit = self._catalog.latest(url)
        return self._catalog.read(visit, always=always) if visit else None

    def _is_file(self, url: str) -> bool:
        visit = self._catalog.latest(url)
        return bool(visit and visit.content_type and "html" not in visit.content_type.lower())

    def _read(self, seed: str) -> _Brought:
        brought, reach = _Brought(), Reach(self._index, takes_files=False)
        starts = {seed, "http:" + seed.partition(":")[2]} if self._index.seeds[seed].bare else {seed}
        pending, seen = [Entry(url, host_of(url), seed=seed) for url in starts], starts
        while pending:
            page = pending.pop()
            if not (read := self._read_latest(page.url, is_sitemap := page.role == SITEMAP)):
                continue
            found = extract_links(page.url, *read, sitemap=is_sitemap)
            leads = leads_of(page, found.links)
            reach.hand_on(page, leads, found.framed, found.page_text is not None)
            brought.sites.update(filter(None, [page.get(keys.SITE)]))
            brought.listed.update(lead.url for lead in leads if lead.get(keys.LISTED))
            brought.opening.update(lead.url for lead in leads if lead.get(keys.OPENS))
            for lead in leads:
                if (lead.is_seed or lead.get(keys.OPENS)) and lead.url not in seen:
                    seen.add(lead.url)
                    pending.append(lead)
        return brought
