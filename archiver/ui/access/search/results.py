"""One list of hits from several collections."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from archiver.analysis.search.counts import counts_of
from archiver.analysis.search.hits import Hit, hits_of
from archiver.analysis.search.matching import Matches
from archiver.analysis.search.view import Filters, View
from archiver.ui.sites.models import KnownCollection


@dataclass(frozen=True)
class Version:
    time: datetime
    stamp: str  # as replay takes it; empty if only the text is archived


@dataclass(frozen=True)
class Found:
    collection: KnownCollection
    hit: Hit

    @property
    def pieces(self) -> list[tuple[str, bool]]:
        """The snippet, and whether each piece is a match."""
        text = self.hit.snippet
        cuts = [0, *(cut for mark in self.hit.marks for cut in mark), len(text)]
        return [(text[cuts[at] : cuts[at + 1]], bool(at % 2)) for at in range(len(cuts) - 1)]

    @property
    def shown(self) -> Version | None:
        time, replay = self.hit.time, self.hit.replay or ""
        return Version(datetime.fromisoformat(time), replay.partition("/")[0]) if time else None

    @property
    def versions(self) -> list[Version]:
        """Each capture whose text differs from that of the one before."""
        captures = self.hit.captures
        return [
            Version(
                time := datetime.fromisoformat(each.time), f"{time:%Y%m%d%H%M%S}" * (each.offset is not None)
            )
            for at, each in enumerate(captures)
            if not at or each.version != captures[at - 1].version
        ]


class Results:
    """A sequence for a pager. The scores of two indexes cannot be compared, so collections take turns."""

    def __init__(self, views: dict[KnownCollection, View], query: str, filters: Filters) -> None:
        found = [(known, Matches(view, query, filters)) for known, view in views.items()]
        self._matches = dict(sorted(found, key=lambda pair: not len(pair[1].by_address)))
        self.totals = {known: int(np.count_nonzero(each.pages)) for known, each in self._matches.items()}
        self.unarchived = sum(int(np.count_nonzero(each.unarchived)) for _, each in found)
        self.has_address = any(len(each.by_address) for _, each in found)

    def __len__(self) -> int:
        return sum(self.totals.values())

    def __getitem__(self, rows: slice) -> list[Found]:
        ranks = [np.arange(min(total, rows.stop)) for total in self.totals.values()]
        if not ranks:
            return []
        owners = np.repeat(np.arange(len(ranks)), list(map(len, ranks)))
        turns = owners[np.argsort(np.concatenate(ranks), kind="stable")].tolist()
        before, wanted, sources = Counter(turns[: rows.start]), turns[rows], list(self._matches.items())
        hits = {at: hits_of(sources[at][1], count, before[at]) for at, count in Counter(wanted).items()}
        return [Found(sources[at][0], next(hits[at])) for at in wanted]

    def counts(self) -> dict[str, Counter[str]]:
        counts: dict[str, Counter[str]] = {}
        for matches in self._matches.values():
            for name, values in counts_of(matches).items():
                counts.setdefault(name, Counter()).update(values)
        return counts
