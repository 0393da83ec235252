"""Scores a URL by the chance that it is relevant, from all its parents, its name and its place."""

from collections.abc import Mapping, Sequence

import numpy as np

from archiver.errors import ArchiverError
from archiver.focus.methods.default.encoded_pool import ENCODED_WEIGHTS, EncodedPool
from archiver.focus.methods.default.features import FEATURES, Array, features, sigmoid, totals
from archiver.focus.methods.default.judge import LearningJudge
from archiver.focus.methods.default.pool import CONTEXT_CHARACTERS, LinkPool
from archiver.focus.methods.default.semantic_pool import SEMANTIC_WEIGHTS, SemanticPool
from archiver.focus.methods.default.signs import WEIGHTS, signs
from archiver.focus.page import Outlink, Visit
from archiver.focus.parts import Judge, Scorer
from archiver.focus.topic import Topic
from archiver.focus.word_vectors.encoder import Encoder

LEARNING_RATE = 0.02
LEASH = 0.005  # pulls the weights back to where they began
IN_A_MENU = -1.0  # as a context
MOST_LINKS = 5000  # of one page; the others get the lowest score
MOST_CHANGES = 300  # in one review
LEAST_CHANGE = 0.01


class EvidenceScorer(Scorer):
    revises = True
    saved = ("pool", "weights", "reviewed_at")

    def __init__(self, topic: Topic) -> None:
        super().__init__(topic)
        self.pool, weights = _pool(topic)
        self._first_weights = np.array([*weights.values()])
        self._is_keyword = np.zeros(FEATURES, bool)
        self.weights = self._first_weights.copy()
        self.reviewed_at = 0

    def meet(self, judge: Judge) -> None:
        if not isinstance(judge, LearningJudge):
            raise ArchiverError("EvidenceScorer needs LearningJudge as its strategy's judge")
        self._judge = judge
        self._is_keyword[features(term for phrase in judge.hints.phrases for term in phrase)] = True

    def scores(self, visit: Visit) -> Sequence[float]:
        pool, links = self.pool, visit.page.links[:MOST_LINKS]
        self._learn(visit)
        pool.make_room(len(links) + 1)
        itself = Outlink(visit.linked_as, visit.page.title)
        [pool.own[self._judge.row]] = pool.admit([itself], self.topic.analyzer)
        self.forget(visit.linked_as)
        self.forget(visit.page.url)
        slots = pool.admit(links, self.topic.analyzer)
        pool.link(self._judge.model, self._judge.row, slots, self._contexts(links))
        scores = sigmoid(self.weights @ self._signs(slots))
        pool.told[slots] = np.where(np.isnan(pool.told[slots]), np.nan, scores)
        return [*scores.tolist(), *[0.0] * (len(visit.page.links) - len(links))]

    def review(self) -> Mapping[str, float]:
        pool, model = self.pool, self._judge.model
        slots = pool.read(model)
        # The examples bring no refit, yet their names show what to look for.
        if self.reviewed_at != self._judge.fitted_at or (len(slots) and not model.pages):
            self.reviewed_at = self._judge.fitted_at
            pool.recount(model)
            slots = np.flatnonzero((pool.sums[0] > 0) & ~np.isnan(pool.told))
        elif not len(slots):
            return {}
        scores, told = sigmoid(self.weights @ self._signs(slots)), pool.told[slots]
        # A change matters most near the head of the queue.
        change = np.abs(scores**2 - told**2) * (np.abs(scores - told) > LEAST_CHANGE * told)
        changed = np.flatnonzero(change)
        changed = changed[np.argsort(-change[changed], kind="stable")[:MOST_CHANGES]]
        pool.told[slots[changed]] = scores[changed]
        return {pool.urls[slot]: float(pool.told[slot]) for slot in slots[changed]}

    def forget(self, url: str) -> None:
        if slot := self.pool.slots.get(url):
            self.pool.told[slot] = np.nan

    def _learn(self, visit: Visit) -> None:
        """One step of logistic regression, with the judge as the teacher."""
        slot = self.pool.slots.get(visit.linked_as)
        if not slot or visit.is_example or visit.is_repeat:
            return
        shown = self._signs(np.array([slot]))[:, 0]
        error = visit.relevance - sigmoid(self.weights @ shown)
        self.weights = (
            self.weights + LEARNING_RATE * error * shown + LEASH * (self._first_weights - self.weights)
        )

    def _contexts(self, links: list[Outlink]) -> Array:
        """How much the words in and around each anchor belong to the topic. A menu's do not."""
        analyze = self.topic.analyzer.terms
        texts = [analyze(f"{link.anchor} {link.context}"[:CONTEXT_CHARACTERS]) for link in links]
        ids, sizes = features(term for text in texts for term in text), np.array([*map(len, texts)], int)
        worth = self._judge.model.affinity[ids] + self._is_keyword[ids]
        fit = 4 * totals(np.repeat(np.arange(len(links)), sizes), worth, len(links)) / (sizes + 5)
        return np.where([link.url in self._judge.menu for link in links], IN_A_MENU, fit)

    def _signs(self, slots: Array) -> Array:
        return np.vstack(
            [signs(self._judge.model, self.pool, self._is_keyword, slots), self.pool.signs(slots)]
        )


def _pool(topic: Topic) -> tuple[LinkPool, dict[str, float]]:
    """With the first weights of its signs."""
    if isinstance(topic.vectors, Encoder):
        return EncodedPool(topic.vectors), ENCODED_WEIGHTS
    return (SemanticPool(topic.vectors), SEMANTIC_WEIGHTS) if topic.vectors else (LinkPool(), WEIGHTS)
