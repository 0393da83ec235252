"""A rendering as it is stored: its screenshot, its text, and a page info with the page's requests."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self
from uuid import uuid4

from archiver.collection.times import iso_date
from archiver.collection.warc.records import Original, Resource
from archiver.collection.warc.text import one_word
from archiver.collection.warc.urns import PAGE_INFO, TEXT, VIEW
from archiver.web.http.methods import Call, lookup_url
from archiver.web.link import FRAME, IMAGE, MEDIA, SCRIPT, STYLESHEET, Link
from archiver.web.rendering import NAVIGATION, PageRequest, PageResponse, Rendering

_TYPES = {
    NAVIGATION: "document",
    FRAME: "document",
    IMAGE: "image",
    MEDIA: "media",
    SCRIPT: "script",
    STYLESHEET: "stylesheet",
}


class Asked(NamedTuple):
    """One of a page's requests, and how it ended."""

    url: str  # for a POST, as a reader looks it up
    status: int  # 0 without an answer
    mime: str
    type: str

    @classmethod
    def of(cls, request: PageRequest, response: PageResponse | None) -> Self:
        url, kind = request.url, _TYPES.get(request.kind, "other")
        if request.method != "GET":
            call = Call.of(request.method, content_type_in(request.headers.items()), request.body)
            url = lookup_url(url, call.method, call.request_body)
        if not response:
            return cls(url, 0, "", kind)
        return cls(url, response.status, content_type_in(response.headers).partition(";")[0].strip(), kind)


def content_type_in(headers: Iterable[tuple[str, str]]) -> str:
    return next((value for name, value in headers if name.lower() == "content-type"), "")


def resources_of(
    rendering: Rendering,
    asked: Iterable[Asked],
    page_micros: int,
    links: Sequence[Link],
    same: Original | None,
) -> list[Resource]:
    """`same` is an earlier record with this very screenshot."""
    url = one_word(rendering.url)
    info = {
        "pageid": str(uuid4()),
        "url": rendering.url,
        "ts": iso_date(page_micros)[:-4] + "Z",
        "urls": {each.url: {"status": each.status, "mime": each.mime, "type": each.type} for each in asked},
        "title": rendering.title.encode(errors="replace").decode(),
        "failed": rendering.failed,
        "notes": rendering.notes,
    }
    about = {"captured": iso_date(page_micros), "links": json.dumps(links, separators=(",", ":"))}
    view = [Resource(VIEW + url, "image/png", rendering.screenshot, {}, same)] if rendering.screenshot else []
    return [
        *view,
        Resource(TEXT + url, "text/plain; charset=utf-8", rendering.text.encode(errors="replace"), {}),
        Resource(PAGE_INFO + url, "application/json", json.dumps(info).encode(), about),
    ]
