"""The addresses of the replay origin. Those of captures are a Wayback's: /SOURCE/TIME/URL."""

import re
from pathlib import Path
from typing import cast
from urllib.parse import quote, urlencode

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.template.loader import render_to_string
from django.urls import reverse

from archiver.curation.replay.server import SERVICE_WORKER
from archiver.errors import ArchiverError
from archiver.ui.accounts.roles import Request
from archiver.ui.replay.origin import credentials, pages
from archiver.ui.replay.origin.player import ROUTE, player
from archiver.ui.replay.origin.proxy import forward
from archiver.ui.replay.source import Source

WAIT_SECONDS = 2
RESTART_SECONDS = 10  # a page that is open cannot be told to wait
WORKER = "/static/sw.js"
_SCRIPTS = Path(__file__).parent
_AS_SENT = bytes(range(0x21, 0x7F))
_CDX_OPTIONS = ("url", "matchType", "from", "to", "closest", "sort", "limit", "filter", "output", "fl")
_ADDRESS = re.compile(
    r"/(?P<source>[ch][0-9]+)/(?:(?P<cdx>cdx(?:\?.*)?)|(?:timemap/(?P<timemap>link|json|cdxj)/"
    r"|(?P<time>[0-9]*)(?:(?P<calendar>\*)|(?P<mode>[a-z]{2,4}_))?/)?(?P<url>.+))"
)


def answer(request: HttpRequest) -> HttpResponseBase:
    if "Service-Worker" in request.headers and request.path != WORKER:
        return pages.missing()  # an archived script must not become one
    if request.path == "/_/enter":
        return credentials.enter(request) or pages.logged_out()
    if request.path == WORKER:
        return _script((_SCRIPTS / "worker.js").read_text() + SERVICE_WORKER, {"Service-Worker-Allowed": "/"})
    if request.path == "/_/frame.js":
        return _script((_SCRIPTS / "frame.js").read_text())
    if request.path == "/static/_/pywb/wabacSW.js":
        pywb = player.ready(WAIT_SECONDS)
        return forward(request, pywb.port, request.path) if pywb else pages.failed("")
    address = _ADDRESS.fullmatch(quote(request.META["REQUEST_URI"], safe=_AS_SENT, encoding="latin-1"))
    if not (address or request.path.startswith("/_/") or "Referer" in request.headers):
        return HttpResponseRedirect(f"{settings.ORIGIN}/")  # someone has typed the wrong one of the two names
    if address and (page := _page_in_app(request, address)):
        return HttpResponseRedirect(page)
    if not credentials.identify(request):
        return pages.logged_out()
    if request.path == "/_/file" and _ADDRESS.fullmatch(request.GET.get("address", "")):
        return pages.file(request.GET["address"])
    return _for_visitor(cast(Request, request), address)


def _for_visitor(request: Request, address: re.Match[str] | None) -> HttpResponseBase:
    if not address and request.path != "/_/frame":
        return pages.missing()
    try:
        source = Source.open(request, address["source"] if address else request.GET.get("source", ""))
    except (Http404, ArchiverError):
        return pages.missing()
    if not (pywb := player.ready(RESTART_SECONDS if address else WAIT_SECONDS)):
        if player.failure or address:
            return pages.failed(player.failure if request.user.is_curator else "")
        return pages.starting()
    if not address:
        wanted = {
            "source": source.name,
            "time": request.GET.get("time", ""),
            "url": request.GET.get("url", ""),
        }
        return HttpResponse(render_to_string("replay/frame.html", wanted | {"app": settings.ORIGIN}))
    response = forward(request, pywb.port, f"/{ROUTE}/{_for_pywb(request, address)}", source)
    if _is_window(request) and response.streaming:
        response["Content-Disposition"] = "attachment"  # outside the app's frame nothing would hold it
    return response


def _for_pywb(request: HttpRequest, address: re.Match[str]) -> str:
    """A timemap is asked as a CDX query, since only that and a capture carry the ticket."""
    if address["cdx"]:
        query = [(name, value) for name in _CDX_OPTIONS for value in request.GET.getlist(name)]
        return f"cdx?{urlencode(query)}"
    if address["timemap"]:
        memento = f"{settings.REPLAY_ORIGIN}/{address['source']}/{{timestamp}}/{{url}}"
        return "cdx?" + urlencode(
            {"url": address["url"], "output": address["timemap"], "memento_format": memento}
        )
    # The payload as it was archived, for the service worker to rewrite. Its redirects stay in the archive.
    return f"{address['time'] or ''}ir_/{address['url']}"


def _page_in_app(request: HttpRequest, address: re.Match[str]) -> str | None:
    """For a calendar, and for a page that is opened by itself."""
    mode = address["mode"]
    if address["cdx"] or address["timemap"] or mode in ("id_", "ir_") or (mode and not _is_window(request)):
        return None
    kind, number = address["source"][0], address["source"][1:]
    query = {
        "harvest" if kind == "h" else "collection": number,
        "time": address["time"] or "",
        "url": address["url"],
    }
    page = reverse("replay:versions" if address["calendar"] else "replay:view")
    return f"{settings.ORIGIN}{page}?{urlencode(query)}"


def _is_window(request: HttpRequest) -> bool:
    return request.headers.get("Sec-Fetch-Dest") == "document"


def _script(text: str, headers: dict[str, str] | None = None) -> HttpResponse:
    return HttpResponse(text, content_type="text/javascript; charset=utf-8", headers=headers)
