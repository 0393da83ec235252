"""Hands a page's requests to the replay server, since the browser has no network, and notes how they end."""

import asyncio
import json
import re
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from urllib.parse import unquote, urljoin

from archiver.collection.renderings.records import Asked
from archiver.curation.replay.endpoint import HOST
from archiver.curation.replay.keys import lasting_part
from archiver.curation.replay.server import Pywb
from archiver.web.rendering import NAVIGATION, PageRequest, PageResponse
from archiver.web.urls.surt import surt

START_SECONDS = 60
ANSWER_SECONDS = 60

# Starts pywb's service worker as pywb's own frame does, and then makes way for the page, which so has the
# whole window, as in the harvest. Until then it keeps the browser from taking it to be done.
_START = """<!doctype html><body><script src="/static/loadWabac.js"></script><script>
fetch("/starting");
setInterval(() => document.body.append(document.createElement("i")), 10);
const replay = new WabacReplay(%s, "", "", "/static", %s, "", []);
replay.load_url = () => location.reload();
replay.init();
</script>"""
# Goes before the service worker, which itself turns away what was not rewritten to an address in the replay.
_REPORT_ESCAPES = """{
const report = self.fetch.bind(self);
self.addEventListener("fetch", (event) => {
  const {url} = event.request, respond = event.respondWith.bind(event);
  if (url.startsWith(%s) || url == origin + "/favicon.ico") return;
  event.respondWith = (answer) => respond(Promise.resolve(answer).then(async (response) => {
    if (response.status >= 400) await report("/escaped?" + encodeURIComponent(url));
    return response;
  }));
});
}"""
_ORIGINAL = re.compile(r'<([^>]*)>; rel="original"')


class Relay:
    """For one visit to one page."""

    def __init__(self, page: str, pywb: Pywb, most_bytes: int) -> None:
        self.has_started = asyncio.Event()  # the service worker has asked for the page
        self.asked: set[str] = set()  # the requests, as `Asked` names them
        self.unserved: dict[str, str] = {}  # from such a name to its URL
        self.escaped: set[str] = set()  # the URLs that were not asked of the replay
        self._page = page
        self._pywb, self._most_bytes, self._origin = pywb, most_bytes, f"http://{HOST}:{pywb.port}"
        self._archived = re.compile(re.escape(pywb.address) + r"\d*[a-z]{2}_/(https?://.*)")

    async def answer(self, request: PageRequest) -> PageResponse | None:
        if not request.url.startswith(self._origin + "/"):
            self.escaped.add(request.url)
            return None
        if request.kind == NAVIGATION:  # later ones go to the service worker
            page = _START % (json.dumps(self._pywb.address), json.dumps(self._pywb.name))
            return PageResponse(200, [("Content-Type", "text/html")], page.encode())
        path, _, query = request.url.removeprefix(self._origin).partition("?")
        if path == "/escaped":
            self.escaped.add(urljoin(self._page, unquote(query).removeprefix(self._origin)))
            return PageResponse(204, [], b"")
        if path == "/starting":
            with suppress(TimeoutError):
                await asyncio.wait_for(self.has_started.wait(), START_SECONDS)
            return None
        response = await asyncio.to_thread(self._fetch, request)
        if response and path == "/static/sw.js":
            return response._replace(
                body=(_REPORT_ESCAPES % json.dumps(self._pywb.address)).encode() + response.body
            )
        if archived := self._archived.fullmatch(request.url):
            self._note(request._replace(url=archived[1]), response)
            self.has_started.set()
        return response

    def _note(self, request: PageRequest, response: PageResponse | None) -> None:
        self.asked.add(name := Asked.of(request, None).url)
        if not response or response.status >= 400 or _is_of_another(request, response):
            self.unserved[name] = request.url

    def _fetch(self, request: PageRequest) -> PageResponse | None:
        target = request.url.removeprefix(self._origin)
        with (
            suppress(OSError, HTTPException, ValueError),
            closing(HTTPConnection(HOST, self._pywb.port, timeout=ANSWER_SECONDS)) as connection,
        ):
            connection.request(request.method, target, request.body or None, dict(request.headers))
            response = connection.getresponse()
            return PageResponse(response.status, response.getheaders(), response.read(self._most_bytes + 1))
        return None


def _is_of_another(request: PageRequest, response: PageResponse) -> bool:
    """For a file that it lacks, pywb may give one with another query."""
    links = ", ".join(value for name, value in response.headers if name.lower() == "link")
    if request.method != "GET" or not (original := _ORIGINAL.search(links)):
        return False
    return lasting_part(surt(original[1])) != lasting_part(surt(request.url))
