"""From the seed list to the scope and the frontier."""

import itertools
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from archiver import __version__
from archiver.collection.warc.fixity import sha256_of
from archiver.crawls.folder import FORMAT_VERSION, LIST_CACHE, LIST_LINES, LIST_SEEDS
from archiver.errors import ArchiverError
from archiver.files import Draft, replacing, write_json
from archiver.formats import read_document
from archiver.frontier import keys
from archiver.frontier.entry import Entry
from archiver.frontier.messages import Message, Wake, encode_message
from archiver.frontier.store import Batch, OutgoingMessage, Store
from archiver.frontier.unqueued import lead_in, line_of
from archiver.policies.national import NationalScope
from archiver.policies.scope import Scope
from archiver.policies.seed_store import SeedStore
from archiver.seeds import Duplicate, Rejected, Seed, SeedList
from archiver.seeds.address import address_as_written
from archiver.seeds.seed import set_fields, stored_seed
from archiver.terminal import counted
from archiver.web.urls import host_of

BATCH = 10_000
REJECTED_KEPT = 1_000


class SeedFile:
    """Read once. The scope keeps the seeds that it needs, and a line of text stands for each in the queue.

    The crawl's `folder` remembers both of a long list, until that changes.
    """

    def __init__(
        self, listed: SeedList, scope: Scope, frequencies: Collection[str], folder: Path | None = None
    ) -> None:
        self.path, self._listed, self._frequencies = listed.path, listed, frequencies
        self.digest = sha256_of(self.path) + ",".join(frequencies)
        self.count = self.rejected_count = 0
        self.rejected: list[Rejected] = []
        self.notes: list[str] = []
        self._index = scope.index
        self._blocks: list[str] = []  # of lines
        self._stored: tuple[Path, str] | None = None  # the file that has them instead, and its digest
        # Another kind of scope may learn more from a seed than its index holds.
        self._key = (type(scope) in (Scope, NationalScope) and not scope.index.seeds) and " ".join(
            (__version__, type(listed).__name__, self.digest, *getattr(scope, "suffixes", ()))
        )
        self.is_cached = bool(self._key and folder and self._read_cache(folder, scope))
        if not self.is_cached:
            self._read(scope)

    def write_cache(self, folder: Path) -> None:
        """Call before the scope gets other seeds."""
        for name in (LIST_CACHE, LIST_LINES, LIST_SEEDS):  # or an earlier list would pass for the latest
            (folder / name).unlink(missing_ok=True)
        if not self._key or self.count <= BATCH:
            return
        cache = {name: getattr(self, name) for name in ("count", "rejected_count", "notes")}
        cache["rejected"], index = [*map(asdict, self.rejected)], self._index
        if store := index.seeds.store:
            with Draft(folder / LIST_SEEDS) as draft:
                store.save(path := draft.new_path())
                cache |= {"seeds": sha256_of(path), "delays": index.delays, "not_traps": [*index.not_traps]}
                draft.publish()
        else:
            cache["kept"] = [*map(set_fields, index.seeds.values())]
        with replacing(path := folder / LIST_LINES) as file:
            file.writelines(self._blocks)
        cache["lines"] = digest = sha256_of(path)
        self._blocks, self._stored = [], (path, digest)
        write_json(folder / LIST_CACHE, {"format_version": FORMAT_VERSION, "key": self._key, **cache})

    def _read_cache(self, folder: Path, scope: Scope) -> bool:
        try:
            cache = read_document(folder / LIST_CACHE, FORMAT_VERSION)
        except ArchiverError:  # the list itself has it all
            return False
        if cache.get("key") != self._key:
            return False
        if "seeds" in cache:
            if not (path := folder / LIST_SEEDS).exists() or sha256_of(path) != cache["seeds"]:
                return False
            scope.index.use(SeedStore(path))
            scope.index.delays, scope.index.not_traps = cache["delays"], dict.fromkeys(cache["not_traps"])
        self.count, self.rejected_count, self.notes = cache["count"], cache["rejected_count"], cache["notes"]
        self.rejected = [Rejected(**line) for line in cache["rejected"]]
        self._stored = folder / LIST_LINES, cache.get("lines", "")
        for seed in map(stored_seed, cache.get("kept", ())):
            scope.add(seed)
        return True

    def _read(self, scope: Scope) -> None:
        unscheduled = 0
        # Such a scope has nothing to learn from a bare name under its suffixes.
        suffixes = scope.suffixes if isinstance(scope, NationalScope) and not self._frequencies else ()
        lines: list[str] = []

        def keep(more: list[str]) -> None:
            lines.extend(more)
            if len(lines) >= BATCH:
                self._blocks.append("\n".join(lines) + "\n")
                lines.clear()

        for item in self._listed.apart_from(suffixes, keep):
            if isinstance(item, Seed):
                unscheduled += not item.frequency
                if self._is_chosen(item):
                    scope.add(item)
                    keep([line_of(item.url, item.bare)])
                    self.count += 1
            elif not isinstance(item, Duplicate):
                self.rejected_count += 1
                if len(self.rejected) < REJECTED_KEPT:
                    self.rejected.append(item)
        self._blocks += (f"{line}\n" for line in lines)
        self.count += self._listed.passed_over
        self.notes = self._listed.notes
        if self._frequencies and unscheduled:
            self.notes.append(
                f"{counted(unscheduled, 'seed')} without a known frequency will never be chosen"
            )

    def lines(self) -> Iterator[str]:
        """Each seed once, in the list's order."""
        return itertools.chain.from_iterable(block.split("\n")[:-1] for block in self._text())

    def leads(self) -> Iterator[Entry]:
        return map(lead_in, self.lines())

    def _text(self) -> Iterator[str]:
        if not self._stored:
            yield from self._blocks
            return
        path, digest = self._stored
        if path.exists() and sha256_of(path) == digest:
            with path.open(encoding="utf-8") as file:
                yield from iter(lambda: file.read(1 << 16) + file.readline(), "")
        else:
            chosen = (item for item in self._listed if isinstance(item, Seed) and self._is_chosen(item))
            yield from (f"{line_of(seed.url, seed.bare)}\n" for seed in chosen)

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
