"""Who sees what, in search and replay alike. Takedowns are the collection's own, and apply to everyone."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import TYPE_CHECKING

from django.utils import timezone

from archiver.collection.access import Access
from archiver.curation.replay.acl import Acl, acl_of
from archiver.ui.accounts.roles import Request
from archiver.ui.base.models import Installation
from archiver.ui.replay.models import RightsVersion
from archiver.ui.replay.rule import ClosedSites, Rule
from archiver.ui.sites.models import KnownCollection

if TYPE_CHECKING:
    from archiver.analysis.search.storage.index import SearchIndex
    from archiver.analysis.search.view import View


@dataclass(frozen=True)
class Visibility:
    is_everything: bool
    in_reading_room: bool = False
    version: int = 0
    day: date | None = None  # since an embargo ends without a change

    def key(self, collection: KnownCollection) -> Hashable:
        """Equal for all who see the same, for as long as they do."""
        return self if self.is_everything else (self, acl_of(collection.root))

    def rule(self, collection: KnownCollection) -> Rule | None:
        """None if nothing is withheld."""
        return None if self.is_everything else _rule(self, collection, acl_of(collection.root))

    def search_view(self, collection: KnownCollection, index: "SearchIndex", access: Access) -> "View":
        from archiver.analysis.search.view import View
        from archiver.ui.replay.search import limits_of

        rule = self.rule(collection)
        return View(index, access, limits=limits_of(rule, index) if rule else None)


def visibility(request: Request) -> Visibility:
    if request.user.is_curator:
        return Visibility(is_everything=True)
    is_inside = Installation.get().in_reading_room(request.META["REMOTE_ADDR"])
    return Visibility(False, is_inside, RightsVersion.objects.get().number, timezone.localdate())


@lru_cache(maxsize=16)
def _rule(seen: Visibility, collection: KnownCollection, acl: Acl) -> Rule:
    return Rule(collection, _closed_sites(seen), acl)


@lru_cache(maxsize=2)
def _closed_sites(seen: Visibility) -> ClosedSites:
    return ClosedSites(seen.in_reading_room)
