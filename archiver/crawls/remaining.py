"""What is left in the frontier when a run ends.

The counters know only what a worker has taken in. Seeds and links on their way to one are pending too.
"""

import csv
import sqlite3
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO, TypeVar

from archiver.crawls.folder import REMAINING, UNQUEUED_SEEDS, patches_of
from archiver.crawls.marks import Marks
from archiver.crawls.outcomes.awaited import Awaited
from archiver.crawls.outcomes.counts import Counts
from archiver.crawls.outcomes.unfinished import Unfinished
from archiver.crawls.outcomes.verdict import UNTRIED, WAITS, left_of
from archiver.crawls.packing import KnownDomains, lines_at
from archiver.errors import ArchiverError
from archiver.files import replacing
from archiver.frontier.entry import RENDER, ROBOTS, Entry
from archiver.frontier.host import Domain
from archiver.frontier.messages import Wake, decode_message
from archiver.frontier.queue import AWAITED, URGENT, Place
from archiver.frontier.states import WAITING
from archiver.frontier.store import SHARDS, Store, fingerprint
from archiver.frontier.unqueued import ALL, NEVER, Pack, lead_in, line_of, stored_packs, url_in
from archiver.policies.seed_index import SeedIndex
from archiver.report.csv_files import safe_cell
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

SHARDS_AT_ONCE = 8  # bounds the memory, since each domain is in one shard
ROWS_AT_ONCE = 5_000
FIRST_READ = 2  # of a queue
FEW_GUESSES = 10  # at a host; more may well be the site's pages

_T = TypeVar("_T")
_SCHEMA = """
CREATE TABLE domains (name TEXT PRIMARY KEY, pending, untried) WITHOUT ROWID;
CREATE TABLE waiting (domain TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE unqueued (url TEXT PRIMARY KEY) WITHOUT ROWID;
"""


