"""A model of a few words, in the files that a real one has."""

import json

import numpy as np
from safetensors.numpy import save_file

from archiver.focus.word_vectors import store

BIRDS = ["reiger", "ooievaar", "merel", "spreeuw", "zwaluw", "kievit", "grutto", "lepelaar"]
CARS = ["motor", "band", "stuur", "uitlaat", "koppeling", "bumper", "versnelling", "rem"]
SPARE = 3000  # tokens before these, since the first ones count as common


def write_model(folder, seed=0):
    """The birds are near each other, and so are the cars."""
    tokens = ["[UNK]", *(f"spare{number}" for number in range(SPARE)), *BIRDS, *CARS]
    table = np.random.default_rng(seed).normal(size=(len(tokens), 32)).astype(np.float32)
    table[-16:-8, 0] += 12
    table[-8:, 1] += 12
    vocabulary = {token: number for number, token in enumerate(tokens)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    folder.mkdir()
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    save_file({"embeddings.word_embeddings.weight": table}, folder / "model.safetensors")
    return str(folder)


def small_vectors(folder):
    return store.load(store.make(write_model(folder)))
