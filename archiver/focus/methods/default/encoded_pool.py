"""The pool of links with an encoder. That is slow, so it reads only the names that are next in the queue."""

import numpy as np

from archiver.focus.methods.default.features import Array
from archiver.focus.methods.default.model import TopicModel
from archiver.focus.methods.default.names import phrase_of
from archiver.focus.methods.default.pool import URLS, LinkPool
from archiver.focus.methods.default.semantic_model import MeaningModel
from archiver.focus.methods.default.semantic_pool import SAMPLE, SCALE
from archiver.focus.methods.default.signs import WEIGHTS
from archiver.focus.page import Outlink
from archiver.focus.word_vectors.encoder import Encoder
from archiver.text.terms import Analyzer

ENCODED_WEIGHTS = {
    **WEIGHTS,
    "constant": -5.0,
    "name means what relevant pages open with": 0.3,
    "name means what their names do": 0.7,
    "name is on their side of the other names": 0.8,
}
NAME_TOKENS = 16
NAMES_A_PAGE = 6
MORE_AT_FIRST = 300  # names, divided by the pages so far: the first pages' links are all new
RIDGE = 2.0
USUAL_SHARE = 0.7  # fetched pages were chosen, so the usual one is more relevant than the usual link


class EncodedPool(LinkPool):
    saved = (*LinkPool.saved, "phrases", "is_unread", "meanings", "directions", "offsets")

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self._encoder = encoder
        self.phrases = [""] * URLS  # by slot
        self.is_unread = np.zeros(URLS, bool)
        self.meanings = np.zeros((URLS, encoder.width), np.int8)
        self.directions = np.zeros((3, encoder.width), np.float32)  # one for each sign
        self.offsets = np.zeros(3, np.float32)

    def signs(self, slots: Array) -> Array:
        """In standard deviations from the usual name. An unread name counts as that."""
        meanings = self._meanings(slots)
        return np.asarray((meanings @ self.directions.T - self.offsets).T * meanings.any(1))

    def read(self, model: TopicModel) -> Array:
        queued = np.flatnonzero(self.is_unread & (self.sums[0] > 0) & ~np.isnan(self.told))
        count = NAMES_A_PAGE + MORE_AT_FIRST // (model.examples + model.pages + 1)
        best = queued[np.argsort(-self.told[queued], kind="stable")[:count]]
        slots = np.union1d(best, self.own[self.is_unread[self.own]])
        meanings = self._encoder.of([self.phrases[slot] for slot in slots], NAME_TOKENS)
        self.meanings[slots], self.is_unread[slots] = np.rint(SCALE * meanings), False
        return best

    def recount(self, model: TopicModel) -> None:
        super().recount(model)
        assert isinstance(model, MeaningModel)
        read, rows = np.flatnonzero(self.meanings[: len(self.urls)].any(1)), slice(model.rows)
        if not len(read):
            return
        names = self._meanings(read[:: len(read) // SAMPLE + 1])
        usual, shares = names.mean(0), model.shares[0, rows]
        fetched = self._meanings(self.own[rows])
        fetched -= usual * fetched.any(1, keepdims=True)
        outcomes = model.relevance[rows] - USUAL_SHARE * model.usual
        regression = np.linalg.solve(fetched.T @ fetched + RIDGE * np.eye(len(usual)), outcomes @ fetched)
        toward = np.array([model.centers[0] - usual * shares.sum(), shares @ fetched, regression], np.float32)
        self.directions = toward / ((names @ toward.T).std(0)[:, None] + 0.01)
        self.offsets = self.directions @ usual

    def _describe(self, slot: int, link: Outlink, analyzer: Analyzer) -> None:
        super()._describe(slot, link, analyzer)
        self.phrases[slot], self.is_unread[slot], self.meanings[slot] = phrase_of(link), True, 0

    def _meanings(self, slots: Array) -> Array:
        return np.asarray(self.meanings[slots] * np.float32(1 / SCALE))
