"""Hard and soft focus (Chakrabarti, van den Berg and Dom, 1999), by naive Bayes over a tree of classes."""

import math
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence

from archiver.errors import ArchiverError
from archiver.focus.judges import (
    FIRST_PAGES,
    MAX_EXAMPLES,
    folds,
    has_words,
    is_good,
    is_time_to_fit,
    keyword_terms,
)
from archiver.focus.methods.distiller import Distiller
from archiver.focus.page import Page, Visit
from archiver.focus.parts import Examples, Expansion, Judge, Scorer, Strategy
from archiver.focus.topic import Topic
from archiver.focus.vectors import Frequencies, Vector, dot, heaviest

FEATURES = 300  # the terms of a class that count
OWN_SHARE = 0.1  # of a class's word probabilities; the rest is the background's
PRIOR_WORDS, PRIOR_VOCABULARY = 2000, 20_000  # the background before any page is read: all words alike
SHARE_OF_TYPICAL = 0.8  # of a held-out example's evidence, at which a class and the background are level
EXAMPLES_FLOOR, KEYWORDS_FLOOR = 0.08, 0.03  # the least such evidence, in nats a word
SHARPNESS = 4.0  # the log odds of one such amount of evidence
HUB_SCORE = 2.0  # above any relevance

Path = tuple[str, ...]
POSITIVE, NEGATIVE, KEYWORDS = ("/positive",), ("/negative",), ("/keywords",)  # no class has a slash


class TaxonomyJudge(Judge):
    """The probability that a page is in a good class: at each node of the tree, a multinomial model shares
    the node's probability among its children. At the root, the pages found off the topic are one more class.

    Evidence is counted per word, or every long page would be at 0 or 1 and soft focus would have no order.
    """

    saved = ("background", "models", "cut")

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        if not has_words(topic):
            raise ArchiverError(
                "this strategy classifies pages: add `keywords`, `positive` or a good class of `taxonomy` "
                "to the topic"
            )
        self.background = Frequencies()  # of words, not of documents
        # By node: how much each term speaks for it, against the background.
        self.models: dict[str, Vector] = {}
        self.cut = KEYWORDS_FLOOR
        self._leaves: dict[Path, list[Vector]] = {}  # each example as its terms' shares
        self._good: list[Path] = []
        self._children: dict[Path, dict[Path, None]] = {}

    def study(self, examples: Examples) -> None:
        classes: dict[Path, list[Page]] = {POSITIVE: examples.positive, NEGATIVE: examples.negative}
        self._good = [POSITIVE]
        for name, pages in examples.classes.items():
            leaf = (*name.split("/"), "")  # below the class, since it may have subclasses too
            classes[leaf] = pages
            self._good += [leaf] * is_good(self.topic, name)
        for leaf, pages in classes.items():
            if usable := [page.terms for page in pages if page.terms][:MAX_EXAMPLES]:
                self._leaves[leaf] = list(map(_shares, usable))
        if keywords := keyword_terms(self.topic):
            self._leaves[KEYWORDS] = [_shares(keywords)]
            self._good.append(KEYWORDS)
        for leaf in self._leaves:
            for depth in range(len(leaf)):
                self._children.setdefault(leaf[:depth], {})[leaf[: depth + 1]] = None
        self._fit()

    def relevance(self, page: Page) -> float:
        relevance = self._verdict(self.classify(page))
        if page.terms and (relevance < self.threshold or self.background.documents < FIRST_PAGES):
            self.background.add(page.terms.elements())
            if is_time_to_fit(self.background.documents):
                self._fit()
        return relevance

    def classify(self, page: Page) -> dict[Path, float]:
        """The probability of each leaf. The background's is under the empty path."""
        shares, leaves = _shares(page.terms), {}
        pending: list[tuple[Path, float]] = [((), 1.0)]
        while pending:
            node, probability = pending.pop()
            evidence = {} if node else {node: self.cut}
            for child in self._children.get(node, ()):
                evidence[child] = dot(shares, self.models.get("/".join(child), {}))
            best = max(evidence.values())
            odds = {one: math.exp(SHARPNESS * (amount - best) / self.cut) for one, amount in evidence.items()}
            scale = probability / sum(odds.values())
            for child, amount in odds.items():
                if child and child in self._children:
                    pending.append((child, amount * scale))
                else:
                    leaves[child] = amount * scale
        return leaves

    def _verdict(self, leaves: Mapping[Path, float]) -> float:
        return min(sum(leaves.get(leaf, 0.0) for leaf in self._good), 1.0)

    def _fit(self) -> None:
        counts = self.background.counts
        words, prior = counts.total() + PRIOR_WORDS, PRIOR_WORDS / PRIOR_VOCABULARY

        def model(examples: Sequence[Vector]) -> Vector:
            summed: dict[str, float] = {}
            for example in examples:
                for term, share in example.items():
                    summed[term] = summed.get(term, 0.0) + share
            scale = OWN_SHARE / (1 - OWN_SHARE) * words / len(examples)
            ratios = {
                term: math.log1p(scale * share / (counts[term] + prior)) for term, share in summed.items()
            }
            telling = heaviest({term: summed[term] * ratio for term, ratio in ratios.items()}, FEATURES)
            return {term: ratios[term] for term in telling}

        for children in self._children.values():
            for node in children:
                below = [
                    one for leaf, all_ in self._leaves.items() if leaf[: len(node)] == node for one in all_
                ]
                self.models["/".join(node)] = model(below)
        held_out = [
            dot(example, fitted)
            for leaf in self._good
            if len(self._leaves.get(leaf, ())) > 1
            for held, others in folds(self._leaves[leaf])
            for fitted in [model(others)]
            for example in held
        ]
        has_example = any(leaf in self._leaves for leaf in self._good if leaf != KEYWORDS)
        typical = statistics.median(held_out or [0.0])
        self.cut = max(SHARE_OF_TYPICAL * typical, EXAMPLES_FLOOR if has_example else KEYWORDS_FLOOR)


class BestLeafJudge(TaxonomyJudge):
    """A page is relevant if, and only if, its most probable leaf is good."""

    def _verdict(self, leaves: Mapping[Path, float]) -> float:
        relevance = super()._verdict(leaves)
        if max(leaves, key=leaves.__getitem__) in self._good:
            return max(relevance, self.threshold)
        return min(relevance, math.nextafter(self.threshold, 0))


def _shares(terms: Counter[str]) -> Vector:
    total = terms.total()
    return {term: count / total for term, count in terms.items()}


class ParentRelevance(Scorer):
    """The links of a hub, which the distiller has asked for again, go before all others."""

    def scores(self, visit: Visit) -> Sequence[float]:
        return [HUB_SCORE if visit.is_repeat else visit.relevance] * len(visit.page.links)


class HardFocus(Expansion):
    def distance(self, visit: Visit) -> float | None:
        return 0.0 if visit.is_relevant or visit.is_repeat else None


HARD = Strategy(BestLeafJudge, ParentRelevance, HardFocus, (Distiller,))
SOFT = Strategy(TaxonomyJudge, ParentRelevance, scouts=(Distiller,))
