"""The forms that take down and show again."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from archiver.ui.access.lookup import collections
from archiver.ui.access.takedowns.entries import Extent, entry_for


class ReasonForm(forms.Form):
    reason = forms.CharField(
        label=_("Reason"),
        help_text=_("Only curators see this. Name the request or the decision."),
        max_length=2000,
        widget=forms.Textarea(attrs={"rows": 2}),
    )


class TakedownForm(ReasonForm):
    url = forms.CharField(
        label=_("Address"), help_text=_("Of the page itself, or of its copy in this archive.")
    )
    collection = forms.ModelChoiceField(collections(), label=_("Collection"), empty_label=None)
    extent = forms.ChoiceField(
        label=_("What to hide"), choices=Extent.choices, initial=Extent.PAGE, widget=forms.RadioSelect
    )
    field_order = ["url", "collection", "extent", "reason"]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if "url" in data and "extent" in data:
            try:
                data["entry"] = entry_for(data["url"], data["extent"])
            except ValueError:
                self.add_error("url", _("Give one web address, such as https://example.nl/news/item."))
        return data
