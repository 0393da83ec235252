"""Every URL's outcome is counted for the crawl, its seed and its domain, and written to the journal."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from archiver.frontier import keys, labels, reasons, render_notes
from archiver.frontier.cache import Cache
from archiver.frontier.counters import Counters
from archiver.frontier.entry import PAGE, RENDER, Entry, is_guess
from archiver.frontier.host import Host

BYTES_LEFT_OUT = "bytes-left-out"  # fetched and not stored; they count towards a quota
OUTSIDERS_REMEMBERED = 100_000
LABELLED = "signed"  # captures whose labels were counted
MAX_COUNTS = 100  # for one domain


class Fetch(NamedTuple):
    """A response whose records have been written."""

    status: int
    size: int
    mime: str = ""
    digest: str = ""
    started: float = 0.0
    duration: float = 0.0
    notes: tuple[str, ...] = ()
    warc: str = ""
    warc_end: int = 0
    is_revisit: bool = False
    moved_to: str = ""  # where a seed redirects, if that is outside its scope


def names_of_refusal(role: str, path: str, reason: str, found: Sequence[str]) -> list[str]:
    """What a URL that was not captured is counted under, beside its labels. A guess is never missed."""
    cause = reasons.cause_of(reason)
    names = [f"held/{reasons.GUESS if is_guess(path) else cause}"]
    if found and role == PAGE and reason.endswith(reasons.GIVEN_UP):
        names.append("given-up")
    if labels.TRAP in found:
        names.append(f"cut/{reason.partition(':')[2].removeprefix('nothing-new:')}")
    return names


class Journal(Protocol):
    def captured(self, entry: Entry, fetch: Fetch, now: float) -> None: ...

    def held(self, entry: Entry, now: float) -> None: ...

    def left_out(self, entry: Entry, fetch: Fetch, now: float) -> None: ...


class OutcomeRecorder:
    def __init__(
        self, counters: Counters, cache: Cache, journal: Journal, has_account: Callable[[str], bool]
    ):
        self._counters, self._cache, self._journal, self._has_account = counters, cache, journal, has_account
        self._outsiders: set[int] = set()

    def count(self, entry: Entry, host: Host, name: str, amount: int = 1) -> None:
        self._counters.add(name, amount)
        if self._has_account(entry.seed):
            self._counters.add(name, amount, entry.seed)
        counts = host.domain.counts
        counts[name] = counts.get(name, 0) + amount
        self._cache.changed_domains.add(host.domain)

    def captured(self, entry: Entry, host: Host, fetch: Fetch, now: float) -> None:
        self.count(entry, host, "urls")
        self.count(entry, host, "bytes", fetch.size)
        self._counters.add(f"status/{fetch.status}")
        self._counters.add(LABELLED)
        self._counters.add("revisits", fetch.is_revisit)
        if labels.is_page(entry.role, entry.path, fetch.status, fetch.mime, fetch.notes):
            self.count(entry, host, "pages")
        if found := labels.of_capture(
            entry.url, entry.role, entry.path, fetch.status, fetch.mime, fetch.notes
        ):
            self._count_labels(entry, host, found, 1)
        if entry.is_seed:
            self._counters.add("seeds/captured", not entry.path)
            self._count_for_seed(entry, f"status/{len(entry.path)}/{fetch.status}")
            if fetch.moved_to or entry.path:  # a chain may come back
                self._count_for_seed(entry, f"moved/{len(entry.path)}/{fetch.moved_to}")
        self._journal.captured(entry, fetch, now)

    def rendered(self, render: Entry, queue: Host, fetch: Fetch, now: float) -> None:
        for name in render_notes.counts_of_render(fetch.notes):
            self.count(render, queue, name)
        self._journal.captured(render, fetch, now)

    def held(self, entry: Entry, host: Host, now: float, is_news: bool = True) -> None:
        self._count_held(entry, host, 1)
        if is_news:
            self._journal.held(entry, now)

    def left_out(self, entry: Entry, host: Host, fetch: Fetch, now: float) -> None:
        self._count_held(entry, host, 1)
        self.count(entry, host, BYTES_LEFT_OUT, fetch.size)
        self._journal.left_out(entry, fetch, now)

    def released(self, entry: Entry, host: Host) -> None:
        self._count_held(entry, host, -1)

    def known_seed(self, seed: Entry) -> None:
        """A seed that had been captured before it became one."""
        self._count_for_seed(seed, "known")

    def late_seed(self) -> None:
        """A seed that a link had led to. Unlike `known_seed`, this is told only once."""
        self._counters.add("seeds/captured")

    def outside(self, leads: Iterable[Entry], now: float) -> None:
        """Links to other sites are only logged: the frontier would fill with the rest of the web."""
        for lead in leads:
            if (key := hash(lead.url)) not in self._outsiders:
                if len(self._outsiders) >= OUTSIDERS_REMEMBERED:
                    self._outsiders.clear()
                self._outsiders.add(key)
                self._counters.add("outside")
                self._journal.held(lead, now)

    def _count_held(self, entry: Entry, host: Host, amount: int) -> None:
        cause = reasons.cause_of(entry.reason)
        if entry.role == RENDER:
            self.count(
                entry, host, render_notes.count_of_refusal(entry.reason, entry.has(keys.SIGNATURE)), amount
            )
            return
        if entry.get(keys.REPLACED):
            return
        found = labels.of_refusal(entry.url, entry.role, entry.path, entry.seed, entry.reason)
        held, *details = names_of_refusal(entry.role, entry.path, entry.reason, found)
        self.count(entry, host, held, amount)
        if found:
            self._count_labels(entry, host, found, amount, details)
        if cause == reasons.TRAP:
            counts, name = host.domain.counts, entry.reason.replace(":", "/", 1)
            name = name if name in counts or len(counts) < MAX_COUNTS else "trap/other"
            counts[name] = counts.get(name, 0) + amount
        if entry.is_seed:
            self._count_for_seed(entry, f"held/{len(entry.path)}/{cause}", amount)

    def _count_labels(
        self, entry: Entry, host: Host, found: Sequence[str], amount: int, details: Sequence[str] = ()
    ) -> None:
        counts = host.domain.counts
        details = [
            name for name in details if name in counts or name == "given-up" or len(counts) < MAX_COUNTS
        ]
        names = [*(f"sign/{label}" for label in found), *details]
        for name in names:
            counts[name] = counts.get(name, 0) + amount
        if labels.ERROR in found:
            self._counters.add(f"sign/{labels.ERROR}", amount)
        if self._has_account(entry.seed):
            if not labels.is_own(entry.url, entry.path, entry.seed):
                names = [f"sign/{label}" for label in labels.as_foreign(found)]
            for name in names:
                self._counters.add(name, amount, entry.seed)
            if entry.is_seed:
                self._count_for_seed(entry, f"sign/{len(entry.path)}/{found[0]}", amount)

    def _count_for_seed(self, entry: Entry, what: str, amount: int = 1) -> None:
        if self._has_account(entry.seed):
            self._counters.add(f"seed/{what}", amount, entry.seed)
