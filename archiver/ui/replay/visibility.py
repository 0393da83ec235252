"""Who sees what, in search and replay alike. A collection's own takedowns apply to curators too."""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.utils import timezone

from archiver.collection.access import Access
from archiver.collection.layout import Collection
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
        return self if self.is_everything else (self, acl_of(collection.root), _all_takedowns())

    def rule(self, collection: KnownCollection) -> Rule | None:
        """None if nothing is withheld."""
        return (
            None if self.is_everything else _rule(self, collection, acl_of(collection.root), _all_takedowns())
        )

    def search_view(self, collection: KnownCollection, index: "SearchIndex", access: Access) -> "View":
        from archiver.analysis.search.view import View
        from archiver.ui.replay.search import limits_of

        rule = self.rule(collection)
        return View(index, rule.takedowns, limits=limits_of(rule, index)) if rule else View(index, access)


def visibility(request: Request) -> Visibility:
    if request.user.is_curator:
        return Visibility(is_everything=True)
    is_inside = Installation.get().in_reading_room(request.META["REMOTE_ADDR"])
    return Visibility(False, is_inside, RightsVersion.objects.get().number, timezone.localdate())


@lru_cache(maxsize=16)
def _rule(seen: Visibility, collection: KnownCollection, acl: Acl, takedowns: Access) -> Rule:
    return Rule(collection, _closed_sites(seen), acl, takedowns)


def _all_takedowns() -> Access:
    """Or the next harvest into another collection would show a page again."""
    roots = tuple(known.root for known in KnownCollection.objects.order_by("pk"))
    if _takedowns_in(roots).is_stale:
        _takedowns_in.cache_clear()
    return _takedowns_in(roots)


@lru_cache(maxsize=1)
def _takedowns_in(roots: tuple[Path, ...]) -> Access:
    return Access.of(*map(Collection, roots))


@lru_cache(maxsize=2)
def _closed_sites(seen: Visibility) -> ClosedSites:
    return ClosedSites(seen.in_reading_room)
