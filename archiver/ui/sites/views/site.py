"""One site: its page, and its form."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _

from archiver.errors import ArchiverError
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.formats import day, number
from archiver.ui.sites.cells import DATES, RIGHTS, text_of
from archiver.ui.sites.changes import change_site
from archiver.ui.sites.comparison import spellings
from archiver.ui.sites.forms import SiteForm
from archiver.ui.sites.models import SEED_OPTIONS, Site
from archiver.ui.sites.rights import kept_rules
from archiver.ui.sites.views.listing import categories
from archiver.ui.sites.words import in_words, label

_ALWAYS_SHOWN = ("scope", "frequency", "render", "permission", "reading_room_only")


@requires(Role.CURATOR)
def site_page(request: Request, pk: int) -> HttpResponse:
    site = get_object_or_404(Site.objects.select_related("collection"), pk=pk)
    alike = spellings(site.url)
    former = site.former_addresses.exclude(url=site.url, collection=site.collection)
    context = {
        "site": site,
        "settings": _facts(site, ("frequency", *SEED_OPTIONS)),
        "rights": _facts(site, RIGHTS),
        "twins": Site.objects.filter(url__in=alike).exclude(pk=pk).select_related("collection"),
        "former": former.values("url", "collection__name").distinct(),
        "has_kept_rule": kept_rules().filter(url__in=alike).exists(),
        "others": site.metadata.items(),
        "today": timezone.localdate(),
    }
    return render(request, "sites/site.html", context)


def _facts(site: Site, names: tuple[str, ...]) -> list[tuple[str, str]]:
    values = {name: getattr(site, name) for name in names}
    return [
        (label(name), shown(name, value))
        for name, value in values.items()
        if name in _ALWAYS_SHOWN or value not in (None, "")
    ]


def shown(name: str, value: Any) -> str:
    if name in DATES:
        return day(value)
    if name != "max_bytes" and type(value) is int:
        return number(value)
    return in_words(name, text_of(name, value))


@requires(Role.CURATOR)
def edit(request: Request, pk: int) -> HttpResponse:
    if request.method != "POST":
        form = SiteForm(get_object_or_404(Site, pk=pk))
    else:
        with transaction.atomic():
            if not (site := Site.objects.filter(pk=pk).first()):
                typed = SiteForm(Site(), request.POST)
                return render(request, "sites/gone.html", {"form": typed}, status=404)
            form = SiteForm(site, request.POST)
            if form.is_valid():
                try:
                    change_site(site, request.user, **form.values)
                except ArchiverError as error:
                    form.add_error("url", str(error))
                else:
                    messages.success(request, _("Your changes are saved."))
                    return redirect(site)
    return render(request, "sites/edit.html", {"form": form, "site": form.site, "categories": categories()})
