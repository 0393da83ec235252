"""From the seed list to the scope and the frontier."""

import itertools
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress

from archiver.collection.warc.fixity import sha256_of
from archiver.errors import ArchiverError
from archiver.frontier import keys
from archiver.frontier.entry import Entry
from archiver.frontier.messages import Message, Wake, encode_message
from archiver.frontier.store import Batch, OutgoingMessage, Store
from archiver.policies.scope import Scope
from archiver.seeds import Duplicate, Rejected, Seed, SeedList
from archiver.seeds.address import address_as_written
from archiver.terminal import counted
from archiver.web.urls import host_of

BATCH = 10_000
REJECTED_KEPT = 1_000


class SeedFile:
    """Read once for the scope, which keeps what it needs, and once more if the seeds must be queued."""

    def __init__(self, listed: SeedList, scope: Scope, frequencies: Collection[str]) -> None:
        self.path, self._listed, self._frequencies = listed.path, listed, frequencies
        unscheduled = 0
        self.count = self.rejected_count = 0
        self.rejected: list[Rejected] = []
        for item in listed:
            if isinstance(item, Seed):
                unscheduled += not item.frequency
                if self._is_chosen(item):
                    scope.add(item)
                    self.count += 1
            elif not isinstance(item, Duplicate):
                self.rejected_count += 1
                if len(self.rejected) < REJECTED_KEPT:
                    self.rejected.append(item)
        self.notes = listed.notes
        if frequencies and unscheduled:
            self.notes.append(
                f"{counted(unscheduled, 'seed')} without a known frequency will never be chosen"
            )
        self.digest = sha256_of(self.path) + ",".join(frequencies)

    def leads(self) -> Iterator[Entry]:
        return (lead_of(item) for item in self._listed if isinstance(item, Seed) and self._is_chosen(item))

    def _is_chosen(self, seed: Seed) -> bool:
        return not self._frequencies or seed.frequency in self._frequencies


async def refuse_lost_seeds(seeds: SeedFile, scope: Scope, store: Store) -> None:
    """A seed whose line has gone bad since the last run would lose the rest of its site."""
    lines = {}
    for line in seeds.rejected:
        with suppress(ValueError):
            lines[address_as_written(line.text)[0]] = line
    left_out = [url for url in lines if url not in scope.index.seeds]
    counts = await store.tallies(left_out) if left_out else {}
    for url in filter(counts.get, left_out):
        raise ArchiverError(
            f"{seeds.path}, line {lines[url].line}: {lines[url].reason}. "
            f"The crawl has begun with {url}, so mend or remove that line"
        )


def lead_of(seed: Seed) -> Entry:
    return Entry(seed.url, host_of(seed.url), seed=seed.url, extra={keys.BARE: True} if seed.bare else None)


def seed_messages(seeds: Iterable[Seed]) -> list[OutgoingMessage]:
    return [encode_message(lead_of(seed)) for seed in seeds]


async def send_messages(store: Store, messages: Iterable[Message]) -> None:
    """To whichever workers own their hosts. Sending a seed twice does no harm."""
    messages = iter(messages)
    while encoded := [encode_message(message) for message in itertools.islice(messages, BATCH)]:
        await store.commit(Batch(sent=encoded))


async def reconsider(store: Store, causes: Collection[str]) -> None:
    """Have every URL that was held for these causes judged again."""
    async for rows in store.held(causes):
        await send_messages(store, (Wake(entry.host, entry.url) for entry in map(Entry.decode, rows)))
