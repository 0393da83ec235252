"""What a curator is asked before a crawl starts. Only checked values go to a spider."""

import re
from pathlib import PurePath
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from archiver.errors import ArchiverError
from archiver.focus.topic import Topic
from archiver.focus.topic_file import read_keywords
from archiver.policies.national import parse_suffixes
from archiver.ui.sites.models import KnownCollection

DURATIONS = {
    "1h": _("One hour"),
    "8h": _("Eight hours"),
    "1d": _("One day"),
    "3d": _("Three days"),
    "7d": _("One week"),
    "30d": _("One month"),
    "90d": _("Three months"),
}
_AT_THE_LATEST = _("Stop at the latest after")


class SitesForm(forms.Form):
    max_duration = forms.ChoiceField(
        label=_AT_THE_LATEST,
        help_text=_("If time runs out, the review shows which sites are incomplete."),
        choices={"": _("No limit: go on until the sites are complete")} | DURATIONS,
        required=False,
    )


class BroadForm(forms.Form):
    spider: str

    collection = forms.ModelChoiceField(
        KnownCollection.objects.all(), label=_("Collection"), empty_label=None
    )
    addresses = forms.CharField(
        label=_("Addresses to start from"),
        help_text=_("One on each line."),
        widget=forms.Textarea({"rows": 6, "spellcheck": "false"}),
        required=False,
    )
    upload = forms.FileField(
        label=_("Or a file with addresses"),
        help_text=_("A spreadsheet or a text file, as it is."),
        required=False,
    )
    skips_bad_lines = forms.BooleanField(label=_("Leave out lines that are not understood"), required=False)

    def clean(self) -> None:
        if self.cleaned_data.get("addresses") and self.cleaned_data.get("upload"):
            self.add_error("upload", _("Paste addresses or choose a file, not both."))
        elif not (
            self.cleaned_data.get("addresses") or self.cleaned_data.get("upload") or self.has_error("upload")
        ):
            self.add_error("addresses", _("Paste some addresses, or choose a file."))

    def given_list(self) -> tuple[str, Any, str]:
        """Its field, its bytes in pieces, and a suffix for its file."""
        if upload := self.cleaned_data["upload"]:
            suffix = PurePath(upload.name).suffix.lower()
            return "upload", upload.chunks(), suffix if re.fullmatch(r"\.[a-z]{2,4}", suffix) else ".txt"
        return "addresses", [self.cleaned_data["addresses"].encode()], ".txt"

    def label(self) -> str:
        raise NotImplementedError

    def arguments(self) -> dict[str, str]:
        raise NotImplementedError

    def settings(self) -> dict[str, str]:
        return {}


class NationalForm(BroadForm):
    spider = "nl_broad"
    field_order = ["collection", "tlds"]

    tlds = forms.CharField(
        label=_("Domain endings"),
        help_text=_("Every site that is found with one of these endings is harvested, such as .nl, .frl"),
        initial=".nl",
        max_length=500,
    )
    content = forms.ChoiceField(
        label=_("What to keep"),
        choices={
            "all": _("Pages with their images, styles and documents"),
            "html": _("Only the pages' text and links"),
        },
        initial="all",
        widget=forms.RadioSelect,
    )
    pages = forms.IntegerField(
        label=_("Most pages for each domain"), initial=10_000, min_value=1, max_value=10**9
    )
    megabytes = forms.IntegerField(
        label=_("Most megabytes for each domain"), initial=1000, min_value=1, max_value=10**9
    )
    max_duration = forms.ChoiceField(label=_AT_THE_LATEST, choices=DURATIONS, initial="90d")

    def clean_tlds(self) -> str:
        try:
            return ",".join(suffix.lstrip(".") for suffix in parse_suffixes(self.cleaned_data["tlds"]))
        except ArchiverError:
            raise forms.ValidationError(_("Write only the endings, such as .nl, .frl")) from None

    def label(self) -> str:
        return f"national {self.cleaned_data['tlds'].replace(',', ' ')}"

    def arguments(self) -> dict[str, str]:
        return {name: self.cleaned_data[name] for name in ("tlds", "content", "max_duration")}

    def settings(self) -> dict[str, str]:
        return {
            "ARCHIVER_DOMAIN_MAX_PAGES": str(self.cleaned_data["pages"]),
            "ARCHIVER_DOMAIN_MAX_BYTES": f"{self.cleaned_data['megabytes']} MB",
        }


class FocusedForm(BroadForm):
    spider = "focused"
    field_order = ["collection", "keywords"]

    keywords = forms.CharField(
        label=_("Words that describe the topic"),
        help_text=_("Words or phrases in Dutch or English, with commas or new lines between them."),
        widget=forms.Textarea({"rows": 3}),
        max_length=5000,
    )
    off_topic = forms.ChoiceField(
        label=_("Pages that turn out to be about something else"),
        choices={"keep": _("Keep them too"), "drop": _("Leave them out")},
        initial="keep",
        widget=forms.RadioSelect,
    )
    max_duration = forms.ChoiceField(label=_AT_THE_LATEST, choices=DURATIONS, initial="1d")

    def clean_keywords(self) -> str:
        words = ", ".join(
            filter(None, (line.strip(" ,") for line in self.cleaned_data["keywords"].splitlines()))
        )
        try:
            read_keywords(Topic(), words)
        except ArchiverError:
            raise forms.ValidationError(
                _("Give words that set the topic apart, such as names and places.")
            ) from None
        return words

    def label(self) -> str:
        return f"topic {self.cleaned_data['keywords'].partition(',')[0]}"

    def arguments(self) -> dict[str, str]:
        return {name: self.cleaned_data[name] for name in ("keywords", "off_topic", "max_duration")}
