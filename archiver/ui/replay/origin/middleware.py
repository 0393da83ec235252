"""Keeps the two origins apart, before anything else looks at a request."""

from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone, translation

from archiver.ui.base.models import Installation
from archiver.ui.replay.origin import routes

Handler = Callable[[HttpRequest], HttpResponseBase]

# An archived page may do anything but reach another origin.
POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; form-action 'self'"
HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",  # or any site could try what the visitor may see
    "Referrer-Policy": "same-origin",
    "X-DNS-Prefetch-Control": "off",
    "X-Robots-Tag": "noindex",
}


def replay_origin(app: Handler) -> Handler:
    def answer(request: HttpRequest) -> HttpResponseBase:
        if not _is_for_replay(request):
            response = app(request)
            if (policy := response.get("Content-Security-Policy")) and settings.REPLAY_ORIGIN:
                response["Content-Security-Policy"] = f"{policy}; frame-src 'self' {settings.REPLAY_ORIGIN}"
            return response
        with (
            translation.override(translation.get_language_from_request(request)),
            timezone.override(Installation.get().time_zone),  # an embargo ends at local midnight
        ):
            response = routes.answer(request)
        framed = f"{POLICY}; frame-ancestors 'self' {settings.ORIGIN}"
        for name, value in (HEADERS | {"Content-Security-Policy": framed}).items():
            response[name] = value
        if isinstance(response, HttpResponse):
            response["Content-Length"] = len(response.content)  # or the connection would be closed
        return response

    return answer


def _is_for_replay(request: HttpRequest) -> bool:
    name = urlsplit(settings.REPLAY_ORIGIN).hostname
    return bool(name) and request.headers.get("Host", "").lower().rsplit(":", 1)[0] == name
