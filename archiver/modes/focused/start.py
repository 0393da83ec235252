"""How the workers of a focused crawl come to one start, through the store.

Each example is read by the worker that has its host, and passed on as a note. One worker leads: it waits
for the notes, studies them, and publishes the examples and its first model. All others begin from those.
"""

import asyncio
import base64
import json
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from archiver.frontier.messages import Message
from archiver.modes.focused.examples import ExamplePages
from archiver.runtime.setup.mode import WorkerView
from archiver.web.urls import host_of

POLL_INTERVAL = 0.05


class Start(NamedTuple):
    seeds: Sequence[str]  # those that stand for the topic, if nothing else describes it
    examples: bytes  # this and the model as focus/saving.py writes them
    model: bytes

    def encode(self) -> str:
        packed = (base64.b64encode(zlib.compress(data, 1)).decode() for data in (self.examples, self.model))
        return json.dumps([self.seeds, *packed])

    @classmethod
    def decode(cls, text: str) -> "Start":
        seeds, *packed = json.loads(text)
        return cls(seeds, *(zlib.decompress(base64.b64decode(data)) for data in packed))


def names_in_store(digest: str) -> tuple[str, str, str]:
    """Of the start, of the leader, and the prefix of the notes."""
    return f"focus/{digest}/start", f"focus/{digest}/leader", f"focus/{digest}/note/"


class SharedStart:
    def __init__(self, worker: WorkerView, examples: ExamplePages, digest: str) -> None:
        self._worker, self._examples, self._store = worker, examples, worker.frontier().store
        self._start, self._leader, self._note = names_in_store(digest)

    async def published(self) -> Start | None:
        text = await self._store.value(self._start)
        return Start.decode(text) if text else None

    async def is_published(self) -> bool:
        return bool(await self._store.value(self._start))

    async def claim(self) -> bool:
        """Whether this worker leads. Should two ever do so, either's start will do."""
        if 0 not in self._worker.frontier().router.shards:
            return False
        leader = await self._store.value(self._leader)
        if leader != self._worker.id() and leader in await self._store.live_workers():
            return False
        self._worker.frontier().values[self._leader] = self._worker.id()
        return True

    def publish(self, start: Start, messages: Iterable[Message]) -> None:
        """In one commit with the scores of the examples' links."""
        self._worker.frontier().values[self._start] = start.encode()
        self.use_notes(messages)

    def send_notes(self) -> None:
        """They are stored no later than their URLs are done."""
        examples, values = self._examples, self._worker.frontier().values
        while examples.news:
            url = examples.news.pop()
            values[self._note + url] = examples.note_on(url)

    async def read_note(self, url: str) -> None:
        if note := await self._store.value(self._note + url):
            self._examples.take_note(url, note)

    async def read_notes(self, only_own: bool = False) -> None:
        serves = self._worker.frontier().router.serves
        for name, note in (await self._store.values(self._note)).items():
            url = name.removeprefix(self._note)
            if note and (not only_own or serves(host_of(url))):
                self._examples.take_note(url, note)

    def use_notes(self, messages: Iterable[Message]) -> None:
        """The examples in hand have been judged, and `messages` have the scores of their links."""
        frontier = self._worker.frontier()
        frontier.values |= {self._note + url: "" for url in self._examples.unvisited}
        frontier.router.send_all(messages)


async def exchange_messages(worker: WorkerView) -> None:
    """Wait until what this worker has sent is in the store, and it has read what was there for it."""
    for _ in range(2):
        last = worker.last_commit()
        while worker.last_commit() == last:
            await asyncio.sleep(POLL_INTERVAL)
