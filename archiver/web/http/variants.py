"""One URL may answer a script otherwise than a link. Which capture is the answer to which request?"""

import re
from collections.abc import Mapping

from archiver.web import link as kinds
from archiver.web.http.credentials import WITHHELD
from archiver.web.http.digests import digest_of
from archiver.web.http.head import Head
from archiver.web.rendering import PageRequest
from archiver.web.urls import origin_of

Fields = Mapping[str, str]  # by lower-case name

# What the crawler sends in its own way, or not at all: it archives whole responses.
_BROWSERS = re.compile(
    r"(?:sec|if|proxy|ping)-.*|accept-(?:encoding|language|charset)|user-agent|cookie|referer|range|host|te|dnt"
    r"|connection|content-length|transfer-encoding|upgrade.*|cache-control|pragma|priority|purpose|expect"
    r"|last-event-id|service-worker|x-(?:http-)?method.*"  # which could make it a DELETE
)
_USUAL = ("accept", "origin", "content-type")
_INCIDENTAL = re.compile(r"x-requested-with|.*[cx]srf.*|.*trace.*|baggage|.*request-id")


def sent_fields(request: PageRequest) -> dict[str, str]:
    """Those of a page's header fields that go to the server."""
    fields = {name.lower(): value for name, value in request.headers.items()}
    accept = fields.get("accept", "*/*")
    if request.kind != kinds.RESOURCE or accept == "*/*" or accept.startswith("image/avif"):
        fields.pop("accept", None)  # the browser's own
    return {name: value for name, value in fields.items() if not _BROWSERS.fullmatch(name)}


def is_special(fields: Fields) -> bool:
    return any(name not in ("origin", "content-type") for name in fields)


def variant_id(url: str, fields: Fields, head: Head) -> str:
    """An identity for the same URL with these fields. Other values than these often differ on every visit."""
    varied = _varied(fields, head)
    parts = (f"{name}:{fields[name] if name in varied else ''}\n".encode() for name in sorted(fields))
    return f"{url}#GET-{digest_of(parts).removeprefix('sha1:')}"


def is_same(fields: Fields, stored: Fields, head: Head) -> bool:
    """Whether the request that got `head` was made like this one."""
    named = (name for name in head.get_list("vary") if name.startswith(("x-", "hx-")))
    if any((name in fields) != (name in stored) for name in (*fields, *named)):
        return False
    return all(stored[name] in (fields[name], WITHHELD) for name in _varied(fields, head))


def will_do(url: str, fields: Fields, stored: Fields, head: Head) -> bool:
    """Whether the answer to a request that was made otherwise is most likely the same."""
    origin, accept = fields.get("origin"), fields.get("accept", "")
    if origin and origin != origin_of(url) and head.get("access-control-allow-origin") not in ("*", origin):
        return False
    varied = [name for name in head.get_list("vary") if name != "origin" and not _BROWSERS.fullmatch(name)]
    if not is_special(fields):
        return not any(name in stored for name in varied if name != "accept")
    if not all(name in _USUAL or _INCIDENTAL.fullmatch(name) for name in fields):
        return False
    is_wanted = "json" in head.mime if "json" in accept else "html" not in head.mime
    return head.status in (404, 410) or (head.status < 300 and is_wanted and fields.keys().isdisjoint(varied))


def _varied(fields: Fields, head: Head) -> set[str]:
    names = ("accept", "origin", *head.get_list("vary"))
    return {name for name in names if name in fields}
