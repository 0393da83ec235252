"""Counters that all workers of a crawl add to. The account "" is the crawl; others are seed URLs."""

from collections import defaultdict

Tallies = dict[str, dict[str, float]]


class Counters:
    def __init__(self) -> None:
        self._stored: Tallies = {}  # includes what is on its way to the store
        self._on_its_way: Tallies = {}
        self._changes: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(int))

    def add(self, name: str, amount: float = 1, account: str = "") -> None:
        self._changes[account][name] += amount

    def get(self, name: str, account: str = "") -> float:
        stored, changes = self._stored.get(account), self._changes.get(account)
        return (stored.get(name, 0) if stored else 0) + (changes.get(name, 0) if changes else 0)

    def unstored(self, name: str, account: str) -> float:
        """What this worker has counted, and the others may not see yet."""
        return sum(part.get(account, {}).get(name, 0) for part in (self._on_its_way, self._changes))

    def totals(self, account: str = "") -> dict[str, float]:
        names = {*self._stored.get(account, ()), *self._changes.get(account, ())}
        return {name: self.get(name, account) for name in names}

    def drain(self) -> Tallies:
        """The changes since the last call, for a commit."""
        changes = {account: dict(names) for account, names in self._changes.items()}
        for account in changes:
            self._stored[account] = self.totals(account)
        self._changes.clear()
        self._on_its_way = changes
        return changes

    def refresh(self, stored: Tallies) -> None:
        """Take the store's totals, which hold everything drained so far and other workers' counts."""
        self._stored.update(stored)
        self._on_its_way = {}
