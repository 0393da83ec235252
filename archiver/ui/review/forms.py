from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from archiver.crawls.outcomes.verdict import OUTCOMES
from archiver.ui.base.sentences import translated
from archiver.ui.harvests.models import Decision, Harvest, SeedResult
from archiver.ui.sites.models import KnownCollection

EVERY = "all"


def _verdicts() -> list[tuple[str, Any]]:
    outcomes = [(name, translated(label)) for name, (label, _step) in OUTCOMES.items()]
    return [("", _("Any")), ("fail", _("Needs attention")), ("pass", _("Passed the check")), *outcomes]


class FilterForm(forms.Form):
    q = forms.CharField(label=_("Name or address"), required=False, widget=forms.SearchInput)
    collection = forms.ModelChoiceField(
        KnownCollection.objects.all(), label=_("Collection"), required=False, empty_label=_("Any")
    )
    verdict = forms.ChoiceField(label=_("Verdict"), choices=_verdicts, required=False)
    decision = forms.ChoiceField(
        label=_("Decision"), choices=[*Decision.choices, (EVERY, _("Any"))], required=False
    )
    harvest = forms.ModelChoiceField(Harvest.objects.all(), required=False, widget=forms.HiddenInput)

    def results(self) -> QuerySet[SeedResult]:
        """The worst first. None if the filter names what is not there, so that no more is approved."""
        results = SeedResult.objects.order_by("-severity", "id")
        if not self.is_valid():
            return results.none()
        chosen = self.cleaned_data
        if chosen["decision"] != EVERY:
            results = results.filter(decision=chosen["decision"])
        if words := chosen["q"]:
            of_whole = Q(seed="", harvest__collection__name__icontains=words)
            results = results.filter(Q(seed__icontains=words) | Q(site__name__icontains=words) | of_whole)
        if chosen["collection"]:
            results = results.filter(harvest__collection=chosen["collection"])
        if chosen["harvest"]:
            results = results.filter(harvest=chosen["harvest"])
        if verdict := chosen["verdict"]:
            conditions = {"fail": Q(severity__gt=0), "pass": Q(severity=0)}
            results = results.filter(conditions.get(verdict, Q(outcome=verdict)))
        return results


class DecisionForm(forms.Form):
    note = forms.CharField(
        label=_("Note"), required=False, max_length=5000, widget=forms.Textarea(attrs={"rows": 2})
    )

    def clean_note(self) -> str:
        note: str = self.cleaned_data["note"]
        if self.data.get("decision") == Decision.REJECTED and not note:
            raise forms.ValidationError(_("Say in a few words why you reject it."))
        return note


class WhyForm(forms.Form):
    url = forms.CharField(label=_("Address of a page or file"), max_length=8000)
    collection = forms.ModelChoiceField(
        KnownCollection.objects.all(), label=_("Collection"), empty_label=None
    )
    harvest = forms.ModelChoiceField(Harvest.objects.all(), required=False, widget=forms.HiddenInput)
