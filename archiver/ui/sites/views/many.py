"""Changes, moves or removes many sites at once."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.formats import number
from archiver.ui.sites.changes import change_sites, move_sites, remove_sites
from archiver.ui.sites.forms import ManyForm
from archiver.ui.sites.models import KnownCollection
from archiver.ui.sites.rights import restricted
from archiver.ui.sites.selection import chosen_sites
from archiver.ui.sites.views.listing import categories
from archiver.ui.sites.views.selected import about_selection, list_of, needs_selection


class MoveForm(forms.Form):
    target = forms.ModelChoiceField(KnownCollection.objects.filter(problem=""), label=_("Move to"))


@requires(Role.CURATOR)
@needs_selection
def change(request: Request) -> HttpResponse:
    form = ManyForm(request.POST or None)
    if form.is_valid():
        with transaction.atomic():
            if _is_as_shown(request):
                sites = chosen_sites(request.GET)
                count = change_sites(((site, form.values_for(site)) for site in sites), request.user)
                return _done(
                    request, ngettext("%(n)s site was changed.", "%(n)s sites were changed.", count), count
                )
    context = {"form": form, "categories": categories()}
    return render(request, "sites/change.html", about_selection(request) | context)


@requires(Role.CURATOR)
@needs_selection
def move(request: Request) -> HttpResponse:
    form = MoveForm(request.POST or None)
    if form.is_valid():
        with transaction.atomic():
            if _is_as_shown(request):
                target = form.cleaned_data["target"]
                sites = chosen_sites(request.GET).exclude(collection=target)
                asked, count = sites.count(), move_sites(sites, target, request.user)
                if left := asked - count:
                    message = ngettext(
                        "%(n)s site stays where it was: that collection has its address already.",
                        "%(n)s sites stay where they were: that collection has their addresses already.",
                        left,
                    )
                    messages.warning(request, message % {"n": number(left)})
                return _done(
                    request, ngettext("%(n)s site was moved.", "%(n)s sites were moved.", count), count
                )
    return render(request, "sites/move.html", about_selection(request) | {"form": form})


@requires(Role.CURATOR)
@needs_selection
def remove(request: Request) -> HttpResponse:
    if request.method == "POST":
        with transaction.atomic():
            if _is_as_shown(request):
                count = remove_sites(chosen_sites(request.GET), request.user)
                return _done(
                    request, ngettext("%(n)s site was removed.", "%(n)s sites were removed.", count), count
                )
    is_restricted = chosen_sites(request.GET).filter(restricted()).exists()
    return render(request, "sites/remove.html", about_selection(request) | {"is_restricted": is_restricted})


def _is_as_shown(request: Request) -> bool:
    """A filter may have come to match sites that the curator never saw."""
    if request.POST.get("count") == str(chosen_sites(request.GET).count()):
        return True
    message = gettext("The selection has changed since you opened this page. Check it, and confirm again.")
    messages.warning(request, message)
    return False


def _done(request: Request, message: str, count: int) -> HttpResponse:
    messages.success(request, message % {"n": number(count)})
    return redirect(list_of(request))
