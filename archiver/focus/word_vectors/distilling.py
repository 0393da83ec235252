"""From a language model to what a crawl reads with: the model itself, or a static vector for each token."""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from archiver.focus.word_vectors import bert
from archiver.focus.word_vectors.encoder import CONFIG, Encoder
from archiver.focus.word_vectors.model_files import WEIGHTS, model_file, using
from archiver.focus.word_vectors.table import TABLE, TOKENIZER, Array, read_tokenizer

TOKEN_TABLE = "word_embeddings.weight"  # as BERT and its kin name it
HALF_WEIGHT_RANK = 1000  # a vocabulary lists its common tokens first, and those say little of a topic
NOISE = 0.01  # of the mean variance; keeps a direction that the model does not use from being blown up


class Distilled(NamedTuple):
    files: dict[str, bytes | Array]  # by name
    digest: str  # of what they were made from


def distil_encoder(model: str) -> Distilled | None:
    """None unless it is a BERT model for sentences."""
    from safetensors.numpy import load_file

    if Path(model).is_dir() and not Path(model, CONFIG).exists():
        return None
    settings = model_file(model, CONFIG)
    with using(settings):
        if not bert.is_bert(config := json.loads(settings.read_bytes())):
            return None
    tokens, path = model_file(model, TOKENIZER), model_file(model, WEIGHTS)
    with using(path):
        weights = {
            name.removeprefix("bert."): one.astype(np.float16 if name.endswith(TOKEN_TABLE) else np.float32)
            for name, one in sorted(load_file(path).items())
            if name.removeprefix("bert.").startswith(("embeddings.", "encoder.")) and "/" not in name
        }
    if bert.TOKEN_TABLE not in weights:
        return None
    tokenizer = _tokenizer(tokens, weights[bert.TOKEN_TABLE])
    with using(path):
        if not Encoder(read_tokenizer(tokens), bert.Bert(config, weights)).tells_topics_apart():
            return None
    arrays = {f"{name}.npy": one for name, one in weights.items()}
    return Distilled(
        {**arrays, TOKENIZER: tokenizer, CONFIG: settings.read_bytes()}, _digest(tokenizer, *weights.values())
    )


def distil_table(model: str) -> Distilled:
    """The model's table of tokens, whitened, tells pages apart as well as its output for each token does."""
    tokens, weights = model_file(model, TOKENIZER), model_file(model, WEIGHTS)
    with using(weights):
        table = _token_table(weights)
    tokenizer = _tokenizer(tokens, table)
    digest = _digest(tokenizer, table)
    table -= table.mean(0)
    variances, axes = np.linalg.eigh(table.T @ table / len(table))
    # Rotating back makes the result the same on every machine, whichever signs the axes got.
    whitening = axes / np.sqrt(variances + NOISE * variances.mean()) @ axes.T
    ranks = np.arange(len(table), dtype=np.float32)[:, None]
    table *= ranks / (ranks + HALF_WEIGHT_RANK)
    return Distilled({TOKENIZER: tokenizer, TABLE: (table @ whitening).astype(np.float16)}, digest)


def _tokenizer(path: Path, table: Array) -> bytes:
    with using(path):
        read_tokenizer(path)
        tokenizer = path.read_bytes()
        if len(json.loads(tokenizer)["model"]["vocab"]) > len(table):
            raise ValueError(f"it has more tokens than {WEIGHTS}")
    return tokenizer


def _digest(tokenizer: bytes, *arrays: Array) -> str:
    digest = hashlib.sha256(tokenizer)
    for array in arrays:
        digest.update(array.data)
    return digest.hexdigest()[:16]


def _token_table(path: Path) -> Array:
    from safetensors import safe_open

    with safe_open(path, "numpy") as weights:
        names = weights.keys()
        for name in names:
            if name.endswith(TOKEN_TABLE):
                return np.array(weights.get_tensor(name), np.float32)
    raise ValueError(f"it has no {TOKEN_TABLE}, as a model of the BERT family has")
