"""Adds sites from pasted addresses or a spreadsheet, after a preview of how they were read."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from archiver.errors import ArchiverError
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.formats import number
from archiver.ui.base.sentences import translated
from archiver.ui.sites.changes import add_sites, change_sites
from archiver.ui.sites.comparison import Comparison
from archiver.ui.sites.known_collections import check_name, make_collection
from archiver.ui.sites.models import KnownCollection, Site, Upload
from archiver.ui.sites.reading import Reading, read_list
from archiver.ui.sites.views.site import shown
from archiver.ui.sites.words import CHOICES, in_words, label

KEPT_FOR = timedelta(days=7)
SHOWN = 20  # rows of each kind, until all are asked for
MOST_SHOWN = 5000


class AddForm(forms.Form):
    collection = forms.ModelChoiceField(
        KnownCollection.objects.filter(problem=""), label=_("Collection"), required=False, empty_label=None
    )
    new_collection = forms.CharField(
        label=_("Or start a new collection, named"), max_length=100, required=False
    )
    urls = forms.CharField(
        label=_("Paste addresses"),
        help_text=_("One on each line, such as example.org. Rows copied from a spreadsheet work too."),
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 7, "spellcheck": "false", "autocapitalize": "none"}),
    )
    file = forms.FileField(
        label=_("Or upload a spreadsheet"),
        help_text=_(
            "Excel, CSV or plain text, just as it is. English and Dutch column names are recognised."
        ),
        required=False,
    )
    reading: Reading

    def __init__(self, *data: Any, **options: Any) -> None:
        super().__init__(*data, **options)
        if not KnownCollection.objects.filter(problem="").exists():
            del self.fields["collection"]
            first = self.fields["new_collection"]
            first.label, first.required = _("Name of the collection"), True
            first.help_text = _("A collection holds sites that belong together, such as “Local news”.")

    def clean_new_collection(self) -> str:
        check_name(name := self.cleaned_data["new_collection"])
        return str(name)

    def clean(self) -> None:
        text, file = self.cleaned_data.get("urls", ""), self.cleaned_data.get("file")
        if self.errors:
            return
        if not (self.cleaned_data.get("collection") or self.cleaned_data["new_collection"]):
            self.add_error("collection", gettext("Choose a collection."))
        elif file and text.strip():
            self.add_error("file", gettext("Paste addresses or upload a file, one at a time."))
        elif not (file or text.strip()):
            self.add_error("urls", gettext("Paste at least one address, or choose a file."))
        else:
            try:
                name, chunks = (
                    (file.name, file.chunks()) if file else (gettext("The list"), [text.encode("utf-8-sig")])
                )
                self.reading = read_list(name, chunks)
            except ArchiverError as error:
                self.add_error("file" if file else "urls", translated(error))


@requires(Role.CURATOR)
def add(request: Request) -> HttpResponse:
    initial = {name: request.GET.get(name) for name in ("collection", "urls")}
    form = AddForm(request.POST or None, request.FILES or None, initial=initial)
    if form.is_valid():
        chosen = form.cleaned_data
        try:
            with transaction.atomic():
                Upload.objects.filter(time__lt=timezone.now() - KEPT_FOR).delete()
                name = chosen["new_collection"]
                upload = Upload.objects.create(
                    collection=make_collection(name, request.user) if name else chosen["collection"],
                    user=request.user,
                    name=chosen["file"].name if chosen["file"] else "",
                    reading=form.reading,
                )
            return redirect("sites:preview", upload.pk)
        except forms.ValidationError as error:
            form.add_error("new_collection", error)
    return render(request, "sites/add.html", {"form": form})


class ConfirmForm(forms.Form):
    scope = forms.ChoiceField(label=_("Scope"), choices=CHOICES["scope"], required=False)
    frequency = forms.ChoiceField(label=_("Frequency"), choices=CHOICES["frequency"], required=False)
    update = forms.BooleanField(required=False)
    alike = forms.BooleanField(required=False)


@requires(Role.CURATOR)
def preview(request: Request, pk: int) -> HttpResponse:
    form = ConfirmForm(request.POST or None)
    uploads = Upload.objects.filter(pk=pk, user=request.user)
    if form.is_valid():
        with transaction.atomic():
            if upload := uploads.first():
                return _confirm(request, upload, form.cleaned_data)
    if not (upload := uploads.first()):
        messages.info(request, gettext("This list has been added already, or its preview has expired."))
        return redirect("sites:list")
    reading: Reading = upload.reading
    found, most = (
        Comparison(upload.collection, reading["rows"]),
        MOST_SHOWN if "all" in request.GET else SHOWN,
    )
    context = {
        "upload": upload,
        "form": form,
        "reading": reading,
        "found": found,
        "most": most,
        "is_cut": most == SHOWN,
        "columns": [
            (name, field and label(field), example and in_words(field, example))
            for name, field, example in reading["columns"]
        ],
        "differences": [(row, _differences(row.other, row.changes or {})) for row in found.differing[:most]],
    }
    return render(request, "sites/preview.html", context)


def _differences(site: Site, changes: dict[str, Any]) -> list[tuple[str, str, str]]:
    own = [(name, value) for name, value in changes.items() if name != "metadata"]
    others = changes.get("metadata", {}).items()
    return [(label(name), shown(name, getattr(site, name)), shown(name, value)) for name, value in own] + [
        (name, site.metadata.get(name, ""), text) for name, text in others if text != site.metadata.get(name)
    ]


def _confirm(request: Request, upload: Upload, chosen: dict[str, Any]) -> HttpResponse:
    """Compared anew, since another curator may have added some of them."""
    collection = upload.collection
    found = Comparison(collection, upload.reading["rows"])
    usual = {"collection": collection, "scope": chosen["scope"], "frequency": chosen["frequency"]}
    sites = [Site(**usual | row.values) for row in found.new + (found.alike if chosen["alike"] else [])]
    add_sites(collection, sites, request.user)
    message = ngettext("%(n)s site was added.", "%(n)s sites were added.", len(sites))
    messages.success(request, message % {"n": number(len(sites))})
    if chosen["update"]:
        added = {site.url for site in sites}
        updates = (
            (row.other, row.changes or {}) for row in found.differing if row.values["url"] not in added
        )
        count = change_sites(updates, request.user)
        message = ngettext("%(n)s site was changed.", "%(n)s sites were changed.", count)
        messages.success(request, message % {"n": number(count)})
    upload.delete()
    return redirect(sites[0] if len(sites) == len(upload.reading["rows"]) == 1 else collection)
