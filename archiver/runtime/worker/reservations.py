"""An address can span workers, so when there are several, each start at it is reserved in the store."""

import asyncio
from collections import deque
from collections.abc import Callable

from archiver.frontier.entry import Entry
from archiver.frontier.frontier import Frontier


class AddressReservations:
    def __init__(
        self, frontier: Frontier, wake: Callable[[], None], done: Callable[[asyncio.Task[None]], None]
    ):
        self.due: deque[Entry] = deque()
        self._frontier, self._wake, self._done = frontier, wake, done
        self._pauses, self._store = frontier.pauses, frontier.store
        self._waiting: dict[str, Entry] = {}  # the frontier hands out one URL at a time for an address
        self._task: asyncio.Task[None] | None = None

    def reserve(self, entry: Entry) -> bool:
        """False if its address needs no pause, and the entry can go at once."""
        address = self._frontier.host(entry).addresses[0]
        if not self._pauses.at_address(address):
            return False
        self._waiting[address] = entry
        if not self._task or self._task.done():
            self._task = asyncio.ensure_future(self._reserve_all())
            self._task.add_done_callback(self._done)
        return True

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    async def _reserve_all(self) -> None:
        while self._waiting:
            entries, self._waiting = self._waiting, {}
            gaps = {address: self._pauses.at_address(address) for address in entries}
            for entry, wait in zip(entries.values(), await self._store.reserve(gaps), strict=True):
                asyncio.get_running_loop().call_later(wait, self._release, entry)

    def _release(self, entry: Entry) -> None:
        self.due.append(entry)
        self._wake()
