"""The list of sites, and the same as a file."""

from io import StringIO
from typing import Any

from django.db.models import Case, F, OrderBy, QuerySet, TextField, Value, When
from django.db.models.functions import Coalesce, Lower, NullIf, Replace
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.http import content_disposition_header, urlencode
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.paging import page_of
from archiver.ui.sites.models import KnownCollection, Site
from archiver.ui.sites.seed_lists import write_register
from archiver.ui.sites.selection import Filter, chosen_sites, latest, results, selection_fields
from archiver.ui.sites.views.selected import needs_selection
from archiver.ui.sites.words import CHOICES

MOST_CATEGORIES = 200  # that a field suggests
COLUMNS = {
    "site": _("Site"),
    "collection": _("Collection"),
    "category": _("Category"),
    "frequency": _("Frequency"),
    "rights": _("Rights"),
    "harvest": _("Latest harvest"),
}


@requires(Role.CURATOR)
def listing(request: Request) -> HttpResponse:
    form = Filter(request.GET)
    sites = form.sites()
    collection = form.cleaned_data.get("collection")
    sort = request.GET.get("sort", "")
    sort = sort if sort.removeprefix("-") in COLUMNS else "site"
    # All ids at once, since counting them apart would run the filter twice.
    page = page_of(request, list(sites.order_by(*_order(sort), "pk").values_list("pk", flat=True)))
    everything = request.GET.copy()
    everything["all"] = "1"
    collections = list(KnownCollection.objects.all())
    shows_collection = not collection and len(collections) > 1
    context = {
        "form": form,
        "page": page,
        "sites": _rows(list(page)),
        "collection": collection,
        "collections": collections,
        "unreadable": [one for one in collections if one.problem and collection in (None, one)],
        "shows_collection": shows_collection,
        "columns": [_column(key, sort) for key in COLUMNS if key != "collection" or shows_collection],
        "sort": sort,
        "filter": [pair for pair in selection_fields(everything) if pair[0] != "all"],
        "everything": urlencode(selection_fields(everything)),
        "is_narrowed": any(request.GET.get(name) for name in ("category", "frequency", "rights", "verdict")),
        "is_filtered": bool(form.errors) or any(request.GET.get(n) for n in form.fields if n != "collection"),
        "categories": categories(),
        "today": timezone.localdate(),
    }
    return render(request, "sites/list.html", context)


def categories() -> QuerySet[Site, str]:
    names = Site.objects.exclude(category="").order_by("category").values_list("category", flat=True)
    return names.distinct()[:MOST_CATEGORIES]


def _column(key: str, sort: str) -> dict[str, Any]:
    direction = {key: "ascending", f"-{key}": "descending"}.get(sort)
    return {"title": COLUMNS[key], "sort": f"-{key}" if sort == key else key, "direction": direction}


def _order(sort: str) -> list[OrderBy]:
    """What is empty comes last, either way."""
    address: Any = F("url")
    for start in ("https://www.", "http://www.", "https://", "http://"):
        address = Replace(address, Value(start), output_field=TextField())
    title = Lower(Coalesce(NullIf("name", Value("")), address, output_field=TextField()))
    ranks = {name: rank for rank, name in enumerate(CHOICES["frequency"]) if name}
    keys: dict[str, list[Any]] = {
        "site": [],
        "collection": [Lower("collection__name")],
        "category": [NullIf(Lower("category"), Value(""))],
        "frequency": [Case(*(When(frequency=name, then=rank) for name, rank in ranks.items()))],
        "rights": [F("embargo_until"), ~F("reading_room_only"), NullIf("permission", Value(""))],
        "harvest": [latest("harvest__started")],
    }
    first = keys[sort.removeprefix("-")] or [title]
    return [*(OrderBy(key, descending=sort[0] == "-", nulls_last=True) for key in first), title.asc()]


def _rows(ids: list[int]) -> list[tuple[Site, Any, Any]]:
    """Each site, its frequency in words, and its latest result."""
    sites = Site.objects.select_related("collection").annotate(result_id=latest("pk")).in_bulk(ids)
    found = results().select_related("harvest").in_bulk([site.result_id for site in sites.values()])
    return [
        (site, CHOICES["frequency"].get(site.frequency), found.get(site.result_id))
        for pk in ids
        if (site := sites.get(pk))
    ]


@requires(Role.CURATOR)
@needs_selection
def download(request: Request) -> HttpResponse:
    sites = list(chosen_sites(request.GET).order_by("pk"))
    file = StringIO()
    write_register(sites, file)
    is_one = len({site.collection_id for site in sites}) == 1
    name = f"{slugify(sites[0].collection.name) if is_one else ''}-sites-{timezone.localdate()}.csv"
    headers = {"Content-Disposition": content_disposition_header(True, name.lstrip("-"))}
    return HttpResponse(file.getvalue(), content_type="text/csv; charset=utf-8", headers=headers)
