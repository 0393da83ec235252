"""What one crawl's folder knows about a URL."""

import asyncio
from functools import cached_property
from pathlib import Path
from typing import Any

from archiver.collection.indexes.search import mapped
from archiver.crawls.control import Steering, read_commands
from archiver.crawls.folder import (
    FRONTIER,
    LOG,
    copies_of,
    has_finished,
    is_on_redis,
    job_of,
    latest_run,
    patched_by,
    state_of,
    summary_of,
)
from archiver.crawls.inheritance import Terms
from archiver.crawls.kept_lists import kept_exclusions, kept_seeds
from archiver.crawls.log import LogLine
from archiver.crawls.losses import unlogged
from archiver.crawls.machines import why_partial
from archiver.crawls.store import open_store
from archiver.curation.why.answer import Hop
from archiver.curation.why.log_search import Logged, logged, logged_near
from archiver.errors import ArchiverError
from archiver.frontier.entry import Entry
from archiver.frontier.states import HELD
from archiver.frontier.store import fingerprint
from archiver.seeds import Seed
from archiver.web.urls import host_of

MAX_SEED_BYTES = 1 << 20  # a registry's list takes too long to read for one answer

_KINDS = {"": "seed", "L": "link", "E": "embed", "R": "redirect", "P": "prerequisite", "M": "sitemap"}
_KINDS["X"] = "guess"


class CrawlFiles:
    def __init__(self, folder: Path) -> None:
        self.folder, self.name, self._log = folder, folder.name, folder / LOG
        self._lines: dict[str, list[Logged]] = {}
        self._entries: dict[str, Entry | None] = {}
        self._seeds_at: dict[str, set[str]] = {}
        self._obstacle = ""  # why the frontier cannot be asked

    @cached_property
    def state(self) -> dict[str, Any]:
        return state_of(self.folder)

    @cached_property
    def harvest(self) -> "CrawlFiles":
        """The crawl whose terms it keeps to: itself, unless it is a patch."""
        name = patched_by(self.folder)
        return CrawlFiles(self.folder.with_name(name)) if name else self

    @property
    def has_short_seed_list(self) -> bool:
        sizes = [path.stat().st_size for path in copies_of(self.folder, "seeds")]
        return bool(sizes) and max(sizes) <= MAX_SEED_BYTES

    @cached_property
    def settings(self) -> dict[str, Any]:
        return latest_run(self.folder)

    @cached_property
    def seeds(self) -> dict[str, Seed]:
        """Empty if the list is too long or unreadable."""
        try:
            paths = [
                path for path in copies_of(self.folder, "seeds") if path.stat().st_size <= MAX_SEED_BYTES
            ]
            lines = (line for path in paths for line in kept_seeds(path))
            return {seed.url: seed for seed in lines if isinstance(seed, Seed)}
        except ArchiverError:
            return {}

    @cached_property
    def exclusions(self) -> list[str]:
        copies = copies_of(self.folder, "exclusions")
        return kept_exclusions(copies[-1]) if copies else []

    def steering(self, until: float = float("inf")) -> Steering:
        """What `archiver control` had put in force by that time."""
        return Steering(command for command in read_commands(self.folder) if command.serial / 1e9 <= until)

    def lines(self, url: str) -> list[Logged]:
        if url not in self._lines:
            with mapped(self._log) as log:
                self._lines[url] = logged(log, url)
        return self._lines[url]

    def posts(self, url: str) -> list[Logged]:
        """The lines about a script's POSTs to the URL."""
        with mapped(self._log) as log:
            return logged(log, f"{url}#POST-", is_prefix=True)

    def waiting(self, url: str, host: str = "") -> Entry | None:
        """The URL's entry in the frontier, if it has yet to be fetched."""
        entry = self._entry(url, host)
        return entry if entry and entry.is_pending else None

    def is_unreached_seed(self, url: str) -> bool:
        """Whether the seed list has it, though the crawl ended before it had taken up all its seeds."""
        job, host = job_of(self.folder), host_of(url)
        if self.harvest is not self or "refresh" in job or has_finished(self.folder):
            return False
        if host not in self._seeds_at:  # the list may be long, so it is read once for each host
            seeds = Terms(self.folder, job, latest_run(self.folder)).seed_urls()
            self._seeds_at[host] = {seed for seed in seeds if host in seed}
        return url in self._seeds_at[host]

    def ended_elsewhere(self, url: str) -> Entry | None:
        """The URL's entry in a shared frontier, if another machine had the last word on it."""
        if not (self._is_on_redis and (entry := self._entry(url))) or entry.is_pending:
            return None
        if entry.state == HELD:
            return None if self.lines(url) else entry
        # A URL without its session id is marked done too, at depth 0, though nobody fetched it.
        return entry if entry.depth or why_partial(self.folder) else None

    def obstacle(self) -> str:
        """Why the frontier could not be asked, unless the log has all that it would have said."""
        if self._obstacle and self.state.get("finished"):
            return self._obstacle if unlogged(summary_of(self.folder).get("totals", {}), self.folder) else ""
        return self._obstacle

    def hops(self, url: str, hop_path: str, via: str, seed: str, offset: int | None = None) -> list[Hop]:
        """The way from the seed. Where the log has a gap or a cycle, it jumps to the seed."""
        hops = {url: kind_of(hop_path)}
        with mapped(self._log) as log:
            offset = len(log) if offset is None else offset
            while hop_path and via and via not in hops:
                if not (parent := logged_near(log, via, offset)):
                    hops[via] = "unknown"
                    break
                offset, hop_path = parent.offset, parent.line.hop_path
                hops[via], via = kind_of(hop_path), parent.line.via
        if hop_path and seed and seed != url:
            hops.pop(seed, None)
            hops[seed] = "seed"
        return [Hop(*hop) for hop in reversed(hops.items())]

    def hops_of(self, found: Logged) -> list[Hop]:
        line = found.line
        return self.hops(line.url, line.hop_path, line.via, line.seed, found.offset)

    @cached_property
    def _is_on_redis(self) -> bool:
        return is_on_redis(self.folder)

    @cached_property
    def _has_work_left(self) -> bool:
        """A crawl that its time limit ended counts as finished, and still has its queues."""
        is_timed_out = summary_of(self.folder).get("stop_reason") == "time"
        return not self.state.get("finished") or (is_timed_out and (self.folder / FRONTIER).exists())

    def _entry(self, url: str, host: str = "") -> Entry | None:
        is_worth_asking = not self._obstacle and (self._is_on_redis or self._has_work_left)
        if url not in self._entries and is_worth_asking:
            try:
                self._entries[url] = asyncio.run(self._stored(url, host or host_of(url)))
            except ArchiverError as error:
                self._obstacle = str(error).rstrip(".")
        return self._entries.get(url)

    async def _stored(self, url: str, host: str) -> Entry | None:
        async with open_store(self.folder) as store:
            [data] = await store.urls([(host, fingerprint(url))])
        return Entry.decode(data, url, host) if data else None


def note_of(line: LogLine, name: str) -> str | None:
    """The value of the annotation `name:VALUE`."""
    return next((note.partition(":")[2] for note in line.annotations if note.startswith(f"{name}:")), None)


def kind_of(hop_path: str) -> str:
    return _KINDS.get(hop_path[-1:], "unknown")
