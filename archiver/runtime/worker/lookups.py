"""Resolves the hosts that the frontier asks for, a bounded number at a time."""

import asyncio
import time
from collections.abc import Callable

from archiver.fetch.dns import Resolver
from archiver.fetch.errors import FetchError
from archiver.frontier.frontier import Frontier
from archiver.frontier.host import Host


class Lookups:
    def __init__(
        self, resolver: Resolver, frontier: Frontier, limit: int, done: Callable[[asyncio.Task[None]], None]
    ):
        self._resolver, self._frontier, self._limit, self._done = resolver, frontier, limit, done
        self._dispatch = frontier.dispatch
        self.under_way: set[asyncio.Task[None]] = set()
        self.started = 0

    def start(self) -> None:
        while len(self.under_way) < self._limit and (host := self._dispatch.take_unresolved()):
            task = asyncio.ensure_future(self._resolve(host))
            self.started += 1
            self.under_way.add(task)
            task.add_done_callback(self.under_way.discard)
            task.add_done_callback(self._done)

    def cancel(self) -> None:
        for task in self.under_way:
            task.cancel()

    async def _resolve(self, host: Host) -> None:
        try:
            addresses, lifetime = await self._resolver.resolve(host.name)
        except FetchError as error:
            self._frontier.unresolved(host, error.cause, str(error), error.local, time.time())
        else:
            self._frontier.resolved(host, addresses, lifetime, time.time())
