"""Speaks to a forward proxy, and tells its own answers from those of the sites."""

import asyncio
import math
import os
import re
import socket
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import TypeVar

from archiver.errors import RecoverableError
from archiver.fetch.connection import Connection
from archiver.fetch.errors import FetchError, describe
from archiver.fetch.proxies import Proxy
from archiver.fetch.request import Origin, Request
from archiver.fetch.tls import NO_HANDSHAKE_LIMIT, Tls
from archiver.web.http.framing import BadResponse, HeadParser
from archiver.web.http.head import Head

P = TypeVar("P", bound=asyncio.Protocol)

LOGIN_REFUSED = (407, 401)  # tinyproxy answers 401 to a wrong password
GATEWAY_ERRORS = (502, 503, 504)


class ProxyDialer:
    """Each `limit` is in seconds, and may be infinite."""

    def __init__(self) -> None:
        self._tls = Tls()

    async def connect(self, proxy: Proxy, origin: Origin, limit: float) -> Connection:
        """For https, a tunnel to the site. For http, a connection that takes `addressed_to` requests."""
        if not origin.secure:
            return (await _reach(proxy, partial(Connection, f"the proxy {proxy}"), limit))[1]
        try:
            return await self._tls.connect(origin, partial(_handshake, proxy, origin, limit))
        except OSError as error:
            where = f"{origin.host} on port {origin.port} through the proxy {proxy}"
            raise FetchError("connect", f"Could not connect to {where}: {_describe(error)}.") from None

    async def explain(self, proxy: Proxy, origin: Origin, head: Head, limit: float) -> FetchError:
        """For an answer that `is_proxys_own`."""
        if head.status in LOGIN_REFUSED:
            # A site could send that too, and stop the crawl. Only the proxy answers a CONNECT.
            async with _tunnel(proxy, origin._replace(port=443), limit) as (transport, _):
                transport.abort()
        return _refusal(proxy, origin, head)


def addressed_to(proxy: Proxy, request: Request) -> bytes:
    """An http request as the proxy needs it: with the whole URL, and the login."""
    line, host, rest = request.data.split(b"\r\n", 2)
    absolute = line.replace(b" ", b" http://" + host.removeprefix(b"Host: "), 1)
    return b"%s\r\n%s\r\n%s%s" % (absolute, host, proxy.authorization, rest)


def is_proxys_own(head: Head) -> bool:
    """Whether the answer to an http request was made by the proxy, and not relayed."""
    if head.status < 400:
        return False
    is_signed = (
        "x-squid-error" in head.fields
        or head.get("server").lower().startswith("tinyproxy")
        or re.search(r";\s*error=", head.get("proxy-status")) is not None  # RFC 9209
    )
    is_relayed = "via" in head.fields or "retry-after" in head.fields
    return is_signed or head.status == 407 or (head.status in GATEWAY_ERRORS and not is_relayed)


class _Connect(asyncio.Protocol):
    """Reads the answer to a CONNECT. It is None if the proxy hangs up, or does not speak HTTP."""

    def __init__(self) -> None:
        self.answer: asyncio.Future[Head | None] = asyncio.get_running_loop().create_future()
        self._parser = HeadParser()

    def data_received(self, data: bytes) -> None:
        try:
            if not self.answer.done() and (head := self._parser.feed(data)):
                self.answer.set_result(head if head.version else None)
        except BadResponse:
            self.answer.set_result(None)

    def connection_lost(self, exc: Exception | None) -> None:
        if not self.answer.done():
            self.answer.set_result(None)


async def _handshake(
    proxy: Proxy, origin: Origin, limit: float, context: ssl.SSLContext
) -> tuple[asyncio.BaseTransport, Connection]:
    async with _tunnel(proxy, origin, limit) as (tunnel, head):
        if not 200 <= head.status < 300:
            raise _refusal(proxy, origin, head)
        connection = Connection(origin.host)
        connection.connection_made(tunnel)  # the server may hang up before `start_tls` has returned
        transport = await asyncio.get_running_loop().start_tls(
            tunnel, connection, context, server_hostname=origin.host, ssl_handshake_timeout=NO_HANDSHAKE_LIMIT
        )
        if transport is None:
            raise ConnectionResetError
        connection.connection_made(transport)
        return transport, connection


@asynccontextmanager
async def _tunnel(
    proxy: Proxy, origin: Origin, limit: float
) -> AsyncIterator[tuple[asyncio.Transport, Head]]:
    """Sends a CONNECT. The limit holds for the `with` block too, and an error there closes the connection."""
    transport, protocol = await _reach(proxy, _Connect, limit)
    target = f"{f'[{origin.host}]' if ':' in origin.host else origin.host}:{origin.port}".encode()
    try:
        async with _within(limit):
            if not transport.is_closing():
                transport.write(
                    b"CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n" % (target, target, proxy.authorization)
                )
            if (head := await protocol.answer) is None:
                raise FetchError(
                    "proxy", f"The proxy {proxy} gave no HTTP answer when asked for {origin.host}."
                )
            if head.status in LOGIN_REFUSED:
                raise _login_refused(proxy, head)
            yield transport, head
    except BaseException as error:
        transport.abort()
        if isinstance(error, TimeoutError):
            message = f"The proxy {proxy} did not get through to {origin.host} within {limit:.3g} s."
            raise FetchError("proxy", message) from None
        raise


async def _reach(proxy: Proxy, protocol: Callable[[], P], limit: float) -> tuple[asyncio.Transport, P]:
    """The operator chose the proxy, so the address guard is not asked."""
    context = _verifying(os.environ.get("SSL_CERT_FILE") or None) if proxy.scheme == "https" else None
    try:
        async with _within(limit):
            return await asyncio.get_running_loop().create_connection(
                protocol, proxy.host, proxy.port, ssl=context
            )
    except OSError as error:
        message = f"Could not connect to the proxy {proxy} ({proxy.source}): {_describe(error)}."
        raise FetchError("proxy", message, local=True) from None


def _within(limit: float) -> asyncio.Timeout:
    return asyncio.timeout(limit if limit < math.inf else None)


@cache
def _verifying(authorities: str | None) -> ssl.SSLContext:
    """This machine's authorities, since a proxy's is often the organisation's own."""
    return ssl.create_default_context(cafile=authorities)


def _describe(error: OSError) -> str:
    if isinstance(error, socket.gaierror):
        return "its name could not be looked up"
    return "no answer in time" if isinstance(error, TimeoutError) else describe(error)


def _refusal(proxy: Proxy, origin: Origin, head: Head) -> FetchError:
    code = re.match(r"ERR_[A-Z_]{1,40}", head.get("x-squid-error"))
    detail = f" ({code[0]})" if code else ""
    return FetchError(
        "proxy", f"The proxy {proxy} answered {head.status}{detail} when asked for {origin.host}."
    )


def _login_refused(proxy: Proxy, head: Head) -> RecoverableError:
    offered = [value.partition(" ")[0].lower() for value in head.fields.get("proxy-authenticate", ())]
    if offered and "basic" not in " ".join(head.fields["proxy-authenticate"]).lower():
        fault = f"asks for a login by {offered[0][:20]}, and only Basic is supported. Name another proxy"
    elif proxy.login:
        fault = "refuses the name or password. Correct them"
    else:
        fault = "asks for a password. Write http://NAME:PASSWORD@HOST:PORT"
    return RecoverableError(f"the proxy {proxy} {fault} in {proxy.source}, and the crawl can be continued")
