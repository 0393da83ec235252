"""Finds the collections in the served folder, also those that were made from a terminal."""

from django.conf import settings

from archiver.ui.sites.models import KnownCollection


def discover_collections() -> None:
    known = set(KnownCollection.objects.values_list("path", flat=True))
    for pattern in ("*/collection.json", "collections/*/collection.json"):
        for marker in settings.FOLDER.glob(pattern):
            if (path := str(marker.parent.relative_to(settings.FOLDER))) not in known:
                KnownCollection.objects.get_or_create(path=path, defaults={"name": marker.parent.name})
