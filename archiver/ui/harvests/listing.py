"""The list of all harvests."""

from django import forms
from django.db.models import Case, Q, QuerySet, When
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.paging import page_of
from archiver.ui.harvests.models import Harvest, Kind, State
from archiver.ui.harvests.pages import GOING, digest
from archiver.ui.sites.models import KnownCollection


class Filter(forms.Form):
    q = forms.CharField(label=_("Search"), required=False, widget=forms.SearchInput)
    collection = forms.ModelChoiceField(
        KnownCollection.objects.all(), label=_("Collection"), required=False, empty_label=_("All")
    )
    kind = forms.ChoiceField(label=_("Kind"), required=False, choices=[("", _("All")), *Kind.choices])
    state = forms.ChoiceField(label=_("State"), required=False, choices=[("", _("All")), *State.choices])

    def harvests(self) -> QuerySet[Harvest]:
        self.is_valid()
        chosen = {name: value for name, value in self.cleaned_data.items() if value}
        words = chosen.pop("q", "")
        named = Q(crawl__icontains=words) | Q(collection__name__icontains=words)
        return Harvest.objects.filter(named, **chosen)


@requires(Role.CURATOR)
def harvests(request: Request) -> HttpResponse:
    form = Filter(request.GET)
    first = Case(When(state__in=GOING, then=0), When(state=State.WAITING, then=1), default=2)
    rows = form.harvests().select_related("collection", "started_by").order_by(first, "-started", "-pk")
    page = page_of(request, rows)
    body = digest(
        [(row.pk, row.state, row.urls, row.verdict, row.problem) for row in page], page.paginator.count
    )
    if request.htmx and request.headers.get("Shown-Body") == body:
        return HttpResponse(status=204)
    context = {"form": form, "page": page, "shown": {"body": body}, "has_any": Harvest.objects.exists()}
    return render(request, "harvests/list.html", context)
