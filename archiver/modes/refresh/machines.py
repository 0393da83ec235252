"""The machines of a refresh, as one of them sees them. They exchange their news through the store.

The one that has been there longest plans for all. Since each has the whole history, the next can take over.
"""

import asyncio
import contextlib
import json
import secrets
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, TypeVar

from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.frontier.store import Batch, OutgoingMessage, Store
from archiver.refresh.elsewhere import Extent
from archiver.refresh.news import Listener, News

T = TypeVar("T")

TURN = 0.1  # seconds
HEARTBEAT = 0.5
REST_FACTOR, LONGEST_REST = 4, 5.0  # looking for news should take a fifth of the time at most
LETTERS_AT_ONCE = 8  # in a mailbox, before the senders wait
ALL_LETTERS = 10_000
PATIENCE_WHEN_STOPPING = 10.0
_LAST_NAME = "machines/last-name"
_EXTENTS = "refresh/extents/"


class Status(NamedTuple):
    """What a machine shows to the others."""

    question: int = 1  # goes up when it wants to be sure that it has heard everything
    answers: dict[str, int] = {}  # the last question that each of the others has answered
    is_over: bool = False  # it has found the batch to be finished
    has_stopped: bool = False  # its workers have


class Machines:
    def __init__(self, collection: Collection, store: Store, lease_seconds: float) -> None:
        self.name, self.status = "0", Status()
        self.others: dict[str, Status] = {}
        self.rows_heard = 0
        self._news, self._store, self._seconds = News(collection), store, lease_seconds
        self._first, self._valid_until = "", 0.0
        self._listeners: dict[str, Listener] = {}
        self._sent: Counter[str] = Counter()
        self._received: Counter[str] = Counter()
        self._questions: dict[str, int] = {}  # those that the rounds under way answer
        self._thread, self._busy = ThreadPoolExecutor(1), asyncio.Lock()
        self._tasks: list[asyncio.Task[None]] = []

    @property
    def term(self) -> str:
        """Empty unless this machine plans. It changes if another may have planned meanwhile."""
        self._raise_errors()
        return self.name if self._first == self.name and time.time() < self._valid_until else ""

    @property
    def are_level(self) -> bool:
        """Whether each has heard what each of the others knew at the start."""
        everyone = {self.name: self.status, **self.others}
        return all(everyone.keys() <= {name, *status.answers} for name, status in everyone.items())

    async def join(self, is_only_run: bool) -> None:
        """If nothing else runs in this collection, its last run is dead and need not be waited for."""
        if is_only_run:
            self.name = self._news.state.get(_LAST_NAME) or self.name
        await self._join()
        self._tasks = [asyncio.ensure_future(loop()) for loop in (self._keep_attending, self._keep_talking)]

    async def catch_up(self) -> None:
        """Returns when this machine has heard all that the others know now."""
        await self.show(question=(question := self.status.question + 1))
        await self._until(lambda: all(self.status.answers.get(name, 0) >= question for name in self.others))
        async with self._busy:
            await self._receive()  # the last letters of those that have left

    async def extents(self) -> dict[str, Extent]:
        return await self._in_thread(self._news.extents)

    async def show(self, **changes: int) -> None:
        self.status = self.status._replace(**changes)  # type: ignore[arg-type]
        if (now := time.time()) < self._valid_until:
            await self._attend(now)

    async def leave(self, is_finished: bool) -> None:
        """What cannot be told now stays in the collection, and is told in the next refresh."""
        with contextlib.suppress(TimeoutError, ArchiverError):
            await self.show(has_stopped=True)
            if is_finished:
                async with asyncio.timeout(self._seconds):
                    await self._until(lambda: all(other.has_stopped for other in self.others.values()))
        with contextlib.suppress(TimeoutError, ArchiverError):
            async with asyncio.timeout(self._seconds if is_finished else PATIENCE_WHEN_STOPPING):
                await self.catch_up()
                async with self._busy:
                    for name in [*self.others] * 2:  # a round that was under way may have missed the last
                        while await self._send(name):
                            pass
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        with contextlib.suppress(ArchiverError):
            await self._store.attend(self.name, "", 0)
        await self._in_thread(self._news.close)
        self._thread.shutdown()

    async def _join(self) -> None:
        """Under a new name, which is also the number of its mailbox, and lies far above the shards."""
        await self._store.attend(self.name, "", 0)
        self.name, self.status = str(2**40 + secrets.randbits(40)), self.status._replace(answers={})
        self._news.state.set(_LAST_NAME, self.name)
        for counts in (self._listeners, self._sent, self._received):
            counts.clear()
        await self._attend(time.time())

    async def _attend(self, now: float) -> None:
        present = await self._store.attend(name := self.name, json.dumps(self.status), self._seconds)
        if name == self.name:
            self._first, self._valid_until = next(iter(present)), now + self._seconds
            self.others = {other: Status(*json.loads(present[other])) for other in present if other != name}

    async def _keep_attending(self) -> None:
        while True:
            await asyncio.sleep(TURN if self.others else min(HEARTBEAT, self._seconds / 4))
            await self.show()

    async def _keep_talking(self) -> None:
        while True:
            started, has_more = time.monotonic(), False
            async with self._busy:
                if time.time() >= self._valid_until:
                    await self._join()
                await self._introduce()
                await self._receive()
                for name in self._listeners.keys() - self.others.keys():
                    del self._listeners[name]
                for name in [*self.others]:
                    if len(await self._store.messages([int(name)], 0, LETTERS_AT_ONCE)) < LETTERS_AT_ONCE:
                        has_more |= await self._send(name)
            rest = min(REST_FACTOR * (time.monotonic() - started), LONGEST_REST)
            await asyncio.sleep(0 if has_more else TURN + rest)

    async def _introduce(self) -> None:
        """Say which visits this machine has, once there is another to say it to."""
        is_unknown = self.others.keys() - self._received.keys()
        if is_unknown and not await self._store.value(name := _EXTENTS + self.name):
            await self._store.commit(Batch(values={name: json.dumps(await self.extents())}))

    async def _send(self, name: str) -> bool:
        """True if the round has more."""
        if not (other := self.others.get(name)):
            return False
        if name not in self._listeners:
            if not (extents := await self._store.value(_EXTENTS + name)):
                return False
            self._listeners[name] = Listener(json.loads(extents))
        if not (listener := self._listeners[name]).untold:
            self._questions[name] = other.question
        rows = await self._in_thread(lambda: self._news.tell(listener))
        answer = 0 if listener.untold else self._questions[name]
        if rows or answer > other.answers.get(self.name, 0):
            self._sent[name] += 1
            letter = json.dumps((self.name, self._sent[name], answer, rows))
            await self._store.commit(Batch(sent=[OutgoingMessage(int(name), 0, letter)]))
        return bool(listener.untold)

    async def _receive(self) -> None:
        for letter in await self._store.messages([int(self.name)], 0, ALL_LETTERS):
            sender, number, answer, rows = json.loads(letter.body)
            if number > self._received[sender] + 1:  # Redis has lost one, so ask for everything anew
                self._valid_until = 0
                return
            await self._in_thread(partial(self._news.hear, rows, [*self._listeners.values()]))
            self._received[sender] = max(number, self._received[sender])
            self.rows_heard += len(rows)
            if answer:
                self.status = self.status._replace(answers=self.status.answers | {sender: answer})
            await self._store.commit(Batch(read=[letter]))

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._raise_errors()
            await asyncio.sleep(TURN)

    def _raise_errors(self) -> None:
        for task in self._tasks:
            if task.done():
                task.result()

    async def _in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)
