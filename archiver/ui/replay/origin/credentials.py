"""The replay origin's own cookie. It names a session without revealing it, so it ends with that session."""

from base64 import urlsafe_b64encode
from contextlib import suppress
from importlib import import_module
from urllib.parse import urlencode

import orjson
from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import translation
from django.utils.crypto import salted_hmac

ENTRY_SECONDS = 60
COOKIES = {
    "replay-apart": "SameSite=None; Secure; Partitioned",  # where a frame of another site has its own storage
    "replay-framed": "SameSite=None; Secure",  # where it has not, and so neither has its service worker
    "replay": "SameSite=Lax",  # where a cookie for loopback cannot be Secure
}


def entrance(request: HttpRequest, target: str) -> str:
    """An address that sets the cookie and leads on to `target`, for a short while."""
    ticket = _seal("entry", request.session.session_key or "", translation.get_language() or "", target)
    return f"{settings.REPLAY_ORIGIN}/_/enter?{urlencode({'ticket': ticket})}"


def enter(request: HttpRequest) -> HttpResponse | None:
    if not (opened := _unseal("entry", request.GET.get("ticket", ""), ENTRY_SECONDS)):
        return None
    *visitor, target = opened
    response = HttpResponseRedirect(target)
    for name, attributes in COOKIES.items():
        is_secure = settings.REPLAY_ORIGIN.startswith("https:")
        response.set_cookie(name, _seal("cookie", *visitor), httponly=True, secure=is_secure)
        response.cookies[name]["path"] = f"/; {attributes}"  # Python knows Partitioned only from 3.14
    return response


def identify(request: HttpRequest) -> bool:
    """Gives the request its user and language, if it has a cookie whose session lasts."""
    for name in COOKIES:
        if opened := _unseal("cookie", request.COOKIES.get(name, "")):
            key, language = opened
            translation.activate(language)
            request.session = import_module(settings.SESSION_ENGINE).SessionStore(key)
            request.user = auth.get_user(request)
            if request.user.is_authenticated:
                return True
    return False


def _seal(purpose: str, *values: str) -> str:
    return _cipher(purpose).encrypt(orjson.dumps(values)).decode()


def _unseal(purpose: str, token: str, seconds: int | None = None) -> list[str] | None:
    with suppress(InvalidToken):
        return list(orjson.loads(_cipher(purpose).decrypt(token.encode(), seconds)))
    return None


def _cipher(purpose: str) -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac(__name__, purpose, algorithm="sha256").digest()))
