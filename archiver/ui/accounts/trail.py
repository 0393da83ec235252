"""Shows the audit trail."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from django import forms
from django.apps import apps
from django.core.exceptions import FieldDoesNotExist
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from archiver.ui.accounts.models import AuditEntry, Role, User
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.paging import page_of

DAY = forms.DateInput({"type": "date"})


class Filters(forms.Form):
    q = forms.CharField(label=_("Words"), required=False)
    user = forms.ModelChoiceField(
        User.objects.order_by("username"), label=_("Who"), required=False, empty_label=_("Anyone")
    )
    action = forms.ChoiceField(label=_("Action"), required=False)
    since = forms.DateField(label=_("First day"), required=False, widget=DAY)
    until = forms.DateField(label=_("Last day"), required=False, widget=DAY)
    subject = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        actions = AuditEntry.objects.order_by().values_list("action", flat=True).distinct()
        choices = sorted(
            ((action, capfirst(gettext(action))) for action in actions), key=lambda choice: choice[1]
        )
        self.fields["action"].choices = [("", _("Any action")), *choices]  # type: ignore[attr-defined]

    def entries(self) -> QuerySet[AuditEntry]:
        if not self.is_valid():
            return AuditEntry.objects.none()
        given, zone = self.cleaned_data, timezone.get_current_timezone()
        wanted = {
            "user": given["user"],
            "action": given["action"],
            "subject_key": given["subject"],
            "time__gte": given["since"] and datetime.combine(given["since"], time.min, zone),
            "time__lte": given["until"] and datetime.combine(given["until"], time.max, zone),
        }
        entries = AuditEntry.objects.filter(**{name: value for name, value in wanted.items() if value})
        if words := given["q"]:
            entries = entries.alias(text=Cast("details", TextField()))
            entries = entries.filter(Q(subject__icontains=words) | Q(text__icontains=words))
        return entries.select_related("user")

    def clean(self) -> None:
        for name in ("since", "until"):
            if (day := self.cleaned_data.get(name)) and not 1900 < day.year < 9000:
                self.add_error(name, forms.DateField.default_error_messages["invalid"])


@requires(Role.ADMINISTRATOR)
def trail(request: Request) -> HttpResponse:
    filters = Filters(request.GET)
    return render(
        request, "accounts/trail.html", {"filters": filters, "page": page_of(request, filters.entries())}
    )


@dataclass
class Detail:
    label: str
    value: str
    before: str | None = None


def details_of(entry: AuditEntry) -> Iterator[Detail]:
    """In the words of the subject's own form, where a detail is one of its fields."""
    for name, value in entry.details.items():
        label, choices = gettext(name.replace("_", " ")), {}
        with suppress(LookupError, ValueError, FieldDoesNotExist):
            field: Any = apps.get_model(entry.subject_key.partition(":")[0])._meta.get_field(name)
            label = getattr(field, "verbose_name", label)
            choices = {str(key): text for key, text in getattr(field, "flatchoices", ())}
        label = gettext(str(capfirst(label)))  # some have their Dutch only as a heading
        if isinstance(value, list) and len(value) == 2:
            yield Detail(label, _shown(value[1], choices), _shown(value[0], choices))
        elif value not in (None, "", []):
            yield Detail(label, _shown(value, choices))


def _shown(value: object, choices: dict[str, str]) -> str:
    if isinstance(value, bool):
        return gettext("yes") if value else gettext("no")
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return str(choices.get(str(value), gettext("(empty)") if value in (None, "") else value))
