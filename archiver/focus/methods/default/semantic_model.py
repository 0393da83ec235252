"""The topic model with word vectors, which also sees that two pages say the same in other words."""

from collections import Counter

import numpy as np

from archiver.focus.methods.default.features import Array
from archiver.focus.methods.default.model import EXAMPLES, RECENT, TopicModel
from archiver.focus.page import Page
from archiver.focus.word_vectors.table import WordVectors
from archiver.text.terms import Analyzer

SEMANTIC_CALIBRATION = {
    "constant": -0.45,
    "nearer to the topic than to the rest": 1.63,
    "as near to the examples as they are to each other": 1.19,
    "nearer to the topic than the rest is": 1.25,
    # A difference, since a long page is nearer to any center than a short one is.
    "in meaning, nearer to the topic than to the rest": 12.4,
}
TEXT_FOR_VECTOR = 6000  # characters


class MeaningModel(TopicModel):
    """Keeps a vector for each page, and has one more sign."""

    saved = (*TopicModel.saved, "meanings", "centers", "shares")

    def __init__(self, width: int) -> None:
        super().__init__()
        self.meanings = np.zeros((EXAMPLES + RECENT, width), np.float32)  # by row
        self.centers = np.zeros((2, width), np.float32)  # of the topic and the rest
        self.shares = np.zeros((2, EXAMPLES + RECENT), np.float32)  # of each row in each center

    def read(self, page: Page, repeated: str) -> None:
        self.meanings[self.next_row], self.shares[:, self.next_row] = self._meaning(page, repeated), 0

    def _meaning(self, page: Page, repeated: str) -> Array:
        raise NotImplementedError

    def _sign(self, to_topic: Array, to_rest: Array) -> Array:
        raise NotImplementedError

    def _fit(self, weights: Array, others: Array) -> None:
        self.shares[:, : self.rows] = weights, others
        self.centers = self.shares @ self.meanings

    def _nearness(self, rows: slice) -> Array:
        """The cosine with each center, leaving the row itself out."""
        dots, shares = self.centers @ self.meanings[rows].T, self.shares[:, rows]
        own = shares * (self.meanings[rows] ** 2).sum(1)
        squares = (self.centers**2).sum(1, keepdims=True) - shares * (2 * dots - own)
        return np.asarray((dots - own) / np.sqrt(np.maximum(squares, 1e-4)))

    def _signs(self, rows: slice, anchored: Array, near: Array, far: Array) -> Array:
        return np.vstack([super()._signs(rows, anchored, near, far), self._sign(*self._nearness(rows))])


class SemanticModel(MeaningModel):
    """With static vectors."""

    calibration = SEMANTIC_CALIBRATION

    def __init__(self, vectors: WordVectors, analyzer: Analyzer) -> None:
        super().__init__(vectors.width)
        self._word_vectors, self._words = vectors, analyzer.words

    def _meaning(self, page: Page, repeated: str) -> Array:
        words = self._words
        own = Counter(words(page.text[: TEXT_FOR_VECTOR + len(repeated)])) - Counter(words(repeated))
        return self._word_vectors.of([*words(page.title[:TEXT_FOR_VECTOR]), *own.elements()])

    def _sign(self, to_topic: Array, to_rest: Array) -> Array:
        return np.asarray(self.trust * (to_topic - to_rest))
