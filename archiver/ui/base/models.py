import ipaddress
import secrets
from typing import Self

from django.db import models
from django.utils.translation import gettext_lazy as _


def new_secret() -> str:
    return secrets.token_urlsafe(40)


def networks_in(text: str) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    return [ipaddress.ip_network(word, strict=False) for word in text.replace(",", " ").split()]


class Installation(models.Model):
    """The one row with what holds for the whole app."""

    secret_key = models.TextField(default=new_secret, editable=False)
    name = models.CharField(_("name of the archive"), max_length=100, blank=True)
    contact = models.CharField(_("contact for site owners"), max_length=200, blank=True)
    time_zone = models.CharField(_("time zone"), max_length=64, default="Europe/Amsterdam")
    reading_room = models.TextField(_("the reading room's network addresses"), blank=True)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def get(cls) -> Self:
        return cls.objects.get_or_create(pk=1)[0]

    def in_reading_room(self, address: str) -> bool:
        try:
            client = ipaddress.ip_address(address)
        except ValueError:  # a proxy may pass on anything
            return False
        client = getattr(client, "ipv4_mapped", None) or client
        return any(client in network for network in networks_in(self.reading_room))
