"""The addresses in the app that show a capture."""

from urllib.parse import urlencode

from django.urls import reverse

from archiver.ui.harvests.models import Harvest
from archiver.ui.sites.models import KnownCollection


def view_url(
    collection: KnownCollection, url: str, time: str = "", harvest: Harvest | None = None, page: str = "view"
) -> str:
    """`time` is 14 digits, or empty for the latest. With `harvest`, no gap is filled from another."""
    query = {"collection": collection.pk, "harvest": harvest and harvest.pk, "time": time, "url": url}
    return f"{reverse(f'replay:{page}')}?{urlencode({name: value for name, value in query.items() if value})}"
