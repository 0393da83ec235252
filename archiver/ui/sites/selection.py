"""Which sites a curator means: those that are ticked, or all that match the list's filter."""

import re
from typing import Any

from django import forms
from django.apps import apps
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from archiver.ui.sites.models import KnownCollection, Permission, Site, Sites
from archiver.ui.sites.words import CHOICES
from archiver.web.urls import normalize

NONE = "none"  # stands for an empty value, since an empty filter takes all
_ALL = {"": _("All")}
_START = re.compile(r"^(?:https?://)?(?:www\.)?")
_MOST_WORDS = 20


def results() -> QuerySet[Any]:
    """The harvests' results for sites, newest first. A trial is not a harvest of the site."""
    rows: QuerySet[Any] = apps.get_model("harvests", "SeedResult").objects.exclude(harvest__kind="trial")
    return rows.order_by("-harvest__started")


def latest(field: str) -> Subquery:
    return Subquery(results().filter(site=OuterRef("pk")).values(field)[:1])


def _as_in_url(word: str) -> str:
    """Pasted or typed, with or without www., and with the accents that a stored address has encoded."""
    url = word if word.isascii() else normalize(word if "://" in word else f"https://{word}") or word
    return _START.sub("", url.lower()).removesuffix("/") or word


class Filter(forms.Form):
    q = forms.CharField(label=_("Search"), required=False, widget=forms.SearchInput)
    collection = forms.ModelChoiceField(
        KnownCollection.objects.all(), label=_("Collection"), required=False, empty_label=_("All")
    )
    category = forms.CharField(
        label=_("Category"), required=False, widget=forms.TextInput({"list": "categories"})
    )
    frequency = forms.ChoiceField(
        label=_("Frequency"),
        required=False,
        choices=_ALL | {value or NONE: words for value, words in CHOICES["frequency"].items()},
    )
    rights = forms.ChoiceField(
        label=_("Rights"),
        required=False,
        choices=_ALL
        | {value or NONE: words for value, words in Permission.choices}
        | {"embargo": _("Under embargo"), "room": _("Reading room only")},
    )
    verdict = forms.ChoiceField(
        label=_("Latest harvest"),
        required=False,
        choices=_ALL | {"attention": _("Needs attention"), "good": _("Passed"), NONE: _("Not harvested yet")},
    )

    def sites(self) -> Sites:
        """None for a filter that is not understood: it must never come to mean all."""
        if not self.is_valid():
            return Site.objects.all().none()
        chosen, sites = self.cleaned_data, Site.objects.all()
        for word in chosen["q"].split()[:_MOST_WORDS]:
            sites = sites.filter(
                Q(url__icontains=_as_in_url(word))
                | Q(name__icontains=word)
                | Q(category__icontains=word)
                | Q(notes__icontains=word)
            )
        if chosen["collection"]:
            sites = sites.filter(collection=chosen["collection"])
        if chosen["category"]:
            sites = sites.filter(category__iexact=chosen["category"])
        if chosen["frequency"]:
            sites = sites.filter(frequency=chosen["frequency"].replace(NONE, ""))
        if rights := chosen["rights"]:
            special = {
                "embargo": Q(embargo_until__gt=timezone.localdate()),
                "room": Q(reading_room_only=True),
            }
            sites = sites.filter(special.get(rights, Q(permission=rights.replace(NONE, ""))))
        if verdict := chosen["verdict"]:
            tests = {"attention": Q(worry__gt=0), "good": Q(worry=0), NONE: Q(worry__isnull=True)}
            sites = sites.alias(worry=latest("severity")).filter(tests[verdict])
        return sites


def chosen_sites(data: QueryDict) -> Sites:
    if data.get("all"):
        return Filter(data).sites()
    return Site.objects.filter(pk__in=[pk for pk in data.getlist("site") if re.fullmatch("[0-9]{1,18}", pk)])


def selection_fields(data: QueryDict) -> list[tuple[str, str]]:
    """For hidden inputs or a query that hand the selection on."""
    names = ("all", *Filter.base_fields) if data.get("all") else ("site",)
    return [(name, value) for name in names for value in data.getlist(name) if value]
