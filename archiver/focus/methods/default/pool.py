"""The links of the pages that the model remembers, and the evidence on each URL that they lead to."""

import numpy as np

from archiver.focus.methods.default.features import FEATURES, Array, totals
from archiver.focus.methods.default.model import EXAMPLES, RECENT, TopicModel
from archiver.focus.methods.default.names import MARKS, NAME_TERMS, marks, name_terms
from archiver.focus.page import Outlink
from archiver.text.terms import Analyzer

URLS = 40_000  # slot 0 is padding
PAGE_LINKS = 200  # the most that are remembered of one page
CONTEXT_CHARACTERS = 300
VOTES = 7


class LinkPool:
    saved: tuple[str, ...] = (
        *("urls", "names", "marks", "free", "targets", "contexts", "own"),
        *("sums", "told", "outcomes", "by_name", "by_mark"),
    )

    def __init__(self) -> None:
        self.urls: list[str] = [""]  # by slot
        self.names = np.zeros((URLS, NAME_TERMS), np.int32)
        self.marks = np.zeros((URLS, MARKS), np.int32)
        self.free: list[int] = []
        self.targets = np.zeros((EXAMPLES + RECENT, PAGE_LINKS), np.int32)  # slots, by the model's row
        self.contexts = np.zeros((EXAMPLES + RECENT, PAGE_LINKS), np.float32)
        self.sums = np.zeros((VOTES, URLS))  # of `_votes`
        self.own = np.zeros(EXAMPLES + RECENT, np.int32)  # the slot of each row's own URL
        self.told = np.zeros(URLS)  # the score that the queue has; NaN once it has left
        self.outcomes = np.full(URLS, np.nan)  # of fetched URLs: how much more relevant than most
        self.by_name = np.zeros(FEATURES, np.float32)  # see `_record`
        self.by_mark = np.zeros(FEATURES, np.float32)
        self._slots: dict[str, int] = {}

    @property
    def slots(self) -> dict[str, int]:
        if not self._slots:  # as after a resume
            self._slots = {url: slot for slot, url in enumerate(self.urls) if url}
        return self._slots

    def admit(self, links: list[Outlink], analyzer: Analyzer) -> Array:
        """The slot of each link. There must be room."""
        slots, found = self.slots, []
        for link in links:
            if (slot := slots.get(link.url)) is None:
                if not self.free:
                    self.free.append(len(self.urls))
                    self.urls.append("")
                slot = slots[link.url] = self.free.pop()
                self.urls[slot], self.told[slot], self.sums[:, slot] = link.url, 0, 0
                self.outcomes[slot] = np.nan
                self._describe(slot, link, analyzer)
            found.append(slot)
        return np.array(found, np.intp)

    def make_room(self, needed: int) -> None:
        """If it is short, forgets the URLs that no remembered page links to, and the worst quarter."""
        if URLS - len(self.urls) + len(self.free) >= needed:
            return
        is_used = self.sums[0] + np.bincount(self.own, minlength=URLS) > 0
        worth = np.where(is_used, np.nan_to_num(self.told, nan=1), -1)[: len(self.urls)]
        worst = np.argsort(worth[1:], kind="stable")[: URLS // 4] + 1
        self.targets[np.isin(self.targets, worst)] = 0
        self.own[np.isin(self.own, worst)] = 0
        self.sums[:, worst] = 0
        for slot in worst.tolist():
            if self.slots.pop(self.urls[slot], None):
                self.urls[slot] = ""
                self.free.append(slot)

    def link(self, model: TopicModel, row: int, slots: Array, contexts: Array) -> None:
        """Adds a page's links to the evidence. Those beyond PAGE_LINKS count until the next recount."""
        kept = np.sort(np.argsort(-contexts, kind="stable")[:PAGE_LINKS])
        self.targets[row] = 0
        self.targets[row, : len(kept)], self.contexts[row, : len(kept)] = slots[kept], contexts[kept]
        self.sums[:, slots] += self._votes(model, np.full(len(slots), row), slots, contexts)

    def signs(self, slots: Array) -> Array:
        """For a pool that knows more of a name: a row for each further sign."""
        return np.zeros((0, len(slots)))

    def read(self, model: TopicModel) -> Array:
        """For a pool that reads names late: the queued slots that it has now read. Asked after every page."""
        return np.zeros(0, np.intp)

    def recount(self, model: TopicModel) -> None:
        """Sums the evidence anew, with what the model now thinks of each page."""
        self.outcomes[self.own] = model.relevance - model.usual
        self.outcomes[0] = np.nan
        rows, order = np.nonzero(self.targets)
        slots = self.targets[rows, order].astype(np.intp)
        votes = self._votes(model, rows, slots, self.contexts[rows, order])
        self.sums = np.array([totals(slots, vote, URLS) for vote in votes], float)
        self.by_name, self.by_mark = self._record(self.names), self._record(self.marks)

    def _describe(self, slot: int, link: Outlink, analyzer: Analyzer) -> None:
        self.names[slot], self.marks[slot] = name_terms(link, analyzer), marks(link)

    def _record(self, ids: Array) -> Array:
        """By feature of `names` or `marks`: the mean outcome of the fetched URLs that have it."""
        own = self.own[~np.isnan(self.outcomes[self.own])]
        record = totals(ids[own], self.outcomes[own, None]) / (totals(ids[own], np.ones(1)) + 1)
        record[0] = 0
        return np.asarray(record, np.float32)

    def _votes(self, model: TopicModel, rows: Array, slots: Array, contexts: Array) -> Array:
        """What each link says about its target. A page's links come together and in order."""
        relevance, siblings = model.relevance[rows], np.bincount(rows)[rows]
        is_known, outcomes = ~np.isnan(self.outcomes[slots]), np.nan_to_num(self.outcomes[slots])
        hub = (np.bincount(rows, outcomes) / (np.bincount(rows, is_known) + 3))[rows]
        neighbours = np.zeros(len(rows))
        for step in (1, 2):
            together = (rows[step:] == rows[:-step]) / step
            neighbours[step:] += outcomes[:-step] * together
            neighbours[:-step] += outcomes[step:] * together
        is_example = relevance * (rows < model.examples)
        shared = 20 / (siblings + 10)
        return np.array([np.ones(len(rows)), relevance, is_example, shared, contexts, hub, neighbours])
