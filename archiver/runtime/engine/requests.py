"""Between the frontier's entries and Scrapy's requests and responses."""

import base64
from collections.abc import Mapping
from typing import Any

from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response, TextResponse, XmlResponse

from archiver.frontier import keys
from archiver.frontier.entry import PAGE, Entry
from archiver.web.http.credentials import cookie_names
from archiver.web.http.head import Head

HTML_TYPES = ("text/html", "application/xhtml+xml", "")

# Keys of Request.meta
ENTRY = "archiver_entry"
EXCHANGE = "archiver_exchange"
CAPTURE = "archiver_capture"
BODY_NOTES = "archiver_body_notes"
UNCHANGED = "archiver_unchanged"
ROBOTS_FOUND = "archiver_robots"
ASK_AGAIN = "archiver_ask_again"  # the answer is not kept, since another request may get a better one
IS_CONTROL = "archiver_is_control"  # the entry's turn is used to see whether its host has banned us
IS_FORBIDDEN = "archiver_is_forbidden"  # by robots.txt or a login, and the frontier has its entry back
SESSION = "archiver_session"  # of a login, whose secrets the request may hold
JAR = "archiver_jar"  # where the cookies of its response were put
PARENT = "archiver_parent"  # on a spider's own request: the entry of the page that yielded it
IS_START = "archiver_is_start"  # it came from the spider's `start`
OWN = "archiver_own"  # the OwnRequests that built it
FAILURE = "archiver_failure"  # the exception for its errback; it is not sent


class Returned(IgnoreRequest):
    """Ends a request whose entry has gone back to the frontier."""


def build_request(entry: Entry, is_archival: bool) -> Request:
    meta = {ENTRY: entry, "verbatim_url": True}
    if control := entry.pop(keys.CONTROL):
        return Request(control, no_callback, meta={**meta, IS_CONTROL: True})
    is_parsed = is_archival and entry.role == PAGE and not entry.get(keys.RECHECK)
    headers = {"Range": entry.get(keys.RANGE)} if entry.get(keys.RANGE) else None
    if scripted := entry.get(keys.SCRIPTED):
        fields = {name: value.encode("latin-1", "replace") for name, value in scripted["headers"].items()}
        return Request(
            entry.url.partition("#")[0],
            None if is_parsed else no_callback,
            scripted["method"],
            fields | dict(headers or {}),
            base64.b64decode(scripted["body"]),
            meta=meta,
        )
    return Request(entry.url, None if is_parsed else no_callback, headers=headers, meta=meta)


def own_cookies(entry: Entry, configured: Mapping[str, str]) -> set[str]:
    """The names of those that the operator or the spider has given, or has got for a key."""
    given = (configured, entry.get(keys.REQUEST, {}).get("headers", {}))
    names = {name for each in given if "Cookie" in each for name in cookie_names(each["Cookie"])}
    return names.union(entry.get(keys.OWN_COOKIES, ()))


def no_callback(response: Response, **arguments: Any) -> None:
    """For what a spider did not ask for: embeds, sitemaps, robots.txt and redirects."""


def response_class(head: Head) -> type[Response]:
    mime = head.mime
    if mime in HTML_TYPES:
        return HtmlResponse
    if mime.endswith("xml"):
        return XmlResponse
    return TextResponse if mime.startswith("text/") or mime.endswith(("json", "javascript")) else Response
