"""How a focused crawl went, by its own judge: harvest and loss over time, the best pages, hosts and terms."""

import heapq
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from archiver.focus.judgements import Judgement, read_judgements
from archiver.report.model import Axis, Column, Figure, Figures, Note, Plot, Section, Series, Table
from archiver.web.urls import host_of

LISTED = 100
MOST_MARKS = 200
LEAST_STRETCH = 20  # pages, for a rate that means something
MOST_TERMS = 200_000
LONGEST_GAP = 600.0  # seconds between two pages; a longer one is a stop between runs
CAVEAT = (
    "Relevance here is the model's own judgement, and no person has checked it. "
    "Read some of the best pages before relying on these rates."
)


class _Mark(NamedTuple):
    pages: int
    relevant: int
    seconds: float


class _Judged:
    def __init__(self, judgements: Iterable[Judgement]) -> None:
        self.end = _Mark(0, 0, 0.0)
        self.marks, self._stride = [self.end], LEAST_STRETCH
        self.left_out = 0
        self.best: list[tuple[float, str, str]] = []
        self.hosts: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
        self.terms: dict[bool, Counter[str]] = {True: Counter(), False: Counter()}
        last = None
        for judgement in judgements:
            gap = judgement.time - last if last else 0.0
            self._advance(judgement.is_relevant, gap if 0 < gap < LONGEST_GAP else 0.0)
            self._count(judgement)
            last = judgement.time
        if len(self.marks) > 1 and self.end.pages - self.marks[-1].pages < self._stride / 2:
            self.marks.pop()
        self.marks += [self.end] * (self.end.pages > 0)

    def _advance(self, is_relevant: bool, seconds: float) -> None:
        self.end = _Mark(self.end.pages + 1, self.end.relevant + is_relevant, self.end.seconds + seconds)
        if self.end.pages % self._stride == 0:
            self.marks.append(self.end)
            if len(self.marks) > MOST_MARKS:
                self.marks, self._stride = self.marks[::2], self._stride * 2

    def _count(self, judgement: Judgement) -> None:
        is_relevant = judgement.is_relevant
        self.left_out += not judgement.is_stored
        self.hosts[is_relevant][host_of(judgement.url)] += 1
        self.terms[is_relevant].update(set(judgement.terms))
        if len(self.terms[is_relevant]) > MOST_TERMS:
            self.terms[is_relevant] = Counter(dict(self.terms[is_relevant].most_common(MOST_TERMS // 2)))
        if is_relevant:
            add = heapq.heappush if len(self.best) < LISTED else heapq.heappushpop
            add(self.best, (judgement.relevance, judgement.url, judgement.title))


def focus_sections(crawl: Path) -> list[Section]:
    """Empty for a crawl that judged no page."""
    judged = _Judged(read_judgements(crawl))
    pages, relevant, _ = judged.end
    if not pages:
        return []
    figures = [
        Figure("Pages judged", pages),
        Figure("On topic", relevant),
        Figure("Harvest rate", relevant / pages, "share"),
        Figure("Loss rate", 1 - relevant / pages, "share"),
        *([Figure("Left out of the WARC", judged.left_out)] if judged.left_out else []),
    ]
    best = Table(
        "best_pages",
        "Best pages",
        [Column("Page", "url"), Column("Title"), Column("Relevance", "number")],
        [(url, title, round(relevance, 3)) for relevance, url, title in sorted(judged.best, reverse=True)],
    )
    tables = [best, _hosts(judged), _terms(judged)]
    return [Section("Topic", [Note(CAVEAT, "warning"), Figures(figures), *_plots(judged.marks), *tables])]


def _plots(marks: list[_Mark]) -> list[Plot]:
    lately = [(b, (b.relevant - a.relevant) / (b.pages - a.pages)) for a, b in pairwise(marks)]
    so_far = [(mark, mark.relevant / mark.pages) for mark in marks[1:]]
    rate = Axis("Share of pages", "share")
    over_time = [
        Series("Harvest rate", [(mark.seconds, share) for mark, share in so_far]),
        Series("Loss rate", [(mark.seconds, 1 - share) for mark, share in so_far]),
    ]
    by_pages = [
        Series(name, [(mark.pages, share) for mark, share in shares])
        for name, shares in (("So far", so_far), ("In the last stretch", lately))
    ]
    return [
        Plot("rates", "Harvest and loss over time", Axis("Time", "duration"), rate, over_time),
        Plot(
            "harvest",
            "Harvest rate by pages",
            Axis("Pages judged", "count"),
            rate,
            by_pages,
            "When the last stretches stay low, the topic is exhausted.",
        ),
    ]


def _hosts(judged: _Judged) -> Table:
    others = judged.hosts[False]
    return Table(
        "best_hosts",
        "Best hosts",
        [Column("Host"), Column("On topic", "count"), Column("Pages", "count"), Column("Share", "share")],
        [
            (host, n, n + others[host], n / (n + others[host]))
            for host, n in judged.hosts[True].most_common(LISTED)
        ],
    )


def _terms(judged: _Judged) -> Table:
    pages, relevant, _ = judged.end
    shares = [
        (term, n / relevant, judged.terms[False][term] / max(pages - relevant, 1))
        for term, n in judged.terms[True].items()
    ]
    telling = heapq.nsmallest(LISTED, shares, key=lambda row: (row[2] - row[1], row[0]))
    return Table(
        "best_terms",
        "Best terms",
        [Column("Term"), Column("Pages on topic", "share"), Column("Other pages", "share")],
        [row for row in telling if row[1] > row[2]],
        "The share of pages that have the word among their most frequent, by the largest difference.",
    )
