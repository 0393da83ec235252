"""Which captures of a collection a reader may see, by the decisions and rights of one moment."""

from collections.abc import Iterator
from functools import cache

from django.db import connection

from archiver.collection.layout import crawl_of
from archiver.curation.replay.index import Index, IndexLine
from archiver.curation.replay.records import read_metadata
from archiver.frontier.entry import EMBED
from archiver.policies.seed_index import SeedIndex
from archiver.seeds import Seed
from archiver.ui.harvests.models import Decision, Kind, SeedResult
from archiver.ui.replay.provenance import embedders, harvest_of
from archiver.ui.sites.models import KnownCollection
from archiver.ui.sites.rights import restrictions
from archiver.web.urls import host_of
from archiver.web.urls.surt import surt

WHOLE_HARVEST = ""  # the seed of the one result of a harvest that is not of chosen sites
MAX_NESTING = 5  # a font of a style sheet of a frame of a page


class Rule:
    """Safe for threads. What is not known to be approved is withheld."""

    def __init__(self, known: KnownCollection, in_reading_room: bool) -> None:
        self.collection, self._known = known.open(), known
        self.closed = SeedIndex()
        for seed in _closed_sites(known, in_reading_room):
            self.closed.add(seed, seed.scope or "prefix")
        self.approved_seeds = cache(self._approved_seeds)
        self._index = Index(self.collection.indexes)

    def is_closed(self, url: str) -> bool:
        """A site's rights cover its pages, whichever seed or harvest brought them."""
        return bool(self.closed.seeds and "//" in url and self.closed.find(url, host_of(url)))

    def admits(self, approved: frozenset[str], seed: str) -> bool:
        return (WHOLE_HARVEST in approved or seed in approved) and seed not in self.closed.seeds

    def shows(self, capture: IndexLine) -> bool:
        return self._shows(capture, {capture.url}, MAX_NESTING)

    def _shows(self, capture: IndexLine, asked: set[str], depth: int) -> bool:
        harvest = harvest_of(self.collection, crawl_of(capture.place().warc))
        if not (approved := self.approved_seeds(harvest)) or self.is_closed(capture.url):
            return False
        if WHOLE_HARVEST in approved and not self.closed.seeds:
            return True
        about = read_metadata(self.collection, capture.place())
        if about and self.admits(approved, about.get("seed", "")):
            return True
        # A harvest fetches a shared script or image once, for whichever seed came first.
        return (
            about.get("role") == EMBED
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


def _closed_sites(known: KnownCollection, in_reading_room: bool) -> Iterator[Seed]:
    for each in restrictions(known):
        if each.lacks_permission or each.embargo_until or (each.reading_room_only and not in_reading_room):
            yield each.seed()
