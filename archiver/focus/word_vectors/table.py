"""A text as the sum of its tokens' vectors."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TABLE, TOKENIZER = "table.npy", "tokenizer.json"

Array = NDArray[Any]


class WordVectors:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = read_tokenizer(folder / TOKENIZER)
        self._table = np.asarray(np.load(folder / TABLE, mmap_mode="r"))  # only the rows in use take memory
        self.width: int = self._table.shape[1]

    def of(self, words: Sequence[str]) -> Array:
        """Of length 1, or 0 without words. A word that is repeated counts less each time."""
        text = " ".join(words)
        tokens = self._tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids
        ids, counts = np.unique(np.array(tokens, np.intp), return_counts=True)
        total = (1 + np.log(counts, dtype=np.float32)) @ self._table[ids].astype(np.float32)
        return np.asarray(total / (np.linalg.norm(total) + 1e-9))


def read_tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(path)).compile()
