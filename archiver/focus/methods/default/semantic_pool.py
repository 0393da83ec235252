"""The pool of links with word vectors, which can tell what a name means before any page has used it."""

import numpy as np

from archiver.focus.methods.default.features import Array
from archiver.focus.methods.default.model import TopicModel
from archiver.focus.methods.default.names import NAME_TERMS, name_of
from archiver.focus.methods.default.pool import URLS, LinkPool
from archiver.focus.methods.default.semantic_model import SemanticModel
from archiver.focus.methods.default.signs import WEIGHTS
from archiver.focus.page import Outlink
from archiver.focus.word_vectors.table import WordVectors
from archiver.text.terms import Analyzer

SEMANTIC_WEIGHTS = {
    **WEIGHTS,
    "constant": -5.0,
    "name means what relevant pages say": 1.1,
    "name means what their names do": 1.0,
}
SCALE = 127  # a vector of length 1 fits in bytes
SAMPLE = 2000  # names, which show what is usual


class SemanticPool(LinkPool):
    saved = (*LinkPool.saved, "meanings", "directions", "offsets")

    def __init__(self, vectors: WordVectors) -> None:
        super().__init__()
        self._vectors = vectors
        self.meanings = np.zeros((URLS, vectors.width), np.int8)  # by slot
        self.directions = np.zeros((2, vectors.width), np.float32)  # one for each sign
        self.offsets = np.zeros(2, np.float32)

    def signs(self, slots: Array) -> Array:
        """Those that SEMANTIC_WEIGHTS adds, in standard deviations from the usual name."""
        return np.asarray((self._read(slots) @ self.directions.T - self.offsets).T)

    def recount(self, model: TopicModel) -> None:
        super().recount(model)
        assert isinstance(model, SemanticModel)
        names = self._read(np.arange(1, len(self.urls), len(self.urls) // SAMPLE + 1))
        usual = names.mean(0)
        (topic, rest), rows = model.centers, slice(model.rows)
        fetched, outcomes = self._read(self.own[rows]) - usual, model.relevance[rows] - model.usual
        toward = np.array([topic - rest, outcomes * (self.own[rows] > 0) @ fetched], np.float32)
        self.directions = toward / ((names @ toward.T).std(0)[:, None] + 0.01)
        self.offsets = self.directions @ usual

    def _describe(self, slot: int, link: Outlink, analyzer: Analyzer) -> None:
        super()._describe(slot, link, analyzer)
        words = list(dict.fromkeys(analyzer.words(name_of(link))))[:NAME_TERMS]
        self.meanings[slot] = np.rint(SCALE * self._vectors.of(words))

    def _read(self, slots: Array) -> Array:
        return np.asarray(self.meanings[slots] * np.float32(1 / SCALE))
