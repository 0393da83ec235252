"""A BERT model in numpy. Its texts are a few words each, which does not justify installing PyTorch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from archiver.focus.word_vectors.table import Array

TOKEN_TABLE = "embeddings.word_embeddings.weight"


def is_bert(config: Mapping[str, Any]) -> bool:
    kind = (
        config.get("model_type"),
        config.get("hidden_act"),
        config.get("position_embedding_type", "absolute"),
    )
    return kind == ("bert", "gelu", "absolute")


class Bert:
    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, Array]) -> None:
        self._config, self._weights = config, weights
        self.width: int = weights[TOKEN_TABLE].shape[1]

    def encode(self, texts: Sequence[Sequence[int]]) -> Array:
        """The mean output for each text's tokens. They pass as one row, so nothing is spent on padding."""
        weights, sizes = self._weights, np.array([*map(len, texts)])
        owners = np.repeat(np.arange(len(texts)), sizes)
        places = np.concatenate([np.arange(size) for size in sizes])
        x = (
            weights[TOKEN_TABLE][np.concatenate(texts)]
            + weights["embeddings.position_embeddings.weight"][places]
        )
        x = self._norm(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
        mask = np.where(owners[:, None] == owners, np.float32(0), np.float32(-np.inf))
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            x = self._add(x, self._attend(x, mask, f"{layer}.attention.self"), f"{layer}.attention.output")
            x = self._add(x, _gelu(self._linear(x, f"{layer}.intermediate.dense")), f"{layer}.output")
        return np.asarray(np.add.reduceat(x, sizes.cumsum() - sizes) / sizes[:, None], np.float32)

    def _attend(self, x: Array, mask: Array, name: str) -> Array:
        shape = len(x), self._config["num_attention_heads"], -1
        query, key, value = (
            self._linear(x, f"{name}.{part}").reshape(shape).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5 + mask
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        return np.asarray((shares @ value / shares.sum(-1, keepdims=True)).swapaxes(0, 1).reshape(x.shape))

    def _add(self, x: Array, change: Array, name: str) -> Array:
        return self._norm(x + self._linear(change, f"{name}.dense"), name)

    def _linear(self, x: Array, name: str) -> Array:
        return np.asarray(x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"])

    def _norm(self, x: Array, name: str) -> Array:
        x = x - x.mean(1, keepdims=True)
        x /= np.sqrt((x * x).mean(1, keepdims=True) + self._config["layer_norm_eps"])
        return np.asarray(
            x * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]
        )


def _gelu(x: Array) -> Array:
    """The usual approximation, since numpy has no erf."""
    return np.asarray(0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.0356774 * x * x))))
