"""An HTTP/1.1 client that keeps the bytes of the wire. It follows no redirect and decodes nothing."""

import asyncio
import math
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from archiver.fetch.connection import Connection
from archiver.fetch.dialer import Dialer
from archiver.fetch.dns import Resolver
from archiver.fetch.errors import FetchError
from archiver.fetch.pool import Pool
from archiver.fetch.proxies import Proxy
from archiver.fetch.proxy_dialer import ProxyDialer, addressed_to, is_proxys_own
from archiver.fetch.recording import Recording, Wanted
from archiver.fetch.request import Origin, Request, build_request
from archiver.web.http.exchange import Exchange
from archiver.web.http.ranges import PARTIAL, is_partial

SECRETS_NOT_SENT = "secrets-not-sent"
NOT_FROM_CACHE = ("Cache-Control", "no-cache")
MAX_IDLE = 1_500  # more hosts than one process gets to within a default pause; with TLS, 150 KB each


class FetchLimits(NamedTuple):
    """Bytes and seconds; 0 is no limit."""

    max_size: int = 0  # of the body as sent
    total_time: float = 0  # for the whole fetch, connecting included
    idle_time: float = 0  # without a byte from the server
    connect_time: float = 0  # for all addresses together, with the TLS handshake


class Client:
    def __init__(self, resolver: Resolver, spool_dir: Path, max_idle_connections: int = MAX_IDLE) -> None:
        spool_dir.mkdir(parents=True, exist_ok=True)
        self._resolver, self._spool_dir = resolver, spool_dir
        self.is_on_own_network = resolver.is_on_own_network
        self._dialer, self._proxy_dialer = Dialer(), ProxyDialer()
        self._pool = Pool(max_idle_connections)

    async def fetch(
        self,
        url: str,
        addresses: Sequence[str],
        headers: Sequence[tuple[str, str]],
        limits: FetchLimits,
        *,
        method: str = "GET",
        body: bytes = b"",
        wanted: Wanted | None = None,
        public_headers: Sequence[tuple[str, str]] | None = None,
        is_body_secret: bool = False,
    ) -> Exchange:
        """Once a whole head has arrived there is an Exchange, truncated if need be; the caller closes its
        `response`. Before that, a failure raises FetchError. A full disk raises OSError.

        A server whose certificate is not valid gets `public_headers` for `headers`, and no secret body.
        """
        request = build_request(url, method, headers, body)
        loop, origin = asyncio.get_running_loop(), request.origin
        proxy = self._resolver.proxy(origin.host, origin.port, origin.secure)
        relay = None if origin.secure else proxy  # it reads and answers the request, which a tunnel does not
        if relay and not any(name.lower() == "cache-control" for name, _ in headers):
            request = build_request(url, method, [*headers, NOT_FROM_CACHE], body)
        started, clock = time.time(), time.monotonic()
        deadline = loop.time() + (limits.total_time or math.inf)
        key = (origin, *addresses)  # a host that moves is not followed on its old connection
        shown = b"" if is_body_secret else body
        public = request if public_headers is None else build_request(url, method, public_headers, shown)

        # The server may have closed an idle connection, so only a request that can be repeated risks one.
        if method in ("GET", "HEAD") and (idle := self._pool.take(key)):
            sent = public if idle.is_unverified else request
            try:
                recording = await self._record(idle, sent, limits, deadline, wanted, relay)
            except FetchError as error:
                if error.cause != "lost" or error.local:
                    raise
            else:
                if not _is_leftover(recording):
                    self._pool.put(key, idle)
                    return _exchange(sent, idle, recording, started, clock, sent is not request, proxy)
                recording.discard()
                idle.close()

        limit = min(limits.connect_time or math.inf, max(deadline - loop.time(), 0))
        connection = await self._connect(origin, addresses, proxy, limit)
        sent = public if connection.is_unverified else request
        recording = await self._record(connection, sent, limits, deadline, wanted, relay)
        self._pool.put(key, connection)
        return _exchange(sent, connection, recording, started, clock, sent is not request, proxy)

    def close(self) -> None:
        """Close idle connections. Fetches under way finish, and the resolver is its owner's to close."""
        self._pool.close()

    async def _connect(
        self, origin: Origin, addresses: Sequence[str], proxy: Proxy | None, limit: float
    ) -> Connection:
        if proxy:
            await self._resolver.screen_for_proxy(origin.host, addresses)
            return await self._proxy_dialer.connect(proxy, origin, limit)
        addresses, port = await self._resolver.route(origin.host, origin.port, addresses)
        return await self._dialer.connect(origin, addresses, port, limit)

    async def _record(
        self,
        connection: Connection,
        request: Request,
        limits: FetchLimits,
        deadline: float,
        wanted: Wanted | None,
        relay: Proxy | None,
    ) -> Recording:
        recording = Recording(request.method, limits.max_size, wanted, self._spool_dir)
        try:
            data = addressed_to(relay, request) if relay else request.data
            await connection.exchange(data, recording, deadline, limits.idle_time)
            if relay and recording.head and is_proxys_own(recording.head):
                limit = limits.connect_time or math.inf
                raise await self._proxy_dialer.explain(relay, request.origin, recording.head, limit)
            recording.file.seek(0)  # flushes too, so that a full disk shows here
        except BaseException:
            recording.discard()
            connection.close()
            raise
        return recording


def _exchange(
    request: Request,
    connection: Connection,
    recording: Recording,
    started: float,
    clock: float,
    is_public: bool,
    proxy: Proxy | None,
) -> Exchange:
    assert recording.head and recording.body
    unwanted = ["unwanted-type"] if recording.unwanted else []
    partial = [PARTIAL] if is_partial(recording.head) else []
    withheld = [SECRETS_NOT_SENT] if is_public else []
    return Exchange(
        url=request.url,
        address="" if proxy else connection.address,  # only the proxy knows it
        started=started,
        duration=time.monotonic() - clock,
        request=request.data,
        head=recording.head,
        response=recording.file,
        size=recording.size,
        block_digest=recording.block_digest,
        payload_digest=recording.payload_digest,
        truncated=recording.truncated or ("unspecified" if partial else None),
        notes=(*connection.notes, *recording.body.notes, *unwanted, *partial, *withheld),
        has_plain_framing=recording.has_plain_framing(),
    )


def _is_leftover(recording: Recording) -> bool:
    """Whether a reused connection gave the tail of its last response, or the server's notice of closing."""
    head = recording.head
    return head is None or not head.version or head.status == 408
