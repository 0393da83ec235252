"""Angkawattanawit and Rungsawang (2002): crawl again with what an earlier crawl has taught."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path

from archiver.focus.judgements import NAME
from archiver.focus.judges import fitting_judge, keyword_terms, positive_pages
from archiver.focus.methods.knowledge import Knowledge
from archiver.focus.page import Visit
from archiver.focus.parts import Advice, Examples, Scorer, Scout, Strategy
from archiver.focus.topic import Topic
from archiver.focus.vectors import Vector, centroid, cosine, heaviest, unit

KEYWORDS = 50  # from each source
ANCHOR_WEIGHT, PARENT_WEIGHT, PREDICTION_WEIGHT = 0.25, 0.25, 0.5
UNKNOWN = 0.25  # the prediction for a new URL: behind those that were relevant, ahead of those that were not

Recall = Callable[[Topic], Knowledge]


class LearnableScorer(Scorer):
    """Weighs the anchor's similarity to the keywords, the parent's relevance, and the URL's earlier one."""

    def __init__(self, topic: Topic, recall: Recall) -> None:
        super().__init__(topic)
        self._knowledge = recall(topic)
        self._keywords: Vector = {}

    def study(self, examples: Examples) -> None:
        terms = self.topic.analyzer.terms
        learnt: Counter[str] = Counter()
        for label, count in self._knowledge.labels.items():
            learnt.update(dict.fromkeys(terms(label), count))
        shown = centroid(unit(page.terms) for page in positive_pages(self.topic, examples))
        sources = keyword_terms(self.topic), shown, learnt
        self._keywords = centroid(unit(heaviest(source, KEYWORDS)) for source in sources)

    def scores(self, visit: Visit) -> Sequence[float]:
        terms, predictions = self.topic.analyzer.terms, self._knowledge.predictions
        return [
            ANCHOR_WEIGHT * cosine(unit(Counter(terms(link.anchor))), self._keywords)
            + PARENT_WEIGHT * visit.relevance
            + PREDICTION_WEIGHT * predictions.get(link.url, UNKNOWN)
            for link in visit.page.links
        ]


class SeedScout(Scout):
    """Starts the crawl at the earlier one's best hubs and authorities."""

    saved = ("_has_advised",)

    def __init__(self, topic: Topic, recall: Recall) -> None:
        super().__init__(topic)
        self._seeds = recall(topic).seeds
        self._has_advised = False

    def advise(self, is_idle: bool) -> Advice:
        seeds = () if self._has_advised else self._seeds
        self._has_advised = True
        return Advice(seeds=seeds)


def knowing(knowledge: Knowledge) -> Strategy:
    """For simulations: the strategy with this knowledge, in place of that of the topic's earlier crawl."""
    return _strategy(lambda _: knowledge)


def _strategy(recall: Recall) -> Strategy:
    scorer, scout = partial(LearnableScorer, recall=recall), partial(SeedScout, recall=recall)
    return Strategy(fitting_judge, scorer, scouts=(scout,))


def _earlier(topic: Topic) -> Knowledge:
    if topic.earlier is None:
        return Knowledge()
    path = topic.earlier / NAME
    return _read(topic.earlier, path.stat().st_size if path.is_file() else 0)


@lru_cache(maxsize=1)
def _read(folder: Path, _size: int) -> Knowledge:
    """Once for both parts, and again if that crawl has grown."""
    return Knowledge.from_crawl(folder)


STRATEGY = _strategy(_earlier)
