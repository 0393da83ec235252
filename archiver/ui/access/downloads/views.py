"""The pages of downloads."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop
from django.views.decorators.http import require_POST, require_safe
from whitenoise.middleware import WhiteNoiseMiddleware
from whitenoise.responders import StaticFile

from archiver.ui.access.downloads.making import state_of
from archiver.ui.access.lookup import collections, numbered
from archiver.ui.access.models import KEPT, UNDER_WAY, Download, Format, Progress
from archiver.ui.accounts import audit
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.paging import page_of
from archiver.ui.harvests.models import Harvest, Kind
from archiver.ui.sites.models import Site

TONES = {"waiting": "busy", "making": "busy", "ready": "good", "failed": "problem", "outdated": "warning"}


class DownloadForm(forms.Form):
    collection = forms.ModelChoiceField(collections(), label=_("Collection"), empty_label=None)
    format = forms.ChoiceField(
        label=_("Format"),
        initial=Format.WACZ,
        widget=forms.RadioSelect,
        choices=[
            (Format.WACZ, _("WACZ, to browse in ReplayWeb.page. It leaves out what is taken down.")),
            (Format.BAG, _("Bag in a ZIP file, for a preservation store. It keeps everything.")),
        ],
    )


@requires(Role.CURATOR)
def downloads(request: Request) -> HttpResponse:
    page = page_of(request, Download.objects.select_related("collection", "user"))
    rows = [(each, state := Progress(state_of(each)), TONES.get(state, "")) for each in page]
    context = {"page": page, "rows": rows, "days": KEPT.days}
    return render(request, "access/downloads.html", context)


@requires(Role.CURATOR)
def new(request: Request) -> HttpResponse:
    form, part = DownloadForm(request.POST or None, initial=request.GET.dict()), _part(request)
    if part:
        del form.fields["collection"]
    if form.is_valid():
        known = form.cleaned_data.get("collection")
        part = part or {"collection": known, "title": str(known), "crawls": [], "seeds": []}
        return _order(request, part | {"format": form.cleaned_data["format"]})
    context = {
        "title": _("Download %(title)s") % part if part else _("Download a collection"),
        "lead": _("A download also holds what is not approved or under embargo, so mind who gets it."),
        "form": form,
        "submit": _("Make the download"),
        "back": reverse("access:downloads"),
    }
    return render(request, "base/form_page.html", context)


def _part(request: Request) -> dict[str, Any]:
    """The site or harvest that the address names, if any."""
    if "site" in request.GET:
        site = numbered(Site.objects.all(), request.GET["site"])
        results = site.results.filter(urls__gt=0).exclude(harvest__kind=Kind.TRIAL)
        seeds = sorted(set(results.values_list("seed", flat=True))) or [site.url]  # it may have moved
        return {"collection": site.collection, "title": str(site), "crawls": [], "seeds": seeds}
    if "harvest" in request.GET:
        harvest = numbered(Harvest.objects.exclude(kind=Kind.TRIAL), request.GET["harvest"])
        return {
            "collection": harvest.collection,
            "title": str(harvest),
            "crawls": [harvest.crawl],
            "seeds": [],
        }
    return {}


@transaction.atomic
def _order(request: Request, wanted: dict[str, Any]) -> HttpResponse:
    if not Download.objects.filter(state__in=UNDER_WAY, **wanted).exists():
        download = Download.objects.create(user=request.user, **wanted)
        audit.record(request.user, gettext_noop("Asked for a download"), download)
    messages.success(request, _("The download is being made. You can leave this page."))
    return redirect("access:downloads")


@requires(Role.CURATOR)
@require_POST
@transaction.atomic
def again(request: Request, pk: int) -> HttpResponse:
    old = get_object_or_404(Download, pk=pk)
    wanted = {name: getattr(old, name) for name in ("collection", "title", "crawls", "seeds", "format")}
    old.delete()
    return _order(request, wanted)


@requires(Role.CURATOR)
@require_POST
@transaction.atomic
def remove(request: Request, pk: int) -> HttpResponse:
    download = get_object_or_404(Download, pk=pk)
    audit.record(request.user, gettext_noop("Removed a download"), download)
    download.delete()
    messages.success(request, _("The download is removed. The archive itself is as it was."))
    return redirect("access:downloads")


@requires(Role.CURATOR)
@require_safe
def file(request: Request, pk: int) -> HttpResponseBase:
    """Streamed, and in ranges if asked, so that a browser can resume it."""
    download = get_object_or_404(Download, pk=pk)
    if state_of(download) != Progress.READY:
        messages.warning(request, _("This download is not available. The list says why."))
        return redirect("access:downloads")
    headers = [
        ("Content-Type", "application/zip"),
        ("Content-Disposition", content_disposition_header(True, download.name)),
        ("Accept-Ranges", "bytes"),
    ]
    response: HttpResponseBase = WhiteNoiseMiddleware.serve(StaticFile(str(download.path), headers), request)
    return response
