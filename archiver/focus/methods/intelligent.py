"""Aggarwal, Al-Garawi and Yu (2001): learn what leads to pages that satisfy any predicate.

Each kind of evidence gives an interest ratio: how many times likelier than usual it makes a hit. Nothing
assumes that hits link to hits.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TypedDict

from archiver.focus.judges import fitting_judge
from archiver.focus.methods.memory import Tally, UrlNotes, url_tokens
from archiver.focus.page import Visit
from archiver.focus.parts import Scorer, Strategy
from archiver.focus.topic import Topic

SIGNIFICANCE = 2.0  # standard deviations from the usual rate, below which a word or token is ignored
WORDS_PER_PAGE = 50
PARENTS_PER_URL = 8
REMEMBERED_URLS = 100_000
REMEMBERED_PARENTS = 20_000
FEATURES = 100_000
RESCORED_PER_PAGE = 100
DOUBT = 1.0  # cases' worth of belief that evidence tells nothing, which keeps a ratio above 0
KINDS = 4  # content, URL tokens, parents, siblings


class Parent(TypedDict):
    words: str
    outcome: str  # "hit" or "miss"
    children: int  # that were judged
    hits: int  # among those


class InterestScorer(Scorer):
    saved = ("_words", "_tokens", "_links", "_parents", "_waiting", "_judged", "_sizes", "_uses")
    revises = True

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        self._words, self._tokens, self._links = Tally(FEATURES), Tally(FEATURES), Tally(FEATURES)
        self._parents: UrlNotes[Parent] = UrlNotes(REMEMBERED_PARENTS)
        self._waiting: UrlNotes[list[str]] = UrlNotes(REMEMBERED_URLS)  # the parents of each candidate
        self._judged: UrlNotes[bool] = UrlNotes(REMEMBERED_URLS)
        self._sizes, self._uses = [0.0] * KINDS, [0] * KINDS  # of each kind's log ratios
        self._telling: dict[str, dict[str, float]] = {}  # by a parent's words, until the next lesson

    def scores(self, visit: Visit) -> Sequence[float]:
        page = visit.page
        self._learn(visit)
        words = " ".join(term for term, _ in page.terms.most_common(WORDS_PER_PAGE))
        known = [self._judged.notes[link.url] for link in page.links if link.url in self._judged.notes]
        outcome = "hit" if visit.is_relevant else "miss"
        self._parents.put(
            page.url, Parent(words=words, outcome=outcome, children=len(known), hits=sum(known))
        )
        for is_hit in known:
            self._links.add([outcome], is_hit)
        return [
            0.0 if link.url in self._judged.notes else self._meet(link.url, page.url) for link in page.links
        ]

    def review(self) -> Mapping[str, float]:
        turn = self._waiting.turn(RESCORED_PER_PAGE)
        return {url: self._priority(url, parents) for url, parents in turn.items()}

    def forget(self, url: str) -> None:
        self._waiting.notes.pop(url, None)

    def _meet(self, url: str, parent: str) -> float:
        parents = list(dict.fromkeys([*self._waiting.notes.get(url, ()), parent]))[-PARENTS_PER_URL:]
        self._waiting.put(url, parents)
        return self._priority(url, parents)

    def _learn(self, visit: Visit) -> None:
        urls, is_hit = (visit.linked_as, visit.page.url), visit.is_relevant
        parents = self._known(chain.from_iterable(self._waiting.notes.pop(url, ()) for url in urls))
        self._words.add((word for parent in parents for word in parent["words"].split()), is_hit)
        self._tokens.add(url_tokens(visit.linked_as), is_hit)
        for parent in parents:
            self._links.add([parent["outcome"]], is_hit)
            parent["children"] += 1
            parent["hits"] += is_hit
        for url in urls:
            self._judged.put(url, is_hit)
        self._telling.clear()

    def _known(self, urls: Iterable[str]) -> list[Parent]:
        return [self._parents.notes[url] for url in urls if url in self._parents.notes]

    def _priority(self, url: str, parent_urls: list[str]) -> float:
        """The log ratios, weighted so that each kind counts the same on average. From 0 to 1."""
        parents, total = self._known(parent_urls), 0.0
        tokens = sum(_significant(self._tokens, url_tokens(url)).values())
        evidence = self._content(parents), tokens, self._linkage(parents), self._siblings(parents)
        for kind, ratio in enumerate(evidence):
            if ratio:
                self._sizes[kind] += abs(ratio)
                self._uses[kind] += 1
                total += ratio * self._uses[kind] / self._sizes[kind]
        return 0.5 + 0.5 * total / (KINDS + abs(total))

    def _content(self, parents: list[Parent]) -> float:
        ratios: dict[str, float] = {}
        for words in (parent["words"] for parent in parents):
            if words not in self._telling:
                self._telling[words] = _significant(self._words, words.split())
            ratios |= self._telling[words]
        return sum(ratios.values())

    def _linkage(self, parents: list[Parent]) -> float:
        links, usual = self._links, self._links.rate
        return sum(math.log(links.rate_with(parent["outcome"], usual, DOUBT) / usual) for parent in parents)

    def _siblings(self, parents: list[Parent]) -> float:
        expected = self._tokens.rate * sum(parent["children"] for parent in parents)
        return math.log((sum(parent["hits"] for parent in parents) + DOUBT) / (expected + DOUBT))


def _significant(tally: Tally, features: Iterable[str]) -> dict[str, float]:
    """The log of the interest ratio of each feature whose rate of hits is unlikely to be chance."""
    usual, ratios = tally.rate, {}
    for feature in features:
        cases, hits = tally.counts.get(feature, (0, 0))
        if abs(hits - cases * usual) > SIGNIFICANCE * math.sqrt(cases * usual * (1 - usual)):
            ratios[feature] = math.log(tally.rate_with(feature, usual, DOUBT) / usual)
    return ratios


STRATEGY = Strategy(fitting_judge, InterestScorer)
