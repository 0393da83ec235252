"""The seeds of a long list, which wait in the store in packs until their worker has room for them.

A pack is a message that never falls due. So it keeps the crawl from finishing, and the commit that queues
its seeds also removes it. A seed takes one line of it, and has no record or count of its own until then.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from archiver.frontier import keys
from archiver.frontier.counters import Tallies
from archiver.frontier.entry import Entry
from archiver.frontier.store import IncomingMessage, OutgoingMessage, Store, shard_of
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

UNQUEUED = "unqueued"  # a count: the seeds in packs
PACK = 50  # seeds
NEVER = 1e12  # a pack is due at this time plus its number, which keeps about the list's order
ALL = 10**9


class Pack(NamedTuple):
    lines: Sequence[str]
    pending: int  # how many of them the crawl's total counts: those that were new to the frontier

    def encode(self, shard: int, number: int) -> OutgoingMessage:
        return OutgoingMessage(shard, NEVER + number, "\n".join((str(self.pending), *self.lines)))

    @classmethod
    def decode(cls, message: IncomingMessage) -> "Pack":
        pending, *lines = message.body.split("\n")
        return cls(lines, int(pending))


async def stored_packs(store: Store, shards: Iterable[int], limit: int = ALL) -> list[IncomingMessage]:
    return await store.messages(list(shards), 2 * NEVER, limit, since=NEVER)


def tallies_of(packs: Sequence[Pack]) -> Tallies:
    seeds, pending = sum(len(pack.lines) for pack in packs), sum(pack.pending for pack in packs)
    return {"": {UNQUEUED: seeds, "pending": pending}}


def by_shard(lines: Iterable[str]) -> dict[int, list[str]]:
    """In blocks of lines, which take a quarter of the memory."""
    blocks: defaultdict[int, list[str]] = defaultdict(list)
    latest: defaultdict[int, list[str]] = defaultdict(list)
    for line in lines:
        (block := latest[shard := shard_of(domain_in(line))]).append(line)
        if len(block) == PACK:
            blocks[shard].append("\n".join(latest.pop(shard)))
    for shard, block in latest.items():
        blocks[shard].append("\n".join(block))
    return blocks


def line_of(url: str, is_bare: bool) -> str:
    """A seed as a list would have it: without a scheme if it had none, and a plain name without a slash."""
    if not is_bare:
        return url
    line = url.removeprefix("https://")
    return line[:-1] if line.index("/") == len(line) - 1 and ":" not in line else line


def url_in(line: str) -> str:
    if "/" not in line:
        return f"https://{line}/"
    return line if line.startswith(("http://", "https://")) else f"https://{line}"


def lead_in(line: str) -> Entry:
    url = url_in(line)
    return Entry(url, host_of(url), seed=url, extra=None if url == line else {keys.BARE: True})


def domain_in(line: str) -> str:
    host = host_of(url_in(line)) if "/" in line else line
    return host if host.count(".") == 1 and host[-1] != "." else domain_of(host)  # spares its cache
