"""Slows the guessing of passwords, by account and by client.

The browser in which a user was the last to log in is counted by itself, so no stranger keeps that user out.
"""

import ipaddress
import math
import secrets
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Max, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from archiver.ui.accounts.models import FailedLogin, User

FREE_FOR_ACCOUNT = 5
FREE_FOR_CLIENT = 20  # a whole library may have one address
FIRST_WAIT, LONGEST_WAIT = 15, 900  # seconds, doubled by each failure
REMEMBERED = timedelta(days=1)


class Attempt:
    def __init__(self, request: HttpRequest, name: str) -> None:
        self._account = _digest(name)
        self._client = _network(request.META["REMOTE_ADDR"])
        self._browser = request.get_signed_cookie(_cookie(), "", salt=self._account) or ""

    @transaction.atomic
    def begin(self) -> int:
        """The seconds to wait. If none, it counts as failed from now, or many at once would be free."""
        FailedLogin.objects.filter(time__lt=timezone.now() - REMEMBERED).delete()
        failures = FailedLogin.objects.filter(browser=self._browser)
        wait = max(
            _wait(failures.filter(account=self._account), FREE_FOR_ACCOUNT),
            _wait(failures.filter(client=self._client), FREE_FOR_CLIENT),
        )
        if not wait:
            FailedLogin.objects.create(account=self._account, client=self._client, browser=self._browser)
        return wait

    def succeed(self) -> None:
        FailedLogin.objects.filter(account=self._account, client=self._client, browser=self._browser).delete()


def remember_browser(response: HttpResponse, user: User) -> HttpResponse:
    response.set_signed_cookie(
        _cookie(),
        secrets.token_urlsafe(),
        salt=_digest(user.username),  # so that it holds for this account only
        max_age=timedelta(days=365),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Strict",
    )
    return response


def _wait(failures: QuerySet[FailedLogin], free: int) -> int:
    found = failures.aggregate(count=Count("id"), last=Max("time"))
    if found["count"] < free:
        return 0
    pause = min(FIRST_WAIT << (found["count"] - free), LONGEST_WAIT)
    return max(0, math.ceil(pause - (timezone.now() - found["last"]).total_seconds()))


def _digest(name: str) -> str:
    return salted_hmac("account", name.lower(), algorithm="sha256").hexdigest()[:20]


def _cookie() -> str:
    return f"{settings.SESSION_COOKIE_NAME}-browser"


def _network(address: str) -> str:
    """One machine can have a whole /64 of IPv6."""
    try:
        client = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(client.ipv4_mapped or ipaddress.ip_network((client, 64), strict=False))
