"""The collections, and the rules that removed sites have left in them."""

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from archiver.ui.accounts import audit
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.paging import page_of
from archiver.ui.sites.cells import EMPTY
from archiver.ui.sites.discovery import GONE
from archiver.ui.sites.known_collections import (
    check_name,
    forget_collection,
    make_collection,
    rename_collection,
)
from archiver.ui.sites.models import KnownCollection
from archiver.ui.sites.rights import RULES, kept_rules


class NameForm(forms.Form):
    name = forms.CharField(label=_("Name of the collection"), max_length=100)


@requires(Role.CURATOR)
def collections(request: Request) -> HttpResponse:
    rows = KnownCollection.objects.annotate(site_count=Count("sites")).order_by("name")
    context = {"page": page_of(request, rows), "kept": kept_rules().count(), "gone": GONE}
    return render(request, "sites/collections.html", context)


@requires(Role.CURATOR)
def name_collection(request: Request, pk: int | None = None) -> HttpResponse:
    """A new one, or else the one with this key."""
    collection = get_object_or_404(KnownCollection, pk=pk) if pk is not None else None
    form = NameForm(request.POST or None, initial={"name": collection.name if collection else ""})
    if form.is_valid():
        try:
            with transaction.atomic():
                check_name(name := form.cleaned_data["name"], collection)
                if collection:
                    rename_collection(collection, name, request.user)
                return redirect(collection or make_collection(name, request.user))
        except forms.ValidationError as error:
            form.add_error("name", error)
    context = {
        "form": form,
        "title": _("Rename the collection") if collection else _("New collection"),
        "lead": _("A collection holds sites that belong together, such as “Local news”."),
        "submit": _("Rename") if collection else _("Make the collection"),
        "back": reverse("sites:collections"),
    }
    return render(request, "base/form_page.html", context)


@requires(Role.ADMINISTRATOR)
def forget(request: Request, pk: int) -> HttpResponse:
    collection = get_object_or_404(KnownCollection, pk=pk)
    if request.method == "POST":
        try:
            forget_collection(collection, request.user)
        except forms.ValidationError as error:
            messages.error(request, error.messages[0])
        else:
            messages.success(request, gettext("The collection is removed from the list."))
        return redirect("sites:collections")
    context = {
        "title": gettext("Remove “%(name)s” from the list?") % {"name": collection},
        "lead": _(
            "Its sites, their rights and all review decisions are deleted for good. "
            "If its disk is only disconnected, connect it again instead."
        ),
        "submit": _("Remove from the list"),
        "back": reverse("sites:collections"),
    }
    return render(request, "base/form_page.html", context)


@requires(Role.CURATOR)
def rules(request: Request) -> HttpResponse:
    rows = kept_rules().select_related("collection").order_by("url")
    words = request.GET.get("q", "").replace("\0", "").strip()
    page = page_of(request, rows.filter(url__icontains=words))
    return render(request, "sites/rules.html", {"page": page, "words": words, "today": timezone.localdate()})


@requires(Role.CURATOR)
def lift(request: Request, pk: int) -> HttpResponse:
    rule = get_object_or_404(kept_rules(), pk=pk)
    if request.method == "POST":
        with transaction.atomic():
            lifted = {name: [getattr(rule, name), EMPTY[name]] for name in RULES if getattr(rule, name)}
            action = gettext_noop("Lifted the rule of a removed site")
            audit.record(request.user, action, rule, collection=str(rule.collection), **lifted)
            rule.delete()
        messages.success(request, gettext("The rule is lifted."))
        return redirect("sites:rules")
    lead = gettext("Readers will see the approved harvests of %(url)s, unless another rule holds for it.")
    context = {
        "title": _("Lift this rule?"),
        "lead": lead % {"url": rule.url},
        "submit": _("Lift the rule"),
        "back": reverse("sites:rules"),
    }
    return render(request, "base/form_page.html", context)
