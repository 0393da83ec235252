"""A short text as a language model reads it: whole, where static vectors add up its tokens."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from archiver.focus.word_vectors.bert import Bert
from archiver.focus.word_vectors.table import TOKENIZER, Array, read_tokenizer

CONFIG = "config.json"
BATCH = 128  # tokens, about; attention grows with its square
TOKEN_CHARACTERS = 12  # few tokens are longer
UNRELATED = (
    "The heron waits for fish in the shallow water",
    "Parliament votes on next year's taxes",
    "Bake the cake for forty minutes",
    "A prime number has exactly two divisors",
    "The orchestra plays a symphony tonight",
)
MOST_FOR_UNRELATED = 0.3  # a mean cosine


class Encoder:
    def __init__(self, tokenizer: Any, model: Bert) -> None:
        self._tokenizer, self._model = tokenizer, model
        self.width = model.width

    def tells_topics_apart(self) -> bool:
        """The judge counts on a cosine near 0 for unrelated texts, which many models do not give."""
        meanings = self.of(UNRELATED, BATCH)
        return bool((meanings @ meanings.T)[np.triu_indices(len(UNRELATED), 1)].mean() < MOST_FOR_UNRELATED)

    def of(self, texts: Sequence[str], tokens: int) -> Array:
        """A row for the first `tokens` of each text: of length 1, or 0 if the text is empty."""
        ids = [self._ids(text, tokens) for text in texts]
        found = np.zeros((len(texts), self.width), np.float32)
        batches = np.cumsum([*map(len, ids)]) // BATCH
        wanted = np.array([bool(text.strip() and some) for text, some in zip(texts, ids, strict=True)], bool)
        for batch in np.unique(batches[wanted]):
            rows = np.flatnonzero(wanted & (batches == batch))
            found[rows] = self._model.encode([ids[row] for row in rows])
        return np.asarray(found / (np.linalg.norm(found, axis=1, keepdims=True) + 1e-9))

    def _ids(self, text: str, tokens: int) -> list[int]:
        text = text[: tokens * TOKEN_CHARACTERS].encode(errors="replace").decode()
        ids = list(self._tokenizer.encode(text, padding=None, truncation=None).ids)
        return ids[:-1][: tokens - 1] + ids[-1:]  # the last one marks the end


def read_encoder(folder: Path) -> Encoder:
    # Mapped, so that processes share them, and only the tokens in use take memory.
    weights = {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in folder.glob("*.npy")}
    encoder = Encoder(
        read_tokenizer(folder / TOKENIZER), Bert(json.loads((folder / CONFIG).read_bytes()), weights)
    )
    encoder.of(UNRELATED[:1], BATCH)  # a missing file must show now, and not during the crawl
    return encoder
