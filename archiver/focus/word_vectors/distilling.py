"""From a language model to a vector for each token.

The model's own table of tokens, once whitened, tells topics apart as well as its output for each token does.
So the model is never run, and needs no PyTorch.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from archiver.errors import ArchiverError
from archiver.focus.word_vectors.table import TOKENIZER, Array, read_tokenizer

WEIGHTS = "model.safetensors"
TOKEN_TABLE = "word_embeddings.weight"  # as BERT and its kin name it
HALF_WEIGHT_RANK = 1000  # a vocabulary lists its common tokens first, and those say little of a topic
NOISE = 0.01  # of the mean variance; keeps a direction that the model does not use from being blown up
LONGEST_CAUSE = 200


class Distilled(NamedTuple):
    table: Array
    tokenizer: bytes
    digest: str  # of what they were made from


def distil(model: str) -> Distilled:
    """`model` is a folder, or a name on the Hugging Face Hub, from which it is downloaded."""
    tokens, weights = _file(model, TOKENIZER), _file(model, WEIGHTS)
    with _using(weights):
        table = _token_table(weights)
    with _using(tokens):
        read_tokenizer(tokens)
        tokenizer = tokens.read_bytes()
        if len(json.loads(tokenizer)["model"]["vocab"]) > len(table):
            raise ValueError(f"it has more tokens than {WEIGHTS}")
    digest = hashlib.sha256(tokenizer)
    digest.update(table.data)
    table -= table.mean(0)
    variances, axes = np.linalg.eigh(table.T @ table / len(table))
    # Rotating back makes the result the same on every machine, whichever signs the axes got.
    whitening = axes / np.sqrt(variances + NOISE * variances.mean()) @ axes.T
    ranks = np.arange(len(table), dtype=np.float32)[:, None]
    table *= ranks / (ranks + HALF_WEIGHT_RANK)
    return Distilled((table @ whitening).astype(np.float16), tokenizer, digest.hexdigest()[:16])


@contextmanager
def _using(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each library has error classes of its own
        raise ArchiverError(f"cannot use {path}: {error}") from error


def _token_table(path: Path) -> Array:
    from safetensors import safe_open

    with safe_open(path, "numpy") as weights:
        names = weights.keys()
        for name in names:
            if name.endswith(TOKEN_TABLE):
                return np.array(weights.get_tensor(name), np.float32)
    raise ValueError(f"it has no {TOKEN_TABLE}, as a model of the BERT family has")


def _file(model: str, name: str) -> Path:
    from huggingface_hub import hf_hub_download

    if Path(model).is_dir():
        if not (path := Path(model, name)).is_file():
            raise ArchiverError(f"the folder {model} has no {name}")
        return path
    try:
        return Path(hf_hub_download(model, name))
    except Exception as error:  # the hub's errors, and those of its HTTP client
        cause = " ".join(str(error).split())[:LONGEST_CAUSE]
        raise ArchiverError(
            f"{model} is no folder, and its {name} cannot be fetched from the Hugging Face Hub: {cause}"
        ) from error
