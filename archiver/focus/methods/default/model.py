"""The topic as the examples and the latest pages show it. Each refit judges those pages anew."""

from collections import Counter

import numpy as np

from archiver.focus.methods.default.features import FEATURES, Array, features, sigmoid, totals
from archiver.focus.page import Page

EXAMPLES = 200  # rows that are kept for good, at most
RECENT = 600  # rows that are used in turn
TERMS, LINKS = 260, 60  # the features of a row: a page's best terms, then its URL and links
LINK_WEIGHT = 0.45  # the length of a vector's links against that of its terms
SELF_TRAINING = 0.75  # the most that pages judged relevant can weigh in the topic; examples have the rest
DOUBT = 5.0  # so many pages make a centroid half trusted
FLOOR = 0.004  # similarities below this are noise
SHORT = 50.0  # keeps the few features of a short page from weighing much
# The log odds of relevance that each sign adds.
CALIBRATION = {
    "constant": -0.61,
    "nearer to the topic than to the rest": 1.79,
    "as near to the examples as they are to each other": 0.88,
    "nearer to the topic than the rest is": 1.7,
}
HINT_ALONE, HINT_BESIDE_EXAMPLES = 7.0, 4.0  # the log odds between no hint and a full one


class TopicModel:
    calibration = CALIBRATION
    saved: tuple[str, ...] = (
        *("ids", "counts", "given", "hints", "relevance", "examples", "pages", "frequency"),
        *("anchor", "topic", "rest", "affinity", "typical", "trust"),
    )

    def __init__(self) -> None:
        rows = EXAMPLES + RECENT
        self.ids = np.zeros((rows, TERMS + LINKS), np.int32)
        self.counts = np.zeros((rows, TERMS + LINKS), np.float32)
        self.given = np.full(rows, np.nan)  # the curator's or the predicate's word
        self.hints = np.full(rows, np.nan)
        self.relevance = np.zeros(rows)
        self.examples = self.pages = 0
        self.frequency = np.zeros(FEATURES, np.int32)  # in how many pages
        self.anchor = np.zeros(FEATURES, np.float32)  # the centroid of the examples
        self.topic = np.zeros(FEATURES, np.float32)  # of those and the pages judged relevant
        self.rest = np.zeros(FEATURES, np.float32)
        # Above 0 if a feature's pages are more relevant than most.
        self.affinity = np.zeros(FEATURES, np.float32)
        # Similarities: of the examples to the anchor, and of the topic and the rest to the topic.
        self.typical = [FLOOR] * 3
        self.trust = 0.0  # in the centroid of the rest

    @property
    def rows(self) -> int:
        return self.examples + min(self.pages, RECENT)

    @property
    def next_row(self) -> int:
        return self.examples + self.pages % RECENT

    @property
    def usual(self) -> float:
        """The relevance of most pages."""
        return float(self.relevance.sum() / (self.rows + DOUBT))

    def read(self, page: Page, repeated: str) -> None:
        """For a model that knows more of a page: the one that is added next, and what its site repeats."""

    def add(self, terms: Counter[str], urls: list[str], hint: float, given: float, is_example: bool) -> int:
        """Judges a page and gives its row. Examples come first. NaN stands for no hint, or nothing given."""
        row = self.next_row
        if is_example:
            self.examples += 1
        else:
            self.pages += 1
        self.ids[row], self.counts[row] = 0, 0
        self._fill(row, 0, TERMS, features(terms), 1 + np.log(np.fromiter(terms.values(), float)))
        self._fill(row, TERMS, LINKS, features(urls), np.ones(len(urls)))
        self.hints[row], self.given[row] = hint, given
        here = slice(row, row + 1)
        ids, vector = self.ids[here], self._vectors(here)
        self._judge(here, *((vector * center[ids]).sum(1) for center in (self.anchor, self.topic, self.rest)))
        return row

    def rarity(self, ids: Array) -> Array:
        return np.asarray(
            np.log((self.examples + self.pages + 30) / (self.frequency[ids] + 1), dtype=np.float32)
        )

    def refit(self) -> None:
        rows = slice(self.rows)
        ids, vectors, relevance = self.ids[rows].astype(np.intp), self._vectors(rows), self.relevance[rows]
        own = (vectors**2).sum(1)

        def centroid(weights: Array) -> tuple[Array, Array]:
            """With each row's similarity to it, leaving the row itself out: no page vouches for itself."""
            center = totals(ids, vectors * weights[:, None]).astype(np.float32)
            near = (vectors * center[ids]).sum(1) - weights * own
            return center, np.maximum(near, 0) / np.maximum(1 - weights, 0.1)

        anchors = np.nan_to_num(self.given[rows])
        if not self._has_examples():
            anchors = np.where(np.isnan(self.given[rows]), np.nan_to_num(self.hints[rows]) ** 3, anchors)
        anchors = anchors / max(anchors.sum(), 0.1)
        learned = relevance**2 * np.isnan(self.given[rows])
        learned = SELF_TRAINING * learned / (learned.sum() + DOUBT)
        weights = learned + anchors * (1 - learned.sum())
        others = (1 - relevance) * np.where(self.given[rows] == 0, DOUBT, 1)
        self.trust = float(others.sum() / (others.sum() + 2))
        others /= others.sum() + 2
        (self.anchor, anchored), (self.topic, near), (self.rest, far) = map(
            centroid, (anchors, weights, others)
        )
        self.typical = [max(float(one), FLOOR) for one in (anchored @ anchors, near @ weights, near @ others)]
        self._fit(weights, others)
        self._judge(rows, anchored, near, far)
        excess = totals(ids, (relevance - self.usual)[:, None])
        self.affinity = (excess / (np.bincount(ids.ravel(), minlength=FEATURES) + 2)).astype(np.float32)
        self.affinity[0] = 0

    def _fit(self, weights: Array, others: Array) -> None:
        """For a model that knows more of a page: each row's share in the topic and in the rest."""

    def _has_examples(self) -> bool:
        return bool(self.given[: self.examples].any())

    def _fill(self, row: int, start: int, room: int, ids: Array, counts: Array) -> None:
        self.frequency[ids] += 1
        worth = counts * self.rarity(ids) * np.where(self.frequency[ids] > 1, 1, 0.5)
        best = np.argsort(-worth, kind="stable")[:room]
        self.ids[row, start : start + len(best)] = ids[best]
        self.counts[row, start : start + len(best)] = counts[best]

    def _vectors(self, rows: slice) -> Array:
        vectors = self.counts[rows] * self.rarity(self.ids[rows])
        for block, length in ((vectors[:, :TERMS], 1.0), (vectors[:, TERMS:], LINK_WEIGHT)):
            block *= length / np.sqrt((block**2).sum(1, keepdims=True) + SHORT)
        return np.asarray(vectors)

    def _signs(self, rows: slice, anchored: Array, near: Array, far: Array) -> Array:
        """A row for each of `calibration`. All are ratios: similarities differ from topic to topic."""
        among_examples, within, outside = self.typical
        guess = (1 - self.trust) * within / 2  # for as long as few other pages have been seen
        pairs: list[tuple[Array, Array | float]] = [
            (near, far + guess),
            (anchored, among_examples),
            (near, outside + guess),
        ]
        return np.array(
            [np.ones(len(near)), *(np.log((one + FLOOR) / (other + FLOOR)) for one, other in pairs)]
        )

    def _judge(self, rows: slice, anchored: Array, near: Array, far: Array) -> None:
        odds = np.array([*self.calibration.values()]) @ self._signs(rows, anchored, near, far)
        if self._has_examples():
            odds += HINT_BESIDE_EXAMPLES * np.nan_to_num(self.hints[rows] - 0.2)
        else:
            odds = np.clip(odds / 2, -2, 2) + HINT_ALONE * np.nan_to_num(self.hints[rows] - 0.45)
        self.relevance[rows] = np.where(np.isnan(self.given[rows]), sigmoid(odds), self.given[rows])
