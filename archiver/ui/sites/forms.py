"""The forms that change sites. Each field is read as a seed list's cell is."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from django import forms
from django.forms import BoundField
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from archiver.seeds.address import parse_address
from archiver.ui.base.sentences import translated
from archiver.ui.sites.cells import DATES, EMPTY, FIELDS, RIGHTS, text_of, tidy, value_of
from archiver.ui.sites.models import PATTERNS, Site
from archiver.ui.sites.words import CHOICES, HELP, in_words, label

LONG = (*PATTERNS, "notes", "permission_note")
LONGEST_TEXT, LONGEST_LINE = 20_000, 200
KEEP = "keep"
SECTIONS = {
    "about": (_("The site"), ("url", "name", "category", "notes")),
    "harvest": (_("What to harvest, and when"), ("scope", "frequency", "exclude")),
    "limits": (_("Limits"), ("max_pages", "max_bytes", "max_depth", "extra_hops")),
    "manner": (_("How to harvest"), ("render", "robots", "delay", "not_traps")),
    "rights": (_("Rights"), tuple(sorted(RIGHTS, key=lambda name: name in LONG))),
}


def _field(name: str, more_choices: Mapping[str, Any] | None = None) -> forms.Field:
    words: dict[str, Any] = {"label": label(name), "help_text": HELP.get(name, ""), "required": False}
    if name in CHOICES:
        return forms.ChoiceField(choices={**(more_choices or {}), **CHOICES[name]}, **words)
    widget: forms.Widget = forms.TextInput({"list": "categories"} if name == "category" else None)
    if name in LONG:
        widget = forms.Textarea({"rows": 3})
    elif name in DATES:
        widget = forms.TextInput({"type": "date"})
    return forms.CharField(widget=widget, **words)


def _plain(name: str, text: str) -> str:
    """Without the differences that a browser makes to a text that nobody touched."""
    return tidy(text) if name in LONG else "".join(text.strip().splitlines())


class _FieldsForm(forms.Form):
    values: dict[str, Any]  # after validation: only what the curator changed

    def sections(self) -> Iterator[tuple[str, Any, list[BoundField]]]:
        for key, (title, names) in SECTIONS.items():
            yield key, title, [self[name] for name in names if name in self.fields]

    def read(self, name: str, text: str) -> None:
        try:
            if name != "url" and len(text) > (most := LONGEST_TEXT if name in LONG else LONGEST_LINE):
                raise ValueError(gettext("Shorten this to %(most)s characters.") % {"most": most})
            self.values[name] = _address(text) if name == "url" else value_of(name, text)
        except ValueError as error:
            reason = translated(error)
            self.add_error(name, reason[:1].upper() + reason[1:])


def _address(text: str) -> str:
    url, bare = parse_address(text)
    return Site(url=url, bare=bare).address


class SiteForm(_FieldsForm):
    """It remembers what it showed, so a field that this curator left alone keeps another's change."""

    shown = forms.JSONField(widget=forms.HiddenInput)

    def __init__(self, site: Site, data: QueryDict | None = None) -> None:
        self.site = site
        self.now = {"url": site.address} | {name: text_of(name, getattr(site, name)) for name in FIELDS}
        super().__init__(data.copy() if data else None, initial=self.now | {"shown": self.now})
        self.fields |= {name: _field(name) for name in self.now}

    def clean(self) -> None:
        self.values, shown = {}, self.cleaned_data.get("shown")
        if not isinstance(shown, dict):
            shown = {}
        shown = {name: str(shown.get(name, now)) for name, now in self.now.items()}
        for name, now in self.now.items():
            text = self.cleaned_data.get(name)
            if text is None or name not in self.data or _plain(name, text) == _plain(name, shown[name]):
                continue
            self.read(name, text)
            if name in self.values and now not in (shown[name], mine := text_of(name, self.values[name])):
                self._clash(name, now, mine)
                shown[name] = now
        self.data["shown"] = json.dumps(shown)  # type: ignore[index]

    def _clash(self, name: str, theirs: str, mine: str) -> None:
        both = {"theirs": theirs, "mine": mine}
        message = gettext(
            "While you were editing, someone else changed this to “%(theirs)s”. You have “%(mine)s”. "
            "Put what it should be in this field, and save again."
        )
        self.add_error(
            name, message % {key: in_words(name, text) or gettext("(empty)") for key, text in both.items()}
        )


class ManyForm(_FieldsForm):
    """An empty field changes nothing. Long texts are added to what each site has."""

    def __init__(self, data: QueryDict | None = None) -> None:
        super().__init__(data, initial=dict.fromkeys(CHOICES, KEEP))
        self.fields |= {name: _field(name, {KEEP: _("Leave as it is")}) for name in FIELDS if name != "name"}
        for name in LONG:
            self.fields[name].help_text = f"{HELP.get(name, '')} {_('This is added to what each site has.')}"
        self.fields["clear"] = forms.MultipleChoiceField(
            label=_("Empty these fields first"),
            choices={name: label(name) for name in self.fields if name not in CHOICES},
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )

    def clean(self) -> None:
        self.values = {}
        for name in self.fields.keys() & self.cleaned_data.keys() & self.data.keys() - {"clear"}:
            if (text := self.cleaned_data[name]) != (KEEP if name in CHOICES else ""):
                self.read(name, text)
        if not (self.errors or self.values or self.cleaned_data.get("clear")):
            raise forms.ValidationError(gettext("Nothing would change. Fill in at least one field."))

    def values_for(self, site: Site) -> dict[str, Any]:
        cleared = {name: EMPTY[name] for name in self.cleaned_data["clear"]}
        values = cleared | self.values
        for name in self.values.keys() & LONG - cleared.keys():
            old, new = getattr(site, name), self.values[name]
            if name in PATTERNS:
                values[name] = "\n".join(dict.fromkeys([*old.split(), *new.split()]))
            else:
                values[name] = old if f"\n{new}\n" in f"\n{old}\n" else f"{old}\n{new}".strip()
        return values
