"""Every change to the register, each with its audit entries."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.apps import apps
from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils.translation import gettext, gettext_noop

from archiver.errors import ArchiverError
from archiver.seeds.address import parse_address
from archiver.ui.accounts import audit
from archiver.ui.accounts.models import User
from archiver.ui.sites.cells import text_of
from archiver.ui.sites.models import PATTERNS, FormerAddress, KnownCollection, Site
from archiver.ui.sites.rights import RULES, restricted

_COVERAGE = {"collection", "url", "scope"}


@transaction.atomic
def add_sites(collection: KnownCollection, sites: Sequence[Site], user: User | None) -> None:
    Site.objects.bulk_create(sites)
    audit.record_each(user, gettext_noop("Added a site"), ((site, {}) for site in sites))
    KnownCollection.objects.filter(pk=collection.pk).update(has_register=True)
    _link_results(collection)


@transaction.atomic
def change_site(site: Site, user: User | None, **values: Any) -> None:
    """Other fields keep what another curator may just have saved."""
    site.refresh_from_db()
    if "url" in values:
        try:
            values["url"], values["bare"] = parse_address(values["url"])
        except ValueError as error:
            raise ArchiverError(str(error)) from None
        if site.collection.sites.filter(url=values["url"]).exclude(pk=site.pk).exists():
            raise ArchiverError(gettext("Another site in this collection has this address."))
    values |= {name: "\n".join(dict.fromkeys(values[name].split())) for name in PATTERNS if name in values}
    change_sites([(site, values)], user)


@transaction.atomic
def change_sites(changes: Iterable[tuple[Site, Mapping[str, Any]]], user: User | None) -> int:
    """Gives how many were changed. The sites must have been read in the same transaction."""
    entries: list[tuple[Any, dict[str, object]]] = []
    former, fields = [], set[str]()
    for site, values in changes:
        if not (new := {name: value for name, value in values.items() if value != getattr(site, name)}):
            continue
        if _COVERAGE & new.keys():
            former.append(_address_of(site, site=site))
        entries.append((site, _details(site, new)))
        fields |= new.keys()
        for name, value in new.items():
            setattr(site, name, value)
    if entries:
        FormerAddress.objects.bulk_create(former, ignore_conflicts=True)
        # One upsert for many rows, since bulk_update takes minutes for a large register.
        Site.objects.bulk_create(
            list({site for site, _ in entries}),
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=fields,
        )
        audit.record_each(user, gettext_noop("Changed a site"), entries)
    return len({site for site, _ in entries})


@transaction.atomic
def move_sites(sites: QuerySet[Site], target: KnownCollection, user: User) -> int:
    """Gives how many were moved. One whose address the target has already stays where it is."""
    taken, moves = set(target.sites.values_list("url", flat=True)), []
    for site in sites.prefetch_related("collection"):
        if site.url not in taken:
            taken.add(site.url)
            moves.append((site, {"collection": target}))
    moved = change_sites(moves, user)
    KnownCollection.objects.filter(pk=target.pk).update(has_register=True)
    _link_results(target)
    return moved


@transaction.atomic
def remove_sites(sites: QuerySet[Site], user: User) -> int:
    """What was harvested stays, under the rights that the site had."""
    closed = sites.filter(restricted())
    places: list[tuple[Site | FormerAddress, Site]] = [(site, site) for site in closed]
    former = FormerAddress.objects.filter(site__in=closed.values("pk")).select_related("site")
    places += [(address, address.site) for address in former if address.site]
    removed = list(sites)
    audit.record_each(user, gettext_noop("Removed a site"), ((site, {"url": site.url}) for site in removed))
    sites.delete()
    FormerAddress.objects.bulk_create(
        _address_of(place, **{name: getattr(site, name) for name in RULES}) for place, site in places
    )
    return len(removed)


def _address_of(place: Site | FormerAddress, /, **more: Any) -> FormerAddress:
    return FormerAddress(
        collection_id=place.collection_id, url=place.url, bare=place.bare, scope=place.scope, **more
    )


def _details(site: Site, new: Mapping[str, Any]) -> dict[str, object]:
    """Each field before and after, for the audit trail."""
    details: dict[str, object] = {
        name: [text, text_now]
        for name, text_now in new.get("metadata", {}).items()
        if (text := site.metadata.get(name, "")) != text_now
    }
    for name, value in new.items():
        if name in ("collection", "max_bytes"):
            details[name] = [text_of(name, getattr(site, name)), text_of(name, value)]
        elif name not in ("metadata", "bare"):
            details[name] = [getattr(site, name), value]
    return details


def _link_results(collection: KnownCollection) -> None:
    """A site that was harvested before it entered the register shows those harvests too."""
    results = apps.get_model("harvests", "SeedResult").objects.filter(
        site=None, harvest__collection=collection
    )
    results.update(site=Subquery(collection.sites.filter(url=OuterRef("seed")).values("pk")))
