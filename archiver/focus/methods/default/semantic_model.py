"""The topic model with word vectors, which also sees that two pages say the same in other words."""

from collections.abc import Sequence

import numpy as np

from archiver.focus.methods.default.features import Array
from archiver.focus.methods.default.model import EXAMPLES, RECENT, TopicModel
from archiver.focus.word_vectors.table import WordVectors

SEMANTIC_CALIBRATION = {
    "constant": -0.45,
    "nearer to the topic than to the rest": 1.63,
    "as near to the examples as they are to each other": 1.19,
    "nearer to the topic than the rest is": 1.25,
    # A difference, since a long page is nearer to any center than a short one is.
    "in meaning, nearer to the topic than to the rest": 12.4,
}


class SemanticModel(TopicModel):
    saved = (*TopicModel.saved, "meanings", "centers", "shares")
    calibration = SEMANTIC_CALIBRATION

    def __init__(self, vectors: WordVectors) -> None:
        super().__init__()
        self._word_vectors = vectors
        self.meanings = np.zeros((EXAMPLES + RECENT, vectors.width), np.float32)  # by row
        self.centers = np.zeros((2, vectors.width), np.float32)  # of the topic and the rest
        self.shares = np.zeros((2, EXAMPLES + RECENT), np.float32)  # of each row in each center

    def read(self, words: Sequence[str]) -> None:
        """Those of the page that is added next."""
        self.meanings[self.next_row], self.shares[:, self.next_row] = self._word_vectors.of(words), 0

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
        to_topic, to_rest = self._nearness(rows)
        return np.vstack([super()._signs(rows, anchored, near, far), self.trust * (to_topic - to_rest)])
