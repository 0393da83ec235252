"""Makes collections, and gives them names."""

from itertools import count

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.text import slugify
from django.utils.translation import gettext, gettext_noop

from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.ui.accounts import audit
from archiver.ui.accounts.models import User
from archiver.ui.sites.models import KnownCollection

LONGEST_FOLDER = 60


def check_name(name: str, of: KnownCollection | None = None) -> None:
    others = KnownCollection.objects.exclude(pk=of.pk if of else 0)
    if name.casefold() in (other.name.casefold() for other in others):
        raise ValidationError(gettext("There is already a collection with this name."))


@transaction.atomic
def make_collection(name: str, user: User) -> KnownCollection:
    """Its folder is named after it, and keeps that name."""
    stem = slugify(name)[:LONGEST_FOLDER] or "collection"
    paths = (f"collections/{stem}{f'-{number}' if number > 1 else ''}" for number in count(1))
    known = set(KnownCollection.objects.values_list("path", flat=True))
    path = next(path for path in paths if path not in known and not (settings.FOLDER / path).exists())
    collection = KnownCollection.objects.create(name=name, path=path, has_register=True)
    try:
        Collection.create(collection.root)
    except ArchiverError as error:
        raise ValidationError(str(error)) from None
    audit.record(user, gettext_noop("Made a collection"), collection)
    return collection


@transaction.atomic
def forget_collection(collection: KnownCollection, user: User) -> None:
    """Only one whose folder is gone: any other would be found again, without its rights."""
    if collection.root.exists():
        raise ValidationError(gettext("Its folder is there again, so the collection stays in the list."))
    harvests = collection.harvests
    if harvests.filter(kind="trial").exists() or harvests.filter(launches__is_open=True).exists():
        raise ValidationError(gettext("First throw away its trials, and end its harvests that wait or run."))
    audit.record(user, gettext_noop("Removed a collection from the list"), collection)
    collection.delete()


@transaction.atomic
def rename_collection(collection: KnownCollection, name: str, user: User) -> None:
    before, collection.name = collection.name, name
    if name != before:
        collection.save(update_fields=["name"])
        audit.record(user, gettext_noop("Renamed a collection"), collection, name=[before, name])
