"""One result: its page, its fixes and the decision about it. The inbox's filter travels in the address."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from archiver.errors import ArchiverError
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.sentences import translated
from archiver.ui.harvests.models import Decision, Kind, SeedResult
from archiver.ui.review.decisions import can_be_approved, decide
from archiver.ui.review.forms import DecisionForm
from archiver.ui.review.inbox import filter_of, inbox_url
from archiver.ui.review.mending import apply_fix, at_rest
from archiver.ui.review.summary import Summary, with_details


@requires(Role.CURATOR)
def result(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(with_details(SeedResult.objects.all()), pk=pk)
    form = DecisionForm(request.POST or None, initial={"note": found.note})
    if form.is_valid() and (decision := request.POST.get("decision")) in Decision.values:
        try:
            decide(
                found, request.user, str(decision), form.cleaned_data["note"], request.POST.get("version", "")
            )
        except ArchiverError as error:
            messages.error(request, str(error))
        else:
            return _go_on(request, found)
    summary = Summary(found)
    context = {
        "summary": summary,
        "result": found,
        "harvest": found.harvest,
        "form": form,
        "can_be_approved": can_be_approved(found),
        "is_busy": _is_busy(summary),
        "earlier": summary.previous and Summary(summary.previous),
        "inbox_url": inbox_url(request.GET),
        "next_url": _next_url(request, found),
    }
    return render(request, "review/result.html", context)


@requires(Role.CURATOR)
def progress(request: Request, pk: int) -> HttpResponse:
    """Polled while a result may change. The page is not reloaded under what is being typed."""
    found = get_object_or_404(SeedResult, pk=pk)
    if _is_busy(Summary(found)):
        return HttpResponse(status=204)
    if request.GET.get("note", "").split() == found.note.split() and not request.GET.get("url"):
        return HttpResponseClientRefresh()
    return render(request, "review/ready.html", {"result": found})


@requires(Role.CURATOR)
@require_POST
def fix(request: Request, pk: int) -> HttpResponse:
    found = get_object_or_404(SeedResult, pk=pk)
    try:
        harvest = apply_fix(pk, request.user, request.POST.get("fix", ""), request.POST.get("version", ""))
    except ArchiverError as error:
        messages.error(request, translated(error))
        return redirect(_url_of(request, found))
    if harvest:
        messages.success(request, _("The site is harvested again. Its new result will come to the inbox."))
    if "from_inbox" not in request.POST:
        return redirect("harvests:harvest", harvest.pk) if harvest else redirect(_url_of(request, found))
    if not harvest:
        messages.success(request, _("%(name)s is being mended.") % {"name": Summary(found).title})
    return redirect(inbox_url(request.GET))


def _is_busy(summary: Summary) -> bool:
    return summary.is_being_mended or not at_rest().filter(pk=summary.harvest.pk).exists()


def _go_on(request: Request, found: SeedResult) -> HttpResponse:
    said = {
        Decision.APPROVED.value: _("You approved %(name)s."),
        Decision.REJECTED.value: _("You rejected %(name)s."),
        Decision.OPEN.value: _("%(name)s is back in the inbox."),
    }
    messages.success(request, said[found.decision] % {"name": Summary(found).title})
    if not found.decision:
        return redirect(_url_of(request, found))
    return redirect(_next_url(request, found) or inbox_url(request.GET))


def _next_url(request: Request, found: SeedResult) -> str:
    """The next in the inbox that can be decided now, or else the first."""
    waiting = filter_of(request.GET).results().filter(decision=Decision.OPEN).exclude(pk=found.pk)
    waiting = waiting.exclude(harvest__kind=Kind.TRIAL).exclude(mends__problem="")
    later = waiting.filter(Q(severity__lt=found.severity) | Q(severity=found.severity, pk__gt=found.pk))
    following = later.first() or waiting.first()
    return _url_of(request, following) if following else ""


def _url_of(request: Request, found: SeedResult) -> str:
    return f"{reverse('review:result', args=[found.pk])}?{request.GET.urlencode()}".removesuffix("?")
