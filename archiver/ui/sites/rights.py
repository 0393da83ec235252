"""The rights that keep readers from a site. They outlast the site, and its address."""

from datetime import date
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from archiver.seeds import Seed
from archiver.ui.sites.models import FormerAddress, KnownCollection, Permission

RULES = ("embargo_until", "reading_room_only", "permission")
_LACKING = (Permission.ASKED, Permission.REFUSED)


class Restriction(NamedTuple):
    url: str
    bare: bool
    scope: Any  # empty for the default
    embargo_until: date | None  # the first day on which it is open
    reading_room_only: bool
    lacks_permission: bool

    def seed(self) -> Seed:
        return Seed(self.url, bare=self.bare, scope=self.scope or None)


def restricted(prefix: str = "") -> Q:
    embargo = Q((f"{prefix}embargo_until__gt", timezone.localdate()))
    return embargo | Q((f"{prefix}reading_room_only", True)) | Q((f"{prefix}permission__in", _LACKING))


def restrictions(collection: KnownCollection) -> list[Restriction]:
    place, today = ("url", "bare", "scope"), timezone.localdate()
    sources = (
        (collection.sites, ""),
        (collection.former_addresses, ""),
        (collection.former_addresses, "site__"),
    )
    return [
        Restriction(
            url, bare, scope, until if until and until > today else None, only, permission in _LACKING
        )
        for rows, of in sources
        for url, bare, scope, until, only, permission in rows.filter(restricted(of)).values_list(
            *place, *(of + name for name in RULES)
        )
    ]


def kept_rules() -> QuerySet[FormerAddress]:
    """Those of removed sites."""
    return FormerAddress.objects.filter(restricted(), site=None)
