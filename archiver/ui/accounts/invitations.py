"""One-time links, with which a user chooses a password. No account ever has a password that another chose."""

from django.conf import settings
from django.contrib.auth.hashers import make_password
from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse

from archiver.ui.accounts.models import Role, User


def link_for(user: User) -> str:
    """It stops working once the user has a new password."""
    token = default_token_generator.make_token(user)
    return settings.ORIGIN + reverse("accounts:welcome", args=[user.pk, token])


def first_link() -> str | None:
    """For the first administrator, until there is one who can log in."""
    administrators = User.objects.filter(role=Role.ADMINISTRATOR, is_active=True)
    if any(user.has_usable_password() for user in administrators):
        return None
    unusable = make_password(None)
    return link_for(
        administrators.first()
        or User.objects.create(username="admin", role=Role.ADMINISTRATOR, password=unusable)
    )