class Remaining:
    """Counts to add to the store's own. Close it after use."""

    def __init__(self, store: Store, index: SeedIndex, is_final: bool, is_broad: bool) -> None:
        """Guesses are told apart only if the crawl is over. A broad one has no counts by seed."""
        self._is_final, self.unfinished = is_final, Unfinished() if is_broad else None
        self._store, self._accounts, self._known = store, index.seeds, KnownDomains(store)
        self._index, self._awaited = index, Awaited()
        self.unqueued = 0  # seeds of a long list, at domains that the crawl has not come to
        self.by_account: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._by_domain: defaultdict[str, Counter[str]] = defaultdict(Counter)  # of the shards in hand
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)

    async def count(self, folder: Path) -> None:
        """Writes what is pending to the crawl's folder."""
        with replacing(folder / REMAINING) as file, replacing(folder / UNQUEUED_SEEDS) as unqueued:
            writer = csv.writer(file)
            writer.writerow(("host", "pending"))
            for first in range(0, SHARDS, SHARDS_AT_ONCE):
                shards = range(first, first + SHARDS_AT_ONCE)
                hosts = await self._in_messages(shards, unqueued)
                hosts.update(dict.fromkeys((await self._store.best_hosts(list(shards), ALL))[0], 0))
                for names in _batches(sorted(hosts)):
                    lengths = dict(zip(names, await self._store.queue_lengths(names), strict=True))
                    hosts.update(lengths)
                    await self._read_heads([name for name, n in lengths.items() if n])
                    if self._is_final:
                        await self._guesses([name for name, n in lengths.items() if 0 < n <= FEW_GUESSES])
                writer.writerows((safe_cell(host), n) for host, n in hosts.items() if n)
                rows = ((name, n["pending"], n[UNTRIED]) for name, n in self._by_domain.items())
                self._db.executemany("INSERT INTO domains VALUES (?, ?, ?)", rows)
                self._by_domain.clear()
        if not self.unqueued:
            (folder / UNQUEUED_SEEDS).unlink(missing_ok=True)

    def find_waiting(self, folder: Path) -> bool:
        """After `count`: the seeds and domains that need a URL of another. False if the links cannot tell."""
        try:
            for url in self._awaited.waiting([folder, *patches_of(folder)]):
                self._db.execute(
                    "INSERT OR IGNORE INTO waiting VALUES (?)", (domain_of(host := host_of(url)),)
                )
                if seed := self._index.find(url, host):
                    self.by_account[seed][WAITS] += 1
        except ArchiverError:  # the summary is still worth having
            return False
        return True

    async def domains(self) -> AsyncIterator[Domain]:
        """All of the crawl's, once: those in the store, and then those that it has not come to."""
        async for rows in self._store.all_domains():
            for name, data in rows:
                domain = Domain.decode(name, data)
                for pending, untried in self._db.execute(
                    "SELECT pending, untried FROM domains WHERE name = ?", (name,)
                ).fetchall():
                    domain.counts |= {"pending": domain.counts.get("pending", 0) + pending, UNTRIED: untried}
                    self._db.execute("DELETE FROM domains WHERE name = ?", (name,))
                if waits := self._db.execute("SELECT 1 FROM waiting WHERE domain = ?", (name,)).fetchone():
                    domain.counts[WAITS] = 1
                if self.unfinished and (
                    waits or left_of(domain.counts, "time" if self._is_final else "pending")
                ):
                    self.unfinished.update([name])
                yield domain
        for name, pending, _ in self._db.execute("SELECT * FROM domains"):
            yield Domain(name, {"pending": pending})

    def is_unqueued(self, account: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM unqueued WHERE url = ?", (account,)).fetchone())

    def added_to(self, counts: Counts, account: str) -> Counts:
        more = self.by_account.get(account, {"pending": 1} if self.is_unqueued(account) else {})
        return {**counts, **{name: counts.get(name, 0) + n for name, n in more.items()}}

    def close(self) -> None:
        self._db.close()
        self._awaited.close()
        if self.unfinished:
            self.unfinished.close()

    async def _in_messages(self, shards: Sequence[int], unqueued: IO[str]) -> Counter[str]:
        """By host, the pending URLs that are in no queue. A host that sleeps is named too."""
        hosts: Counter[str] = Counter()
        messages: dict[str, Entry | Wake] = {}
        for sent in await self._store.messages(list(shards), NEVER - 1, ALL):
            message = decode_message(sent.body)
            if isinstance(message, Wake):
                hosts[message.host] += 0
                messages[message.url] = message
            elif isinstance(message, Entry) and message.role != ROBOTS and not message.reason:
                messages.setdefault(message.url, message)
        for lead in await self._in_packs(shards, messages, unqueued):
            messages.setdefault(lead.url, lead)
        for batch in _batches([message for message in messages.values() if message.url]):
            stored = await self._store.urls([(message.host, fingerprint(message.url)) for message in batch])
            for message, data in zip(batch, stored, strict=True):
                entry = Entry.decode(data, message.url, message.host) if data else message
                if isinstance(entry, Entry) and (not data or entry.state == WAITING):
                    hosts[entry.host] += 1
                    self._note([entry])
                    self._add(entry, {"pending": not data, UNTRIED: entry.is_guess})
        return hosts

    async def _in_packs(
        self, shards: Sequence[int], messages: Mapping[str, Entry | Wake], unqueued: IO[str]
    ) -> list[Entry]:
        """Returns the seeds at domains that the crawl knows. The others, maybe millions, are only listed."""
        if not (packs := [*map(Pack.decode, await stored_packs(self._store, shards))]):
            return []
        unmet = dict.fromkeys(chain.from_iterable(pack.lines for pack in packs))
        domains = await self._known.in_shards(shards) | {domain_of(one.host) for one in messages.values()}
        for line in (met := lines_at(unmet.keys(), domains)):
            del unmet[line]
        unqueued.write("\n".join([*unmet, ""]))
        self.unqueued += len(unmet)
        self.by_account[""]["pending"] += len(unmet) - sum(pack.pending for pack in packs)
        if self._accounts:
            urls = map(url_in, self._lines.among(unmet))
            self._db.executemany("INSERT OR IGNORE INTO unqueued VALUES (?)", zip(urls))
        return [*map(lead_in, met)]

    @cached_property
    def _lines(self) -> Marks:
        """Those that may stand for an account in a pack."""
        marks = Marks()
        marks.update(line for url in self._accounts for line in (url, line_of(url, True)))
        return marks

    async def _read_heads(self, hosts: list[str]) -> None:
        """What a capture needs comes first in a queue. The rest, which may be billions, is not read."""
        wanted: list[tuple[str, Place, int]] = [(host, (AWAITED, 0), FIRST_READ) for host in hosts]
        while wanted:
            asked, wanted = wanted, []
            for batch in _batches(asked, max(10 * ROWS_AT_ONCE // asked[0][2], 1)):
                for (host, _, count), queue in zip(batch, await self._store.queues(batch), strict=True):
                    self._note(entries := [Entry.decode(data, host=host) for data in queue])
                    if len(queue) == count and (entries[-1].rank <= URGENT or not entries[-1].path):
                        last = entries[-1].rank, entries[-1].serial
                        wanted.append((host, last, min(4 * count, ROWS_AT_ONCE)))

    def _note(self, pending: list[Entry]) -> None:
        pending = [one for one in pending if not (self._is_final and one.is_guess)]
        self._awaited.update(one.url for one in pending if one.role != RENDER)
        if self.unfinished:
            self.unfinished.update({one.seed for one in pending})

    async def _guesses(self, hosts: list[str]) -> None:
        for queue in await self._store.queues([(host, (URGENT, 0), FEW_GUESSES) for host in hosts]):
            for entry in map(Entry.decode, queue):
                self._add(entry, {UNTRIED: entry.is_guess})

    def _add(self, entry: Entry, counts: dict[str, bool]) -> None:
        if names := [name for name, is_one in counts.items() if is_one]:
            self._by_domain[domain_of(entry.host)].update(names)
            self.by_account[""].update(names)
            if entry.seed in self._accounts:
                self.by_account[entry.seed].update(names)


def _batches(items: list[_T], size: int = ROWS_AT_ONCE) -> Iterator[list[_T]]:
    return (items[start : start + size] for start in range(0, len(items), size))
