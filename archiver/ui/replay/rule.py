"""Which captures of a collection a reader may see, by the decisions and rights of one moment."""

from collections.abc import Iterator
from functools import cache
from itertools import chain

from django.db import connection

from archiver.collection.access import Access
from archiver.collection.layout import crawl_of, is_imported
from archiver.curation.replay.acl import Acl
from archiver.curation.replay.index import Index, IndexLine
from archiver.curation.replay.records import read_metadata
from archiver.frontier.entry import EMBED
from archiver.policies.seed_index import SeedIndex, spelling_of
from archiver.ui.harvests.models import Decision, Kind, SeedResult
from archiver.ui.replay.provenance import embedders, harvest_of
from archiver.ui.sites.models import KnownCollection
from archiver.ui.sites.rights import restrictions
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of
from archiver.web.urls.surt import surt

WHOLE_HARVEST = ""  # the seed of the one result of a harvest that is not of chosen sites
LINK_HOP = "L"
MAX_NESTING = 5  # a font of a style sheet of a frame of a page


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
        harvest = harvest_of(self.collection, crawl_of(capture.place().warc))
        if not (approved := self.approved_seeds(harvest)) or self.is_closed(capture.url, capture.key):
            return False
        if WHOLE_HARVEST in approved and not self.closed:
            return True
        about = read_metadata(self.collection, capture.place())
        is_embed = about.get("role") == EMBED
        if (
            (about or is_imported(capture.place().warc))
            and self.admits(approved, about.get("seed", ""), about.get("hopsfromseed", ""))
            and not (is_embed and self.closed.covers(about.get("via", "")))
        ):
            return True
        # A harvest fetches a shared script or image once, for whichever seed came first.
        return (
            is_embed
            and depth > 0
            and any(
                self._shows(page, asked, depth - 1) for page in self._embedders(capture.url, harvest, asked)
            )
        )

    def _embedders(self, url: str, harvest: str, asked: set[str]) -> Iterator[IndexLine]:
        for source in embedders(self.collection, harvest, url):
            if source not in asked:
                asked.add(source)
                for page in self._index.of(surt(source)):
                    if harvest_of(self.collection, crawl_of(page.place().warc)) == harvest:
                        yield page

    def _approved_seeds(self, harvest: str) -> frozenset[str]:
        results = SeedResult.objects.filter(
            harvest__collection=self._known, harvest__crawl=harvest, decision=Decision.APPROVED
        ).exclude(harvest__kind=Kind.TRIAL)
        try:
            return frozenset(results.values_list("seed", flat=True))
        finally:
            connection.close_if_unusable_or_obsolete()  # this may be a thread that Django does not know
