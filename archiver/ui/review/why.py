"""Why a URL is missing, and a button that fetches it."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from archiver.collection.layout import Collection
from archiver.collection.statuses import is_error
from archiver.crawls.folder import patched_by
from archiver.crawls.outcomes import words
from archiver.curation.why import Answer, explain
from archiver.errors import ArchiverError
from archiver.frontier import reasons
from archiver.policies.seed_index import spelling_of
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.sentences import translated
from archiver.ui.harvests.models import Harvest, Kind, SeedResult
from archiver.ui.review.forms import WhyForm
from archiver.ui.review.mending import ask_for
from archiver.ui.review.models import Mend, Method
from archiver.ui.sites.models import KnownCollection, Permission
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

SHOWN = 10  # captures, and steps of the path
_TECHNICAL = ("As a page it would be in ", "No archived robots.txt ", "The nearest known page ")

_STATES = {
    "captured": (_("Held"), "good"),
    "pending": (_("Still to fetch"), "busy"),
    "skipped": (_("Left out"), "warning"),
    "failed": (_("Failed"), "problem"),
    "unseen": (_("Never found"), "warning"),
}
# A patch keeps to these rules too, so it would bring nothing.
_BARRED = {
    reasons.DISALLOWED: _(
        "Ask the owner to allow it. If the law lets you, you can instead set the site to ignore robots.txt "
        "and harvest it again."
    ),
    reasons.EXCLUDED: _("Unless the owner asked for this, remove the pattern and harvest the site again."),
    reasons.BLOCKED_ADDRESS: _("The archive does not fetch from private networks."),
    reasons.BAD_URL: _("The link needs mending on the site."),
}


@requires(Role.CURATOR)
def why(request: Request) -> HttpResponse:
    form = WhyForm(_question(request) if "url" in request.GET else None, initial=_question(request))
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        try:
            context |= _answered(**form.cleaned_data)
        except ArchiverError as error:
            form.add_error("url", translated(error))
    if request.method == "POST":
        if context.get("can_fetch"):
            ask_for(
                context["target"], context["result"], request.user, Method.PATCH, url=context["answer"].url
            )
        else:
            messages.error(request, _("That no longer applies to this result, so nothing was done."))
        return redirect(request.get_full_path())
    return render(request, "review/why.html", context)


def _question(request: Request) -> dict[str, Any]:
    question: dict[str, Any] = request.GET.dict()
    if (pk := question.get("harvest", "")).isdecimal() and (harvest := Harvest.objects.filter(pk=pk).first()):
        question["collection"] = harvest.collection_id
    return question


def _answered(url: str, collection: KnownCollection, harvest: Harvest | None) -> dict[str, Any]:
    opened = Collection.open(harvest.root) if harvest else collection.open()
    answer = explain(opened, url, harvest.crawl if harvest else None)
    target = harvest
    if not target and answer.crawl:
        name = patched_by(opened.crawl_dir(answer.crawl)) or answer.crawl
        target = collection.harvests.filter(crawl=name).first()
    result = _result_for(answer, collection, target)
    target = target or (result.harvest if result else None)
    is_held = answer.state == "captured" and not (answer.captures and is_error(answer.captures[-1]["status"]))
    is_refused = bool(result and result.site and result.site.permission == Permission.REFUSED)
    is_open = bool(target) and not (is_held or is_refused or answer.cause in _BARRED)
    return {
        "answer": answer,
        "badge": _STATES[answer.state if is_held or answer.state != "captured" else "failed"],
        "is_held": is_held,
        "gist": _gist(answer),
        "notes": [note for note in answer.notes if not note.startswith(_TECHNICAL)],
        "technical_notes": [note for note in answer.notes if note.startswith(_TECHNICAL)],
        "advice": _BARRED.get(answer.cause),
        "hops": answer.hops[-SHOWN:],
        "collection": collection,
        "harvest": harvest,
        "target": target,
        "result": result,
        "can_fetch": is_open and target and target.kind != Kind.IMPORTED,
        "mend": Mend.objects.filter(harvest=target, url=answer.url).last(),
    }


def _gist(answer: Answer) -> str:
    """The reason as the review's lists word it. The full one names settings, so the page folds it away."""
    if answer.state == "captured" and answer.captures and is_error(status := answer.captures[-1]["status"]):
        return words.answer(status)
    return words.CAUSES.get(answer.cause, "") if answer.state in ("skipped", "failed") else ""


def _result_for(answer: Answer, collection: KnownCollection, harvest: Harvest | None) -> SeedResult | None:
    """Of the seed that led to the URL, or else the latest of a site on its domain."""
    results = SeedResult.objects.filter(harvest__collection=collection).order_by("-harvest__started")
    results = results.filter(harvest=harvest) if harvest else results.exclude(harvest__kind=Kind.TRIAL)
    seed = answer.details.get("seed") or (answer.hops[0].url if answer.hops else "")
    if found := results.filter(seed__in=[seed, ""] if harvest else filter(None, [seed])).first():
        return found
    domain = domain_of(host_of(answer.url))
    near = [
        each
        for each in results.filter(seed__contains=domain)[:200]
        if domain_of(host_of(each.seed)) == domain
    ]
    return max(near, key=lambda each: _nearness(each.seed, answer.url), default=None)


def _nearness(seed: str, url: str) -> tuple[bool, int]:
    folder = spelling_of(seed).rpartition("/")[0] + "/"
    return host_of(seed) == host_of(url), len(folder) if spelling_of(url).startswith(folder) else 0
