"""The settings that hold for the whole archive."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from archiver.ui.accounts.forms import SettingsForm
from archiver.ui.accounts.models import Role
from archiver.ui.accounts.roles import Request, requires
from archiver.ui.base.headers import Handler
from archiver.ui.base.models import Installation


@requires(Role.ADMINISTRATOR)
def settings(request: Request) -> HttpResponse:
    form = SettingsForm(request.POST or None, instance=Installation.get())
    form.fields["reading_room"].help_text = _(
        "Readers see sites that are for the reading room only from these addresses. "
        "Give one on each line, such as 192.0.2.7 or 192.0.2.0/24. Your own address is %(address)s."
    ) % {"address": request.META["REMOTE_ADDR"]}
    if form.is_valid():
        with transaction.atomic():
            form.save_changes(request.user, gettext_noop("Changed the settings"))
        messages.success(request, _("The changes are saved."))
        return redirect("accounts:settings")
    return render(request, "accounts/settings.html", {"form": form})


def local_time(answer: Handler) -> Handler:
    def in_zone(request: HttpRequest) -> HttpResponse:
        with timezone.override(Installation.get().time_zone):
            return answer(request)

    return in_zone
