"""Puts a list's seeds in the store: the first in the queue, and the rest of a long list in packs."""

import random
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, KeysView
from itertools import islice

from archiver.frontier import unqueued
from archiver.frontier.messages import encode_message
from archiver.frontier.store import Batch, Store, fingerprint
from archiver.frontier.unqueued import Pack, by_shard, domain_in, lead_in, stored_packs, tallies_of, url_in
from archiver.web.urls import host_of

AT_ONCE = 10_000  # seeds that go straight to the queue


class KnownDomains:
    """The frontier's domains, which are read once and kept as text."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._blocks: defaultdict[int, list[str]] | None = None

    async def in_shards(self, shards: Iterable[int]) -> set[str]:
        if self._blocks is None:
            self._blocks = defaultdict(list)
            async for rows in self._store.all_domains():
                for shard, blocks in by_shard(name for name, _ in rows).items():
                    self._blocks[shard] += blocks
        return {name for shard in shards for block in self._blocks[shard] for name in block.split("\n")}


def lines_at(lines: KeysView[str], domains: set[str]) -> set[str]:
    """Most lines are just a domain's name."""
    longer = (line for line in lines if "/" in line or line.count(".") > 1)
    return (lines & domains) | {line for line in longer if domain_in(line) in domains}


async def send_seeds(store: Store, lines: Iterator[str]) -> None:
    """It may be repeated, as after a crash or with a longer list: what is in a pack is not packed again."""
    await store.commit(Batch(sent=[encode_message(lead_in(line)) for line in islice(lines, AT_ONCE)]))
    blocks, known = by_shard(lines), KnownDomains(store)
    sender = secrets.token_hex(4)  # with a name, a commit that is repeated does not count twice
    for shard in random.sample(list(blocks), len(blocks)):  # machines that start together seldom meet
        packed = {line for sent in await stored_packs(store, [shard]) for line in Pack.decode(sent).lines}
        rest = [line for line in "\n".join(blocks.pop(shard)).split("\n") if line not in packed]
        domains = await known.in_shards([shard])
        queued = (
            await _in_frontier(store, lines_at(dict.fromkeys(rest).keys(), domains)) if domains else set()
        )
        parts = (rest[start : start + unqueued.PACK] for start in range(0, len(rest), unqueued.PACK))
        packs = [Pack(part, len(part) - len(queued.intersection(part))) for part in parts]
        sent = [pack.encode(shard, number) for number, pack in enumerate(packs)]
        await store.commit(Batch(sent=sent, tallies=tallies_of(packs)), sender)
    await store.dismiss([sender])


async def _in_frontier(store: Store, lines: set[str]) -> set[str]:
    urls = {line: url_in(line) for line in lines}
    found = await store.urls([(host_of(url), fingerprint(url)) for url in urls.values()])
    return {line for line, data in zip(urls, found, strict=True) if data}
