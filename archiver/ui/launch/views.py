"""The pages that start a harvest, and the buttons that resume, patch, cancel or discard one."""

from collections.abc import Callable

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from archiver.browser import find_chromium
from archiver.errors import ArchiverError
from archiver.ui.accounts.models import Role, User
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.sentences import said, translated
from archiver.ui.harvests.models import Harvest, Kind
from archiver.ui.launch import broad, starting
from archiver.ui.launch.environment import crawl_settings, given_scrapyd
from archiver.ui.launch.forms import BroadForm, FocusedForm, NationalForm, SitesForm
from archiver.ui.launch.queueing import contact, drafting
from archiver.ui.sites.models import KnownCollection
from archiver.ui.sites.selection import chosen_sites, selection_fields

NAMED = 8  # sites on the page that asks


@requires(Role.CURATOR)
def new(request: Request) -> HttpResponse:
    collections = KnownCollection.objects.annotate(count=Count("sites")).filter(count__gt=0).order_by("name")
    return render(request, "launch/new.html", {"collections": collections})


@requires(Role.CURATOR)
def sites(request: Request) -> HttpResponse:
    is_post = request.method == "POST"
    data = request.POST if is_post else request.GET
    chosen, is_trial = chosen_sites(data), bool(data.get("trial"))
    form = SitesForm(data if is_post else None)
    if form.is_valid():
        try:
            harvests = starting.harvest_sites(chosen, request.user, is_trial=is_trial, **form.cleaned_data)
        except ArchiverError as error:
            form.add_error(None, translated(error))
        else:
            if len(harvests) == 1:
                return redirect("harvests:harvest", harvests[0].pk)
            messages.success(request, _("Each collection has got its own harvest."))
            return redirect("harvests:list")
    allowed = chosen.harvestable()
    count = allowed.count()
    context = {
        "form": form,
        "is_trial": is_trial,
        "fields": selection_fields(data),
        "count": count,
        "refused": chosen.count() - count,
        "named": allowed.order_by("url")[:NAMED],
        "unnamed": max(0, count - NAMED),
        "lacks_contact": not (is_trial or contact()),
        "lacks_browser": _lacks_browser(),
        "trial": {
            "sites": starting.TRIAL_SITES,
            "pages": starting.TRIAL_PAGES,
            "minutes": starting.TRIAL_MINUTES,
        },
    }
    return render(request, "launch/sites.html", context)


def _lacks_browser() -> bool:
    """Nothing is known of a scrapyd that was given."""
    try:
        return not (given_scrapyd() or find_chromium(crawl_settings().get("ARCHIVER_CHROMIUM", "")))
    except ArchiverError:
        return True


@requires(Role.CURATOR)
def national(request: Request) -> HttpResponse:
    lead = _(
        "It starts from your list, such as the registry's, and follows links to the domain's other sites."
    )
    return _broad(request, NationalForm, _("Harvest a national domain"), lead)


@requires(Role.CURATOR)
def focused(request: Request) -> HttpResponse:
    lead = _("It starts from a few good pages, and follows the most promising links, to any site.")
    return _broad(request, FocusedForm, _("Harvest a topic or an event"), lead)


def _broad(request: Request, kind: type[BroadForm], title: str, lead: str) -> HttpResponse:
    form = kind(request.POST, request.FILES) if request.method == "POST" else kind()
    if form.is_valid() and (harvest := _start_broad(form, request.user)):
        return redirect("harvests:harvest", harvest.pk)
    context = {
        "title": title,
        "lead": lead,
        "form": form,
        "submit": _("Start the harvest"),
        "back": reverse("launch:new"),
        "has_collections": KnownCollection.objects.exists(),
        "lacks_contact": not contact(),
    }
    return render(request, "launch/broad.html", context)


def _start_broad(form: BroadForm, user: User) -> Harvest | None:
    name, chunks, suffix = form.given_list()
    field: str | None = name
    try:
        with drafting(form.spider, broad.BROAD, **form.arguments()) as launch:
            launch.settings = form.settings()
            seeds = broad.take_list(launch, chunks, suffix, form.cleaned_data["skips_bad_lines"])
            field = None
            return broad.start(launch, form.cleaned_data["collection"], form.label(), user, seeds)
    except broad.BadLines as bad:
        heading = ngettext(
            "%(count)s line is not understood.", "%(count)s lines are not understood.", bad.count
        )
        form.add_error(field, heading % {"count": bad.count})
        for line in bad.first:
            words = {"line": line.line, "text": line.text[:100], "reason": translated(line.reason)}
            form.add_error(field, _("Line %(line)s, %(text)s: %(reason)s") % words)
    except ArchiverError as error:
        form.add_error(field, translated(error))
    return None


@requires(Role.CURATOR)
@require_POST
def resume(request: Request, pk: int) -> HttpResponse:
    return _act(request, pk, starting.resume, _("The harvest will go on in a moment."))


@requires(Role.CURATOR)
@require_POST
def patch(request: Request, pk: int) -> HttpResponse:
    return _act(request, pk, starting.patch, _("What is missing will be fetched in a moment."))


@requires(Role.CURATOR)
@require_POST
def cancel(request: Request, pk: int) -> HttpResponse:
    return _act(request, pk, starting.cancel, _("It is being cancelled. What was harvested is kept."))


def _act(request: Request, pk: int, action: Callable[[Harvest, User], None], done: str) -> HttpResponse:
    try:
        action(get_object_or_404(Harvest, pk=pk), request.user)
    except ArchiverError as error:
        messages.error(request, said(error))
    else:
        messages.success(request, done)
    return redirect("harvests:harvest", pk)


@requires(Role.CURATOR)
def discard(request: Request, pk: int) -> HttpResponse:
    if request.method == "POST":
        for trial in Harvest.objects.filter(pk=pk):  # none at a second click
            starting.discard(trial, request.user)
        messages.success(request, _("The trial is thrown away."))
        return redirect("harvests:list")
    trial = get_object_or_404(Harvest, pk=pk, kind=Kind.TRIAL)
    return render(request, "launch/discard.html", {"harvest": trial})
