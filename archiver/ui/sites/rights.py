"""The embargoes and reading-room rules in force. They outlast a site, and its address."""

from datetime import date
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from archiver.seeds import Seed
from archiver.ui.sites.models import FormerAddress, KnownCollection


class Restriction(NamedTuple):
    url: str
    bare: bool
    scope: Any  # empty for the default
    embargo_until: date | None  # the first day on which it is open
    reading_room_only: bool

    def seed(self) -> Seed:
        return Seed(self.url, bare=self.bare, scope=self.scope or None)


def restricted(prefix: str = "") -> Q:
    embargo = Q((f"{prefix}embargo_until__gt", timezone.localdate()))
    return embargo | Q((f"{prefix}reading_room_only", True))


def restrictions(collection: KnownCollection) -> list[Restriction]:
    place, today = ("url", "bare", "scope"), timezone.localdate()
    sources = (
        (collection.sites, ""),
        (collection.former_addresses, ""),
        (collection.former_addresses, "site__"),
    )
    return [
        Restriction(url, bare, scope, until if until and until > today else None, only)
        for rows, of in sources
        for url, bare, scope, until, only in rows.filter(restricted(of)).values_list(
            *place, f"{of}embargo_until", f"{of}reading_room_only"
        )
    ]


def kept_rules() -> QuerySet[FormerAddress]:
    """Those of removed sites."""
    return FormerAddress.objects.filter(restricted(), site=None)
