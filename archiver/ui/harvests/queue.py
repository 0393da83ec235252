"""What is queued, and excluding a pattern after a look at what it matches."""

import asyncio

from django import forms
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from archiver.curation.control.request import parse_request
from archiver.curation.status.document import status_of
from archiver.curation.status.patterns import preview_exclusion, queue_of
from archiver.errors import ArchiverError
from archiver.seeds.patterns import comparable, parse_pattern, split_patterns
from archiver.ui.accounts.models import Role, User
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.sentences import said
from archiver.ui.harvests.commands import give
from archiver.ui.harvests.models import Harvest, Kind
from archiver.ui.harvests.pages import active_folder, harvest_at, has_crawl, reading_of, show
from archiver.ui.sites.changes import change_site
from archiver.ui.sites.models import Site


class ExclusionForm(forms.Form):
    pattern = forms.CharField(
        label=_("Pattern"),
        help_text=_(
            "The start of an address (example.nl/agenda/), a path at any site (/agenda/), "
            "or a word between stars (*print*)."
        ),
    )
    reason = forms.CharField(label=_("Reason (optional)"), required=False, max_length=500)
    keep = forms.BooleanField(label=_("Also leave it out of later harvests"), required=False)


@requires(Role.CURATOR)
def queue(request: Request, pk: int) -> HttpResponse:
    harvest = harvest_at(pk)
    if not has_crawl(harvest):
        return redirect("harvests:harvest", pk)
    folder = active_folder(harvest)
    reading = reading_of(
        harvest, folder, "queue", lambda: asyncio.run(queue_of(folder.parents[1], folder.name))
    )
    return show(request, harvest, "queue", reading, queue=reading.value, form=ExclusionForm())


@requires(Role.CURATOR)
def exclude(request: Request, pk: int) -> HttpResponse:
    """Only a pattern whose matches were shown is excluded. One that was edited since is shown first."""
    harvest, preview = harvest_at(pk), None
    if not has_crawl(harvest):
        return redirect("harvests:harvest", pk)
    form = ExclusionForm(request.POST or request.GET or None)
    if form.is_valid():
        pattern, folder = form.cleaned_data["pattern"], active_folder(harvest)
        try:
            if "confirm" in request.POST and request.POST["confirm"] == pattern:
                command, reason = parse_request("exclude", [pattern]), form.cleaned_data["reason"]
                give(request, harvest, command, reason)
                if form.cleaned_data["keep"]:
                    _leave_out(_sites_for(harvest, pattern), pattern, request.user)
                return redirect("harvests:changes", pk)
            preview = asyncio.run(preview_exclusion(folder.parents[1], folder.name, pattern))
            preview["sites"] = _sites_for(harvest, pattern)
        except ArchiverError as error:
            form.add_error("pattern", said(error))
    return render(request, "harvests/exclude.html", {"harvest": harvest, "form": form, "preview": preview})


def _sites_for(harvest: Harvest, pattern: str) -> list[Site]:
    """Those of a trial that could keep the pattern: the ones that it names, or else all."""
    if harvest.kind != Kind.TRIAL or split_patterns(pattern, lambda _: parse_pattern(pattern)) != (pattern,):
        return []
    seeds = {seed["url"] for seed in asyncio.run(status_of(harvest.root, harvest.crawl))["seeds"]}
    sites = [site for site in harvest.collection.sites.all() if site.url in seeds]
    return [site for site in sites if comparable(site.url)[0] in pattern] or sites


@transaction.atomic
def _leave_out(sites: list[Site], pattern: str, user: User) -> None:
    for site in sites:
        site.refresh_from_db()
        change_site(site, user, exclude=f"{site.exclude}\n{pattern}")
