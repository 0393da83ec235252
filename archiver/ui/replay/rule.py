"""Which captures of a collection a reader may see, by the decisions and rights of one moment."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

from django.db import connection

from archiver.collection.access import Access
from archiver.collection.layout import crawl_of, is_imported
from archiver.collection.warc.urns import page_of
from archiver.curation.replay.acl import Acl
from archiver.curation.replay.index import Index, IndexLine
from archiver.curation.replay.records import read_metadata
from archiver.frontier.entry import EMBED
from archiver.policies.seed_index import SeedIndex, spelling_of
from archiver.ui.harvests.models import Decision, Kind, SeedResult
from archiver.ui.replay.provenance import (
    LOADING,
    MAX_NESTING,
    dependent_hops,
    fetched_for,
    harvest_of,
    sources,
)
from archiver.ui.sites.models import KnownCollection
from archiver.ui.sites.rights import restrictions
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of
from archiver.web.urls.surt import surt

WHOLE_HARVEST = ""  # the seed of the one result of a harvest that is not of chosen sites
LINK_HOP = "L"


class ClosedSites:
    """Those that their rights keep from a reader, in every collection."""

    def __init__(self, in_reading_room: bool) -> None:
        self._index = SeedIndex()
        for each in chain.from_iterable(map(restrictions, KnownCollection.objects.all())):
            if (
                each.lacks_permission
                or each.embargo_until
                or (each.reading_room_only and not in_reading_room)
            ):
                self._index.add(each.seed(), each.scope or "prefix")
        self.domains = {domain_of(host_of(url)) for url in self._index.seeds}
        self._spellings = set(map(spelling_of, self._index.seeds))

    def __bool__(self) -> bool:
        return bool(self.domains)

    def covers(self, url: str) -> bool:
        """A site's rights cover its pages, whichever seed or harvest brought them."""
        return bool(self and "//" in url and self._index.find(url, host_of(url)))

    def has_seed(self, seed: str) -> bool:
        return "//" in seed and spelling_of(seed) in self._spellings


class Rule:
    """Safe for threads. What is not known to be approved is withheld."""

    def __init__(self, known: KnownCollection, closed: ClosedSites, acl: Acl, takedowns: Access) -> None:
        self.collection, self._known, self.closed, self.acl = known.open(), known, closed, acl
        self.takedowns = takedowns
        self.approved_seeds = cache(self._approved_seeds)
        self._index = Index(self.collection.indexes)

    def is_closed(self, url: str, key: str) -> bool:
        return self.closed.covers(url) or not self.acl.allows(key)

    def admits(self, approved: frozenset[str], seed: str, hop_path: str) -> bool:
        if WHOLE_HARVEST in approved:  # such a crawl follows links from its seeds to any other site
            return LINK_HOP in hop_path or not self.closed.has_seed(seed)
        return seed in approved and not self.closed.has_seed(seed)

    def shows(self, capture: IndexLine) -> bool:
        if self.takedowns.hides_capture(
            capture.url, capture.fields.get("method"), capture.fields.get("referrer")
        ):
            return False
        return self._shows(capture, {capture.url}, MAX_NESTING)

    def _shows(self, capture: IndexLine, asked: set[str], depth: int) -> bool:
        harvest = self._harvest_of(capture)
        if not (approved := self.approved_seeds(harvest)) or self.is_closed(capture.url, capture.key):
            return False
        if WHOLE_HARVEST in approved and not self.closed:
            return True
        about = read_metadata(self.collection, capture.place())
        is_admitted = bool(about or is_imported(capture.place().warc)) and self.admits(
            approved, about.get("seed", ""), about.get("hopsfromseed", "")
        )
        if is_admitted and not self._is_for_closed_site(capture.url, about, harvest):
            return True
        # A harvest fetches a URL once, for whichever page came first. An open page may need it too.
        is_embed = about.get("role") == EMBED
        pages = self._sources(capture.url, harvest, LOADING if is_embed else None, asked)
        return (
            (is_embed or is_admitted)
            and depth > 0
            and any(self._shows(page, asked, depth - 1) for page in pages)
        )

    def _is_for_closed_site(self, url: str, about: dict[str, str], harvest: str) -> bool:
        if not self.closed:
            return False
        url, own_via = page_of(url), about.get("via")

        def via_of(each: str) -> str:
            return own_via if own_via and each == url else self._via_of(each, harvest)

        return any(map(self.closed.covers, fetched_for(url, _hops(about), via_of)))

    def _via_of(self, url: str, harvest: str) -> str:
        """A refresh names none, so another harvest's will do. Many imports have only their links."""
        captures = (each for each in self._index.of(surt(url)) if each.url == url)
        for capture in sorted(captures, key=lambda each: self._harvest_of(each) != harvest):
            about = read_metadata(self.collection, capture.place())
            if about.get("via") and _hops(about):
                return about["via"]
        return next(sources(self.collection, harvest, url, LOADING), "")

    def _sources(
        self, url: str, harvest: str, kinds: tuple[str, ...] | None, asked: set[str]
    ) -> Iterator[IndexLine]:
        for source in sources(self.collection, harvest, url, kinds):
            if source not in asked:
                asked.add(source)
                yield from (
                    page for page in self._index.of(surt(source)) if self._harvest_of(page) == harvest
                )

    def _harvest_of(self, capture: IndexLine) -> str:
        return harvest_of(self.collection, crawl_of(capture.place().warc))

    def _approved_seeds(self, harvest: str) -> frozenset[str]:
        results = SeedResult.objects.filter(
            harvest__collection=self._known, harvest__crawl=harvest, decision=Decision.APPROVED
        ).exclude(harvest__kind=Kind.TRIAL)
        try:
            return frozenset(results.values_list("seed", flat=True))
        finally:
            connection.close_if_unusable_or_obsolete()  # this may be a thread that Django does not know


def _hops(about: dict[str, str]) -> int:
    return dependent_hops(about.get("seed", ""), about.get("role", ""), about.get("hopsfromseed", ""))
