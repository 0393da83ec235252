"""What the pages for a selection of sites share. The selection is in the page's address."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from archiver.ui.accounts.roles import Request
from archiver.ui.sites.selection import Filter, chosen_sites

NAMED = 5  # of the selected sites

View = Callable[[Request], HttpResponse]


def needs_selection(view: View) -> View:
    @wraps(view)
    def checked(request: Request) -> HttpResponse:
        if chosen_sites(request.GET).exists():
            return view(request)
        messages.warning(request, _("No site is selected. Tick the sites that you mean first."))
        return redirect(list_of(request))

    return checked


def list_of(request: Request) -> str:
    """The list as it was filtered."""
    query = {name: request.GET[name] for name in (*Filter.base_fields, "sort") if request.GET.get(name)}
    return f"{reverse('sites:list')}?{urlencode(query)}".removesuffix("?")


def about_selection(request: Request) -> dict[str, Any]:
    sites = chosen_sites(request.GET)
    count = sites.count()
    return {"count": count, "named": sites[:NAMED], "more": max(count - NAMED, 0), "back": list_of(request)}
