"""Requests and responses, from and to the form that the DevTools protocol gives them."""

import re
from base64 import b64decode, b64encode

from archiver.browser.protocol import Json
from archiver.web.link import FRAME, IMAGE, MEDIA, RESOURCE, SCRIPT, STYLESHEET
from archiver.web.rendering import NAVIGATION, PageRequest, PageResponse
from archiver.web.urls import normalize

FROM_SCRIPT = ("XHR", "Fetch")

_KINDS = {
    "Document": FRAME,
    "Image": IMAGE,
    "Media": MEDIA,
    "Script": SCRIPT,
    "Stylesheet": STYLESHEET,
    "TextTrack": MEDIA,
}
_REPORTS = ("Ping", "CSPViolationReport")
# The archive wants the whole resource, and client hints would name another agent than the crawler.
_NOT_SENT = re.compile("range|if-(range|none-match|modified-since)|sec-ch-.*", re.IGNORECASE)
_NOT_GIVEN = frozenset({"content-encoding", "content-length", "transfer-encoding", "alt-svc"})
_FIELD_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")


def request_of(paused: Json, main_frame: str) -> PageRequest | None:
    """None for what no page may send: whatever is meant to change something on a server, or to report."""
    sent, resource = paused["request"], paused["resourceType"]
    url, method, parts = normalize(sent["url"]), sent["method"], sent.get("postDataEntries", [])
    if method == "OPTIONS":
        is_allowed = header(sent, "access-control-request-method") in ("GET", "HEAD", "POST")
    elif method == "POST":
        is_whole = all("bytes" in part for part in parts) and bool(parts) >= sent.get("hasPostData", False)
        is_allowed = resource in FROM_SCRIPT and is_whole
    else:
        is_allowed = method in ("GET", "HEAD")
    if not url or not is_allowed or resource in _REPORTS:
        return None
    is_page = resource == "Document" and paused.get("frameId") == main_frame
    return PageRequest(
        url,
        NAVIGATION if is_page else _KINDS.get(resource, RESOURCE),
        method,
        {name: value for name, value in sent["headers"].items() if not _NOT_SENT.fullmatch(name)},
        b"".join(b64decode(part.get("bytes", "")) for part in parts),
    )


def header(sent: Json, name: str) -> str:
    return next((value for key, value in sent["headers"].items() if key.lower() == name), "")


def fulfilment(response: PageResponse, part: str) -> Json:
    """The parameters of Fetch.fulfillRequest, for the range of bytes in `part` or else for all."""
    status, body = response.status, response.body
    fields = [
        (name, re.sub(r"[\0\r\n]", " ", value))
        for name, value in response.headers
        if name.lower() not in _NOT_GIVEN and _FIELD_NAME.fullmatch(name)
    ]
    if status == 200 and (span := _RANGE.fullmatch(part)) and any(span.groups()):
        size = len(body)
        first = int(span[1]) if span[1] else max(0, size - int(span[2]))
        body = body[first : int(span[2]) + 1 if span[1] and span[2] else size]
        status, given = (206, f"{first}-{first + len(body) - 1}") if body else (416, "*")
        fields.append(("Content-Range", f"bytes {given}/{size}"))
    fields.append(("Content-Length", str(len(body))))
    return {
        "responseCode": status,
        "responsePhrase": "OK" if status == 200 else "Status",  # Chromium refuses a rare code without one
        "binaryResponseHeaders": b64encode(b"\0".join(map(_field, fields))).decode(),
        "body": b64encode(body).decode(),
    }


def _field(field: tuple[str, str]) -> bytes:
    """As it was on the wire, which was read as Latin-1."""
    return ": ".join(field).encode("latin-1", "replace")
