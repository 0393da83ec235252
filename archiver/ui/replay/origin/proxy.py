"""Passes one request to pywb, and its answer back without what would give an archived page power."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPResponse
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse

from archiver.curation.replay.endpoint import HOST, TICKET_HEADER
from archiver.ui.replay.origin import pages
from archiver.ui.replay.origin.player import ROUTE, player
from archiver.ui.replay.source import Source

ANSWER_SECONDS = 60
_SENT = ("Content-Type", "Range")
# Not cookies, policies, reports, refreshes or orders to a proxy. Scripts read paging from the rest.
_RETURNED = re.compile(
    r"content-(type|length|range|encoding|language|location|disposition)|accept-ranges|location|link"
    r"|memento-datetime|x-(?!accel-|sendfile|lighttpd-|frame-|dns-|redirect-|orig-|proxy-).*"
)


def forward(request: HttpRequest, port: int, path: str, source: Source | None = None) -> HttpResponseBase:
    """Without a source, pywb has only its own files to give."""
    origin = urlsplit(settings.REPLAY_ORIGIN)
    headers = {name: request.headers[name] for name in _SENT if name in request.headers}
    headers |= {"Host": origin.netloc, "X-Forwarded-Proto": origin.scheme}
    with ExitStack() as stack:
        if source:
            headers[TICKET_HEADER] = stack.enter_context(player.ticket_for(source.captures))
        connection = stack.enter_context(closing(HTTPConnection(HOST, port, timeout=ANSWER_SECONDS)))
        try:
            connection.request(request.method or "GET", path, request.body or None, headers)
            answer = connection.getresponse()
        except (OSError, HTTPException):
            return pages.failed("")
        is_own_error = answer.status >= 400 and not answer.getheader("memento-datetime")
        if is_own_error or not 200 <= answer.status < 600:
            return pages.missing()
        response = StreamingHttpResponse(_Body(answer, stack.pop_all()), status=answer.status)
    del response["Content-Type"]
    for name, value in answer.headers.items():
        if _RETURNED.fullmatch(name.lower()) and value.isprintable():
            response[name] = value.replace(f"/{ROUTE}/", f"/{source.name}/") if source else value
    if not response.get("Location", "/_").startswith((f"{settings.REPLAY_ORIGIN}/", "/c", "/h")):
        del response["Location"]
    if request.headers.get("Sec-Fetch-Mode") == "navigate":
        del response["Link"]  # the browser would connect to what it names
    return response


class _Body:
    """Django closes it, also if it is never read."""

    def __init__(self, answer: HTTPResponse, stack: ExitStack) -> None:
        self._answer, self.close = answer, stack.close

    def __iter__(self) -> Iterator[bytes]:
        return iter(partial(self._answer.read, 1 << 16), b"")
