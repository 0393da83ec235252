"""The collections' takedown lists, with who made each entry and why."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext_noop

from archiver.collection import takedown_edits
from archiver.collection.access import Access
from archiver.collection.takedowns import cell_entries
from archiver.curation.replay_check.takedowns import renew_reports
from archiver.errors import ArchiverError
from archiver.ui.access.lookup import collections
from archiver.ui.access.models import TakedownRecord
from archiver.ui.access.takedowns.entries import extent_of
from archiver.ui.accounts import audit
from archiver.ui.accounts.models import User
from archiver.ui.sites.models import KnownCollection


@dataclass(frozen=True)
class Entry:
    collection: KnownCollection
    text: str
    extent: object
    reason: str
    record: TakedownRecord | None  # None if it was made outside the app

    @property
    def address(self) -> str:
        return self.text.removesuffix("$")


def entries_of(known: KnownCollection) -> list[Entry]:
    """The last one first."""
    collection = known.open()
    records = {
        each.entry: each for each in TakedownRecord.objects.filter(collection=known).select_related("user")
    }
    listed, remarks, entries = Access.of(collection).entries, takedown_edits.remarks(collection), []
    for (text, _), keys in reversed(listed.items()):
        record = records.get(text)
        reason = record.reason if record else remarks.get(text, "")
        entries.append(Entry(known, text, extent_of(keys), reason, record))
    return entries


@transaction.atomic
def take_down(known: KnownCollection, texts: Iterable[str], reason: str, user: User) -> None:
    """An entry that is there already keeps its record, and the audit trail gets the further reason."""
    collection, texts = known.open(), list(texts)
    listed = {entry.text for entry in Access.of(collection).entries}
    for text in cell_entries("\n".join(texts)):
        records = TakedownRecord.objects.filter(collection=known, entry=text)
        if text not in listed:
            records.delete()  # of an entry that was removed by hand
        record, is_new = records.get_or_create(
            collection=known, entry=text, defaults={"reason": reason, "user": user}
        )
        if is_new or record.reason != reason:
            audit.record(user, gettext_noop("Took down"), text, collection=known.name, reason=reason)
    takedown_edits.take_down(collection, texts)


@transaction.atomic
def show_again(entry: Entry, reason: str, user: User) -> None:
    TakedownRecord.objects.filter(collection=entry.collection, entry=entry.text).delete()
    details = {"collection": entry.collection.name, "reason": reason, "taken_down_for": entry.reason}
    audit.record(user, gettext_noop("Undid a takedown"), entry.text, **details)
    takedown_edits.show_again(entry.collection.open(), entry.text)


_followed: dict[Path, Access] = {}


def follow_takedowns() -> None:
    """Takes the pictures of hidden pages out of the harvests' reports, as `archiver takedown` does."""
    for known in collections():
        if known.root not in _followed or _followed[known.root].is_stale:
            with suppress(ArchiverError):  # the page of takedowns shows why a list cannot be read
                access = Access.of(collection := known.open())
                renew_reports(collection)
                _followed[known.root] = access
