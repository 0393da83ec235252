"""The pages of takedowns."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from archiver.collection.access import TAKEDOWNS, Access, Takedown
from archiver.collection.takedowns import EXACT, cell_entries
from archiver.errors import ArchiverError
from archiver.ui.access.lookup import collections, numbered
from archiver.ui.access.takedowns import lists, reach
from archiver.ui.access.takedowns.entries import extent_of
from archiver.ui.access.takedowns.forms import ReasonForm, TakedownForm
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.paging import page_of
from archiver.ui.base.sentences import said
from archiver.ui.sites.models import KnownCollection

MOST_OFFERS = 200  # at a time


@requires(Role.CURATOR)
def entries(request: Request) -> HttpResponse:
    rows, problems = [], []
    for known in collections():
        try:
            rows += lists.entries_of(known)
        except ArchiverError as error:
            problems.append((known, str(error)))
    query = request.GET.get("q", "").strip()
    rows = [row for row in rows if query.lower() in f"{row.text} {row.reason} {row.collection}".lower()]
    rows.sort(key=lambda row: -row.record.time.timestamp() if row.record else 0)
    context = {"page": page_of(request, rows), "problems": problems, "query": query}
    return render(request, "access/takedowns.html", context)


@requires(Role.CURATOR)
def take_down(request: Request) -> HttpResponse:
    """Nothing is taken down but what the preview showed."""
    form = TakedownForm(request.POST or None, initial=request.GET.dict())
    context: dict[str, Any] = {"form": form, "has_collections": collections().exists()}
    if form.is_valid():
        known, text = form.cleaned_data["collection"], form.cleaned_data["entry"]
        choice = f"{known.pk} {text}"
        try:
            if request.POST.get("previewed") == choice:
                lists.take_down(known, [text], form.cleaned_data["reason"], request.user)
                messages.success(request, _("Taken down. It is kept in the archive, but no longer shown."))
                return redirect(_address(known, text))
            keys = [key for keys in cell_entries(text).values() for key in keys]
            hidden = reach.hidden_by(known, keys)
            context |= {
                "choice": choice,
                "address": text.removesuffix("$"),
                "extent": extent_of(keys),
                "hidden": hidden,
            }
        except ArchiverError as error:
            form.add_error(None, said(error))
    return render(request, "access/take_down.html", context)


@requires(Role.CURATOR)
def entry(request: Request) -> HttpResponse:
    found = _entry(request)
    known = found.collection
    access = Access.of(known.open())
    offers, unread = reach.offers(known, access, found.text)
    form = ReasonForm(request.POST or None, initial={"reason": found.reason})
    ticked = set(request.POST.getlist("offer"))
    if "all" in request.POST:
        ticked = {offer.key for offer in offers[:MOST_OFFERS]}
    elif form.is_valid():
        if chosen := [offer for offer in offers if offer.key in ticked]:
            _take_down_too(request, chosen, form.cleaned_data["reason"])
            return redirect(request.get_full_path())
        form.add_error(None, _("Tick the addresses that you want to take down."))
    context = {
        "entry": found,
        "hidden": reach.hidden_by(known, access.entries[Takedown(found.text, known.root / TAKEDOWNS)]),
        "offers": offers[:MOST_OFFERS],
        "more": len(offers[MOST_OFFERS:]),
        "unread": unread,
        "ticked": ticked,
        "form": form,
    }
    return render(request, "access/takedown.html", context)


def _take_down_too(request: Request, offers: list[reach.Offer], reason: str) -> None:
    texts = defaultdict(list)
    for offer in offers:
        texts[offer.collection].append(offer.entry)
    for known in texts:
        lists.take_down(known, texts[known], reason, request.user)
    done = ngettext("Took down %(count)s more address.", "Took down %(count)s more addresses.", len(offers))
    messages.success(request, done % {"count": len(offers)})


@requires(Role.CURATOR)
def show_again(request: Request) -> HttpResponse:
    found, form = _entry(request), ReasonForm(request.POST or None)
    if form.is_valid():
        try:
            _undo(request, found, form.cleaned_data["reason"])
            return redirect("access:takedowns")
        except ArchiverError as error:
            form.add_error(None, said(error))
    context = {
        "title": _("Undo a takedown"),
        "lead": _("%(entry)s will be shown again in %(collection)s.")
        % {"entry": found.address, "collection": found.collection},
        "form": form,
        "submit": _("Show again"),
        "back": _address(found.collection, found.text),
    }
    return render(request, "base/form_page.html", context)


def _undo(request: Request, found: lists.Entry, reason: str) -> None:
    collection = found.collection.open()
    keys = Access.of(collection).entries.get(Takedown(found.text, collection.root / TAKEDOWNS), [])
    lists.show_again(found, reason, request.user)
    messages.success(request, _("The takedown of %(entry)s is undone.") % {"entry": found.address})
    others = set()
    for known in collections():  # readers are held to the lists of all
        with suppress(ArchiverError):  # the next page says which cannot be read
            access, where = Access.of(known.open()), "" if known == found.collection else f" ({known})"
            others |= {each.text + where for key in keys for each in access.covering(key.removesuffix(EXACT))}
    if others:
        still = _("Another takedown still hides it: %(entries)s")
        messages.warning(request, still % {"entries": ", ".join(sorted(others))})


def _entry(request: Request) -> lists.Entry:
    for found in lists.entries_of(numbered(collections(), request.GET.get("collection"))):
        if found.text == request.GET.get("entry"):
            return found
    raise Http404


def _address(known: KnownCollection, text: str) -> str:
    return reverse("access:takedown", query={"collection": known.pk, "entry": text})
