"""The search page."""

from dataclasses import dataclass, field
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from archiver.analysis.captures.period import Period
from archiver.analysis.search.query import addresses_in, split_sites
from archiver.analysis.search.view import Filters, View
from archiver.errors import ArchiverError
from archiver.ui.access.lookup import collections
from archiver.ui.access.models import IndexProblem
from archiver.ui.access.search import facets
from archiver.ui.access.search.open_indexes import view_of
from archiver.ui.access.search.results import Results
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.replay.visibility import visibility
from archiver.ui.sites.models import KnownCollection

HITS = 20  # on a page


@dataclass
class Searchable:
    views: dict[KnownCollection, View] = field(default_factory=dict)  # in which the visitor sees something
    building: list[KnownCollection] = field(default_factory=list)
    problems: dict[KnownCollection, str] = field(default_factory=dict)


@requires(Role.READER)
def search(request: Request) -> HttpResponse:
    query, searchable = request.GET.get("q", "").strip(), _searchable(request)
    context: dict[str, Any] = {
        "query": query,
        "collections": list(searchable.views),
        "building": searchable.building,
        "problems": list(searchable.problems.items()),
        "filters": facets.chosen(request),
    }
    if query:
        wanted = request.GET.get("collection")
        views = {
            known: view for known, view in searchable.views.items() if wanted in (None, "", str(known.pk))
        }
        try:
            context |= _results(request, views, query)
        except ArchiverError as error:
            context["error"] = str(error)
    return render(request, "access/search.html", context)


def _searchable(request: Request) -> Searchable:
    found, seen = Searchable(), visibility(request)
    problems = dict(IndexProblem.objects.values_list("collection", "text"))
    for known in collections():
        try:
            view = view_of(known, seen)
            is_behind = view.index.is_stale if view else bool(known.open().sealed_warcs())
        except ArchiverError as error:
            found.problems[known] = str(error)
            continue
        if view and view.archived.any():
            found.views[known] = view
        if known.pk in problems:
            found.problems[known] = problems[known.pk]
        elif is_behind:
            found.building.append(known)
    return found


def _results(request: Request, views: dict[KnownCollection, View], query: str) -> dict[str, Any]:
    words, sites = split_sites(query)
    results = Results(views, words, _filters(request, sites))
    addresses = addresses_in(words)
    return {
        "page": Paginator(results, HITS).get_page(request.GET.get("page")),
        "facets": facets.facets(request, results.counts()),
        "unarchived": results.unarchived
        and facets.choice(request, "unarchived", "1", "", results.unarchived),
        "missing": addresses and "/" in words and not results.has_address and addresses[0],
    }


def _filters(request: Request, sites: list[str]) -> Filters:
    def given(name: str) -> tuple[str, ...]:
        return (value,) if (value := request.GET.get(name)) else ()

    year = request.GET.get("year") or None
    try:
        period = Period.parse(year, year)
    except ArchiverError:
        raise ArchiverError(gettext("Give a year such as 2008.")) from None
    # A reader can do nothing with a page that was never archived.
    archived = (False if given("unarchived") else None) if request.user.is_curator else True
    return Filters(period, given("site") or tuple(sites), given("type"), given("language"), archived)
