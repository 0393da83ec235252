"""One-time links, with which a user chooses a password. No account ever has a password that another chose."""

from typing import Any

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse
from django.utils.translation import gettext_noop

from archiver.errors import ArchiverError
from archiver.ui.accounts import audit
from archiver.ui.accounts.models import AuditEntry, Role, User

_ENDING_A_LINK = ("Made a password link", "Made a password link in the terminal", "Switched a user off")


class Tokens(PasswordResetTokenGenerator):
    """A link that went to the wrong person must end when a new one is made, or its user is switched off."""

    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        endings = AuditEntry.objects.filter(subject_key=audit.key_of(user), action__in=_ENDING_A_LINK)
        return f"{super()._make_hash_value(user, timestamp)} {endings.count()}"


def link_for(user: User) -> str:
    """It also stops working once the user has a new password, or logs in with the old one."""
    token = Tokens().make_token(user)
    return settings.ORIGIN + reverse("accounts:welcome", args=[user.pk, token])


def first_link() -> str | None:
    """For the first administrator, until one can log in. It replaces the link of the last start."""
    if User.objects.has_administrator():
        return None
    waiting = User.objects.filter(role=Role.ADMINISTRATOR, is_active=True).first()
    user = waiting or User(username="admin", role=Role.ADMINISTRATOR)
    user.set_unusable_password()
    user.save()
    return link_for(user)


def link_by_name(name: str) -> str:
    """For whoever can read the database, and so could do anything."""
    active = User.objects.filter(is_active=True)
    if not (user := active.filter(username__iexact=name).first()):
        names = ", ".join(active.filter(role=Role.ADMINISTRATOR).values_list("username", flat=True))
        raise ArchiverError(f"no user called {name} may log in. The administrators are: {names}")
    audit.record(None, gettext_noop("Made a password link in the terminal"), user)
    return link_for(user)
