"""The administrator's tab for notifications."""

from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.core.validators import validate_email
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop, override
from django.views.decorators.http import require_POST

from archiver.errors import ArchiverError
from archiver.ui.accounts import audit
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.sentences import said
from archiver.ui.notifications import mail
from archiver.ui.notifications.messages import test_message
from archiver.ui.notifications.models import Delivery, Recipient
from archiver.ui.notifications.sending import send
from archiver.web.urls import normalize

RECENT = 20


class RecipientForm(forms.Form):
    address = forms.CharField(
        label=_("E-mail address or webhook"),
        help_text=_("A webhook is an address that starts with https://, and is sent each message as JSON."),
        max_length=2000,
    )
    only_problems = forms.BooleanField(label=_("Only harvests that fail or need attention"), required=False)

    def clean_address(self) -> str:
        address: str = self.cleaned_data["address"]
        try:
            if "://" not in address:
                validate_email(address)
            elif "@" in urlsplit(address).netloc or not (address := normalize(address) or ""):
                raise ValueError
        except (ValueError, forms.ValidationError):
            raise forms.ValidationError(
                _("Give one e-mail address, or a web address without a user name and password.")
            ) from None
        if Recipient.objects.filter(address=address).exists():
            raise forms.ValidationError(_("This address gets notifications already."))
        return address


@requires(Role.ADMINISTRATOR)
def recipients(request: Request) -> HttpResponse:
    form = RecipientForm(request.POST or None)
    if form.is_bound:
        with transaction.atomic():
            if form.is_valid():
                recipient = Recipient.objects.create(language=request.LANGUAGE_CODE, **form.cleaned_data)
                audit.record(request.user, gettext_noop("Added a recipient of notifications"), recipient)
                messages.success(request, _("Added. Send a test to see that it arrives."))
                return redirect("notifications:settings")
    context = {
        "form": form,
        "recipients": Recipient.objects.order_by("added"),
        "deliveries": Delivery.objects.select_related("recipient")[:RECENT],
        "mail_problem": "" if mail.is_set_up() else mail.NOT_SET_UP,
    }
    return render(request, "notifications/settings.html", context)


@requires(Role.ADMINISTRATOR)
@require_POST
def test(request: Request, pk: int) -> HttpResponse:
    recipient = get_object_or_404(Recipient, pk=pk)
    with override(recipient.language):
        message = test_message()
    audit.record(request.user, gettext_noop("Sent a test notification"), recipient)
    try:
        send(recipient, message)
        messages.success(request, _("The test was sent to %(recipient)s.") % {"recipient": recipient})
    except ArchiverError as error:
        messages.error(request, format_html("{} {}", _("The test was not delivered."), said(error)))
    return redirect("notifications:settings")


@requires(Role.ADMINISTRATOR)
@require_POST
@transaction.atomic
def remove(request: Request, pk: int) -> HttpResponse:
    recipient = get_object_or_404(Recipient, pk=pk)
    audit.record(request.user, gettext_noop("Removed a recipient of notifications"), recipient)
    recipient.delete()
    messages.success(request, _("%(recipient)s gets no more notifications.") % {"recipient": recipient})
    return redirect("notifications:settings")
