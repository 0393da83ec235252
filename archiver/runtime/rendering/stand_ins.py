"""A request with a random part differs in each round, so its like from an earlier round answers for it."""

import base64
import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import parse_qsl

from archiver.web.rendering import PageRequest, PageResponse

MAX_KEPT = 200
MAX_BODY = 8_000

_TOKEN = re.compile(r"[A-Za-z0-9.-]{4,}")
_PATH_TOKEN = re.compile(r"[A-Za-z0-9-]{10,}")
_CALLBACK = re.compile(r"[\w$.]{8,}")


class StandIns:
    def __init__(self, stored: Sequence[Sequence[Any]]) -> None:
        self.stored = list(stored)  # what the render has had fetched: URL, method and body
        self._free: dict[str, list[tuple[str, str, bytes]]] = {}
        for url, method, text in stored:
            body = base64.b64decode(text)
            self._free.setdefault(_shape(url, method, body), []).append((url, method, body))
        self._asked: set[tuple[str, str, bytes]] = set()
        self._used: dict[tuple[str, str, bytes], PageRequest] = {}
        self._for: dict[tuple[str, str, bytes], PageRequest] = {}

    def see(self, request: PageRequest) -> None:
        self._asked.add(_key(request))

    def add(self, request: PageRequest) -> None:
        """It is being fetched."""
        url, method, body = _key(request)
        is_fixed = _shape(url, method, body) == f"{method} {url} {body.decode('latin-1')}"
        if not is_fixed and len(self.stored) < MAX_KEPT and len(body) <= MAX_BODY:
            stored = [url, method, base64.b64encode(body).decode()]
            self.stored += [stored] * (stored not in self.stored)

    def find(self, request: PageRequest) -> PageRequest | None:
        if not self._free or len(request.body) > MAX_BODY:
            return None
        if known := self._for.get(_key(request)):
            return known
        likes = self._free.get(_shape(*_key(request)), [])
        if _key(request) in likes:
            return None
        for like in likes:
            if like not in self._asked and like not in self._used:
                self._used[like] = request
                self._for[_key(request)] = stand_in = request._replace(url=like[0], body=like[2])
                return stand_in
        return None

    def correct(self) -> bool:
        """True if a stand-in was asked for too. Then it is not random, and the next round fetches both."""
        mistaken = [request for like, request in self._used.items() if like in self._asked]
        for request in mistaken:
            self.add(request)
        return bool(mistaken)


def adapted(response: PageResponse, stand_in: PageRequest, request: PageRequest) -> PageResponse:
    """JSONP calls the function that its URL names."""
    old, new = (parse_qsl(each.url.partition("?")[2]) for each in (stand_in, request))
    for (_, was), (_, name) in zip(old, new, strict=False):
        if was != name and _CALLBACK.fullmatch(was) and f"{was}(".encode() in response.body[:300]:
            start = response.body[:300].replace(was.encode(), name.encode())
            return response._replace(body=start + response.body[300:])
    return response


def _key(request: PageRequest) -> tuple[str, str, bytes]:
    return request.url, request.method, request.body


def _shape(url: str, method: str, body: bytes) -> str:
    path, mark, query = url.partition("?")
    root = path.index("/", 8)
    rest = _TOKEN.sub(_masked, f"{mark}{query} {body.decode('latin-1')}")
    return f"{method} {path[:root]}{_PATH_TOKEN.sub(_masked, path[root:])}{rest}"


def _masked(token: re.Match[str]) -> str:
    return "*" if any(map(str.isdigit, token[0])) else token[0]
