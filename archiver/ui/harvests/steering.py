"""Pause, resume and stop; limits and pauses; and the log of such changes, with their undoing."""

import asyncio
from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from archiver.collection.layout import Collection
from archiver.crawls.control import INHERITED, Steering, read_commands
from archiver.crawls.opt_outs import OptOuts
from archiver.curation.control.request import MAX_DELAY, CommandRequest, parse_request
from archiver.curation.status.document import usual_delay
from archiver.errors import ArchiverError
from archiver.inputs.units import parse_size
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.formats import number
from archiver.ui.base.paging import page_of
from archiver.ui.base.sentences import said
from archiver.ui.harvests.commands import ACTIONS, give
from archiver.ui.harvests.mirror import patches_of
from archiver.ui.harvests.models import Harvest, Kind
from archiver.ui.harvests.pages import active_folder, harvest_at, has_crawl, show


class _Change(forms.Form):
    site = forms.CharField(label=_("Site"), required=False, help_text=_("Leave it empty for all sites."))
    reason = forms.CharField(label=_("Reason (optional)"), required=False, max_length=500)

    def command(self, harvest: Harvest) -> CommandRequest:
        raise NotImplementedError


class LimitForm(_Change):
    pages = forms.IntegerField(label=_("Most pages"), required=False, min_value=1, max_value=10**12)
    bytes = forms.CharField(label=_("Most data"), required=False, help_text=_("Such as 500 MB or 2 GB."))
    depth = forms.IntegerField(
        label=_("Most clicks from the address"), required=False, min_value=0, max_value=10**6
    )
    field_order = ["site", "pages", "bytes", "depth"]

    def clean_bytes(self) -> str:
        text: str = self.cleaned_data["bytes"]
        try:
            if text and not (parse_size(text) and text[-1].isalpha()):
                raise ValueError(text)
        except ValueError:
            raise forms.ValidationError(
                gettext("Give a size with its unit, such as 500 MB or 2 GB.")
            ) from None
        return text

    def command(self, harvest: Harvest) -> CommandRequest:
        given = self.cleaned_data
        limits = {
            name: str(given[name]) for name in ("pages", "bytes", "depth") if given[name] not in (None, "")
        }
        if not limits:
            raise forms.ValidationError({"pages": gettext("Fill in at least one of the three limits.")})
        by = (
            "domain"
            if harvest.kind in (Kind.NATIONAL, Kind.FOCUSED) or "://" not in given["site"]
            else "seed"
        )
        return parse_request("quota", (), **limits, **{by: given["site"] or None})


class DelayForm(_Change):
    seconds = forms.FloatField(label=_("Seconds between requests"), max_value=MAX_DELAY, localize=True)
    field_order = ["site", "seconds"]

    def command(self, harvest: Harvest) -> CommandRequest:
        seconds, folder = self.cleaned_data["seconds"], active_folder(harvest)
        command = parse_request("delay", [f"{max(seconds, 0):f}"], host=self.cleaned_data["site"] or None)
        usual = asyncio.run(usual_delay(folder.parents[1], folder.name, command.details["target"]))
        if seconds < usual:
            text = gettext("That would be faster than the usual pause, which is %(usual)s s.")
            raise forms.ValidationError({"seconds": text % {"usual": number(usual)}})
        return command


@requires(Role.CURATOR)
@require_POST
def steer(request: Request, pk: int) -> HttpResponse:
    harvest, action = harvest_at(pk), request.POST.get("action", "")
    if action not in ("pause", "resume", "stop"):
        raise Http404
    try:
        give(request, harvest, parse_request(action))
    except ArchiverError as error:
        messages.error(request, said(error))
    return redirect("harvests:harvest", pk)


@requires(Role.CURATOR)
@require_POST
def undo(request: Request, pk: int) -> HttpResponse:
    """The crawl refuses what is not in force, so the target needs no check here."""
    harvest, kind, target = harvest_at(pk), request.POST.get("kind"), request.POST.get("target", "")
    details: dict[str, dict[str, Any]] = {
        "exclude": {"patterns": [target]},
        "delay": {"target": target},
        "quota": {"target": target, "limits": {}},
    }
    if kind not in details:
        raise Http404
    try:
        give(request, harvest, CommandRequest(f"undo-{kind}", details[kind]))
    except ArchiverError as error:
        messages.error(request, said(error))
    return redirect("harvests:changes", pk)


@requires(Role.CURATOR)
def limit(request: Request, pk: int) -> HttpResponse:
    lead = _("For this harvest only. What was already fetched counts too. An empty limit stays as it is.")
    return _change(request, pk, LimitForm, title=_("Change a limit"), lead=lead, submit=_("Change the limit"))


@requires(Role.CURATOR)
def delay(request: Request, pk: int) -> HttpResponse:
    lead = _(
        "Give a site more rest for the remainder of this harvest, for instance when its owner asks for that."
    )
    return _change(request, pk, DelayForm, title=_("Slow down"), lead=lead, submit=_("Slow down"))


def _change(request: Request, pk: int, kind: type[_Change], **words: Any) -> HttpResponse:
    harvest = harvest_at(pk)
    form = kind(request.POST or None, initial={"site": request.GET.get("site", "")})
    if form.is_valid():
        try:
            give(request, harvest, form.command(harvest), form.cleaned_data["reason"])
            return redirect("harvests:changes", pk)
        except forms.ValidationError as error:
            form.add_error(None, error)
        except ArchiverError as error:
            form.add_error("site", said(error))
    back = reverse("harvests:harvest", args=[pk])
    return render(request, "base/form_page.html", {"form": form, "back": back, **words})


@requires(Role.CURATOR)
def changes(request: Request, pk: int) -> HttpResponse:
    harvest = harvest_at(pk)
    if not has_crawl(harvest):
        return redirect("harvests:harvest", pk)
    commands = {
        one.id: one for folder in (*patches_of(harvest), harvest.folder) for one in read_commands(folder)
    }
    log = [
        {"command": one, "action": ACTIONS[one.action][0], "is_inherited": INHERITED in one.details}
        for _id, one in sorted(commands.items(), reverse=True)
    ]
    steering = Steering(read_commands(active_folder(harvest)))
    exclusions = OptOuts(Collection(harvest.root)).patterns
    return show(
        request, harvest, "changes", page=page_of(request, log), steering=steering, exclusions=exclusions
    )
