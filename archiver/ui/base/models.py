import secrets
from typing import Self

from django.db import models
from django.utils.translation import gettext_lazy as _


def new_secret() -> str:
    return secrets.token_urlsafe(40)


class Installation(models.Model):
    """The one row with what holds for the whole app."""

    secret_key = models.TextField(default=new_secret, editable=False)
    scrapyd_password = models.TextField(default=new_secret, editable=False)
    name = models.CharField(_("name of the archive"), max_length=100, blank=True)
    contact = models.CharField(_("contact for site owners"), max_length=200, blank=True)
    time_zone = models.CharField(_("time zone"), max_length=64, default="Europe/Amsterdam")
    reading_room = models.TextField(_("the reading room's network addresses"), blank=True)

    @classmethod
    def get(cls) -> Self:
        return cls.objects.get_or_create(pk=1)[0]
