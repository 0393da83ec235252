"""The things that an address names."""

from typing import TypeVar

from django.db.models import Model, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from archiver.ui.sites.models import KnownCollection

Row = TypeVar("Row", bound=Model)


def numbered(rows: QuerySet[Row], number: str | None) -> Row:
    try:
        return get_object_or_404(rows, pk=number)
    except ValueError:
        raise Http404 from None


def collections() -> QuerySet[KnownCollection]:
    """Those that can be opened."""
    return KnownCollection.objects.filter(problem="")
