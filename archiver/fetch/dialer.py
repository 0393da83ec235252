"""Opens a connection to whichever of a host's addresses answers first."""

import asyncio
from collections.abc import Sequence
from functools import partial

from archiver.fetch.connection import Connection
from archiver.fetch.errors import NO_NETWORK, OUT_OF_RESOURCES, FetchError, describe
from archiver.fetch.request import Origin
from archiver.fetch.tls import NO_HANDSHAKE_LIMIT, Tls

HEAD_START = 1.0  # seconds that an address has to itself, before the next is tried beside it


class Dialer:
    def __init__(self) -> None:
        self._tls = Tls()

    async def connect(self, origin: Origin, addresses: Sequence[str], port: int, limit: float) -> Connection:
        """`limit` is in seconds for all addresses together, handshakes included, and may be infinite."""
        failures: dict[str, OSError] = {}
        where = f"{origin.host} on port {port}"
        try:
            async with asyncio.timeout(limit if limit < float("inf") else None):
                if len(addresses) == 1:
                    connection = await self._attempt(origin, addresses[0], port, failures)
                else:
                    head_start = min(HEAD_START, limit / len(addresses))
                    connection = await self._race(origin, addresses, port, head_start, failures)
        except TimeoutError:
            raise FetchError("connect", f"Could not connect to {where} within {limit:.3g} s.") from None
        if connection:
            return connection
        reasons = "; ".join(f"{describe(error)} at {address}" for address, error in failures.items())
        raise FetchError("connect", f"Could not connect to {where}: {reasons}.", local=is_local(failures))

    async def _race(
        self,
        origin: Origin,
        addresses: Sequence[str],
        port: int,
        head_start: float,
        failures: dict[str, OSError],
    ) -> Connection | None:
        waiting = list(addresses)
        attempts: set[asyncio.Task[Connection | None]] = set()
        try:
            while waiting or attempts:
                if waiting:
                    attempts.add(asyncio.create_task(self._attempt(origin, waiting.pop(0), port, failures)))
                ended, _ = await asyncio.wait(
                    attempts, timeout=head_start if waiting else None, return_when=asyncio.FIRST_COMPLETED
                )
                for attempt in ended:
                    attempts.remove(attempt)
                    if connection := attempt.result():
                        return connection
            return None
        finally:
            for attempt in attempts:
                attempt.cancel()
                attempt.add_done_callback(_close_loser)

    async def _attempt(
        self, origin: Origin, address: str, port: int, failures: dict[str, OSError]
    ) -> Connection | None:
        connect = partial(
            asyncio.get_running_loop().create_connection, lambda: Connection(address), address, port
        )
        try:
            if not origin.secure:
                connection: Connection = (await connect())[1]
                return connection
            return await self._tls.connect(
                (origin.host, address, port),
                lambda context: connect(
                    ssl=context, server_hostname=origin.host, ssl_handshake_timeout=NO_HANDSHAKE_LIMIT
                ),
            )
        except OSError as error:
            failures[address] = error
            return None


def is_local(failures: dict[str, OSError]) -> bool:
    """Whether these failures, by address, are plainly this machine's.

    Many a healthy machine has no IPv6, so a site that has nothing else says nothing about the network.
    """
    if any(error.errno in OUT_OF_RESOURCES for error in failures.values()):
        return True
    unreachable = all(error.errno in NO_NETWORK for error in failures.values())
    return unreachable and any(":" not in address for address in failures)


def _close_loser(attempt: asyncio.Task[Connection | None]) -> None:
    if not attempt.cancelled() and not attempt.exception() and (connection := attempt.result()):
        connection.close()
