"""Long lists are shown a page at a time."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

ROWS = 50


def page_of(request: HttpRequest, rows: Any) -> "Page[Any]":
    """For the template base/pager.html."""
    return Paginator(rows, ROWS).get_page(request.GET.get("page"))
