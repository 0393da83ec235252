"""Captures that lie on another machine's disk: their host's worker sends them through the store."""

import asyncio
import base64
from collections.abc import Callable
from typing import Any

from archiver.frontier.entry import Entry
from archiver.frontier.messages import Message, Relay
from archiver.frontier.renders import queue_of
from archiver.runtime.rendering.captures import Captures, Found
from archiver.web.http.variants import sent_fields
from archiver.web.rendering import PageRequest, PageResponse
from archiver.web.urls import host_of

KEPT_BYTES = 64 << 20  # of answers, since a site's pages mostly load the same files
_OVERHEAD = 2_000


class Relays:
    def __init__(self, captures: Captures, send: Callable[[Message], None]) -> None:
        self._captures, self._send = captures, send
        self._kept: dict[str, Found] = {}
        self._size = 0
        self._asked: dict[str, set[asyncio.Future[Found]]] = {}

    def kept(self, request: PageRequest, identity: str) -> Found | None:
        key = _key(request, identity)
        if found := self._kept.pop(key, None):
            self._kept[key] = found
        return found

    async def find(self, request: PageRequest, identity: str, page: Entry, page_time: float) -> Found:
        key, future = _key(request, identity), asyncio.get_running_loop().create_future()
        sent = (*request._replace(headers=sent_fields(request))[:4], _text(request.body))
        content = {"key": key, "request": sent, "page": page.encode(), "time": page_time}
        self._send(Relay(host_of(request.url), content))
        (waiting := self._asked.setdefault(key, set())).add(future)
        try:
            found: Found = await future
            return found
        finally:
            waiting.discard(future)
            if not waiting:
                del self._asked[key]

    async def receive(self, content: dict[str, Any]) -> None:
        if "request" in content:
            await self._reply(content)
            return
        found, key = Found(*content["found"]), content["key"]
        if found.response:
            status, headers, body = content["found"][2]
            response = PageResponse(
                status, [(name, value) for name, value in headers], base64.b64decode(body)
            )
            found = found._replace(response=response)
        if found.fits and key not in self._kept:
            self._kept[key] = found
            self._size += _size(found)
            while self._size > KEPT_BYTES:
                self._size -= _size(self._kept.pop(next(iter(self._kept))))
        for future in self._asked.get(key, ()):
            if not future.done():
                future.set_result(found)

    async def _reply(self, content: dict[str, Any]) -> None:
        url, kind, method, headers, body = content["request"]
        request, page = (
            PageRequest(url, kind, method, headers, base64.b64decode(body)),
            Entry.decode(content["page"]),
        )
        found = await self._captures.find(request, page, content["time"])
        response = found.response and (*found.response[:2], _text(found.response.body))
        reply = {"key": content["key"], "found": (*found[:2], response, *found[3:])}
        self._send(Relay(queue_of(page.host), reply))


def _key(request: PageRequest, identity: str) -> str:
    return f"{identity} {sorted(sent_fields(request).items())}"


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _size(found: Found) -> int:
    return _OVERHEAD + (len(found.response.body) if found.response else 0)
