"""The DevTools protocol: JSON messages that each end in a zero byte."""

import asyncio
import itertools
import json
from collections.abc import Callable
from typing import Any, cast

import orjson

from archiver.errors import ArchiverError

MAX_MESSAGE_BYTES = 64 * 1024 * 1024

Json = dict[str, Any]
Listener = Callable[[str, Json, str], None]  # an event's name, its parameters and its session


class BrowserError(ArchiverError):
    """Chromium cannot be started."""


class BrowserLostError(BrowserError):
    """Chromium ended during a render. Another try starts it again."""


class Connection(asyncio.Protocol):
    """A command that fails gives an empty result, since any frame or request may be gone at any moment."""

    def __init__(self) -> None:
        self.listener: Listener | None = None
        self.lost = asyncio.Event()
        self._numbers = itertools.count(1)
        self._waiting: dict[int, tuple[str, asyncio.Future[Json]]] = {}
        self._buffer = bytearray()
        self._transport: asyncio.Transport | None = None

    def send(self, method: str, session: str = "", /, **parameters: object) -> int:
        number = next(self._numbers)
        message = {"id": number, "method": method, "params": parameters}
        if self._transport and not self._transport.is_closing():
            self._transport.write(
                orjson.dumps(message | {"sessionId": session} if session else message) + b"\0"
            )
        return number

    async def call(self, method: str, session: str = "", /, **parameters: object) -> Json:
        if self.lost.is_set():
            raise BrowserLostError("Chromium ended unexpectedly")
        number, result = self.send(method, session, **parameters), asyncio.Future[Json]()
        self._waiting[number] = session, result
        try:
            return await result
        finally:
            del self._waiting[number]

    def close(self) -> None:
        if self._transport:
            self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self.lost.set()
        for _, result in self._waiting.values():
            if not result.done():
                result.set_exception(BrowserLostError("Chromium ended unexpectedly"))

    def data_received(self, data: bytes) -> None:
        *ends, rest = data.split(b"\0")
        for end in ends:
            message, self._buffer = self._buffer + end, bytearray()
            if len(message) <= MAX_MESSAGE_BYTES:
                self._dispatch(_parse(message))
        if len(self._buffer) <= MAX_MESSAGE_BYTES:
            self._buffer += rest

    def _dispatch(self, message: Json) -> None:
        if "id" in message:
            _, result = self._waiting.get(message["id"], ("", None))
            if result and not result.done():
                result.set_result(message.get("result", {}))
            return
        method, parameters = message["method"], message.get("params", {})
        if method == "Target.detachedFromTarget":  # it will not answer any more
            for session, result in self._waiting.values():
                if session == parameters["sessionId"] and not result.done():
                    result.set_result({})
        if self.listener:
            self.listener(method, parameters, message.get("sessionId", ""))


def _parse(message: bytearray) -> Json:
    try:
        return cast(Json, orjson.loads(message))
    except orjson.JSONDecodeError:  # a script's string may hold half a surrogate pair
        text = json.dumps(json.loads(message.decode(errors="replace")), ensure_ascii=False)
        return cast(Json, json.loads(text.encode(errors="replace")))
