"""The hosts, domains and URLs in memory: read from the store on demand, written back by each commit.

What is here is newer than the store. Nothing is evicted before the commit that holds its last change
has ended, so whatever is not here can be read from the store.
"""

from collections.abc import Collection, Iterable
from itertools import takewhile

from archiver.frontier.counters import Counters
from archiver.frontier.entry import Entry
from archiver.frontier.host import Domain, Host
from archiver.frontier.queue import END
from archiver.frontier.reasons import cause_of
from archiver.frontier.states import HELD, QUEUED, STORED_AS
from archiver.frontier.store import Batch, HostRow, Store, UrlFields, UrlRow, fingerprint
from archiver.frontier.workbench import Workbench
from archiver.web.urls.domains import RENDER_MARK, domain_of


class Cache:
    def __init__(self, store: Store, counters: Counters) -> None:
        self.hosts: dict[str, Host] = {}
        self.domains: dict[str, Domain] = {}
        self.changed_hosts: set[Host] = set()
        self.changed_domains: set[Domain] = set()
        self.credited_hosts: dict[Host, float] = {}  # since when, earliest first
        self._store, self._counters = store, counters
        self._new_backers: list[UrlFields] = []

    def change(self, entry: Entry, host: Host) -> None:
        host.queue.changed[entry.url] = entry
        self.changed_hosts.add(host)

    def credit(self, entry: Entry, host: Host, now: float) -> None:
        """A change that only moves an entry forward. Many in a row are then stored as one."""
        host.queue.credited.add(entry.url)
        self.credited_hosts.setdefault(host, now)

    def take_credits(self, until: float) -> None:
        """Make changes of the credits at the hosts whose first came by this time."""
        for host in list(takewhile(lambda host: self.credited_hosts[host] <= until, self.credited_hosts)):
            for url in host.queue.credited:
                if (entry := host.queue.entries[url]).is_pending:
                    self.change(entry, host)
            host.queue.credited = set()
            del self.credited_hosts[host]

    async def load_hosts(self, names: Iterable[str]) -> list[Host]:
        """Bring hosts into memory, making those never seen. Returns the ones that were not here."""
        missing = [name for name in names if name not in self.hosts]
        if not missing:
            return []
        if new := list({domain_of(name) for name in missing}.difference(self.domains)):
            for name, data in zip(new, await self._store.domains(new), strict=True):
                self.domains[name] = Domain.decode(name, data) if data else Domain(name)
                if not data:
                    self._counters.add("domains")
                    self.changed_domains.add(self.domains[name])
        for name, data in zip(missing, await self._store.hosts(missing), strict=True):
            domain = self.domains[domain_of(name)]
            self.hosts[name] = Host.decode(name, domain, data) if data else Host(name, domain)
            if not data:
                self._counters.add("hosts", name[0] != RENDER_MARK)
                self.changed_hosts.add(self.hosts[name])
        return [self.hosts[name] for name in missing]

    async def load_entries(self, wanted: Collection[tuple[str, str]]) -> None:
        """Bring into memory those of these (host, URL) pairs that the store knows."""
        if wanted:
            found = await self._store.urls([(host, fingerprint(url)) for host, url in wanted])
            for (host, url), data in zip(wanted, found, strict=True):
                if data:
                    self.hosts[host].queue.adopt(Entry.decode(data, url, host))

    async def read_queues(self, hosts: Collection[Host]) -> None:
        if hosts := dict.fromkeys(hosts):  # a second answer for one queue would pass for its end
            wanted = [(host.name, host.queue.cutoff, host.queue.read_size) for host in hosts]
            for host, stored in zip(hosts, await self._store.queues(wanted), strict=True):
                host.queue.extend([Entry.decode(data, host=host.name) for data in stored])
                if not host.has_work:
                    self.changed_hosts.add(host)

    async def new_backers(self, links: Collection[tuple[Domain, str]]) -> list[Domain]:
        """The target of each (target, source) pair of domains that has never been seen before.

        The pairs share the store's set of seen URLs, under names that no URL has.
        """
        if not links:
            return []
        keys = [(target.name, fingerprint(f"<{source}")) for target, source in links]
        backed = []
        for (target, source), key, seen in zip(links, keys, await self._store.urls(keys), strict=True):
            target.known_backers.add(source)
            if not seen:
                self._new_backers.append(UrlRow(*key, "0"))
                self.changed_domains.add(target)
                backed.append(target)
        return backed

    def encode_changes(self) -> None:
        """Do ahead the slow part of a snapshot, which cannot be broken off."""
        for host in self.changed_hosts:
            if changed := host.queue.changed:
                host.queue.encoded.update(zip(changed, map(_row, changed.values()), strict=True))
                host.queue.changed = {}

    def snapshot(self, workbench: Workbench) -> Batch:
        """All changes since the last snapshot."""
        batch = Batch(urls=self._new_backers, tallies=self._counters.drain())
        self.encode_changes()
        for host in self.changed_hosts:
            batch.urls += host.queue.encoded.values()
            host.queue.encoded = {}
            period, rank = workbench.key(host)
            is_sought = (host.prerequisites or host.first_place() != END) and not host.asleep
            batch.hosts.append(
                HostRow(host.name, host.domain.shard, host.encode(), period, rank if is_sought else None)
            )
        batch.domains = [(domain.name, domain.encode()) for domain in self.changed_domains]
        self.changed_hosts, self.changed_domains, self._new_backers = set(), set(), []
        return batch

    def evict(self, hosts: Iterable[Host]) -> None:
        for host in hosts:
            del self.hosts[host.name]
            self.credited_hosts.pop(host, None)
        in_use = {host.domain for host in self.hosts.values()} | self.changed_domains
        self.domains = {domain.name: domain for domain in in_use}


def _row(entry: Entry) -> UrlFields:
    """A plain tuple is several times as quick to make and to send."""
    key, data = fingerprint(entry.url), entry.encode()
    if STORED_AS.get(entry.state, entry.state) == QUEUED:
        return entry.host, key, data, entry.rank, entry.serial, None
    return entry.host, key, data, None, None, cause_of(entry.reason) if entry.state == HELD else None
