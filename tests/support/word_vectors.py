"""A model of a few words, in the files that a real one has."""

import json

import numpy as np
from safetensors.numpy import save_file

from archiver.focus.word_vectors import store
from archiver.focus.word_vectors.encoder import UNRELATED

BIRDS = ["reiger", "ooievaar", "merel", "spreeuw", "zwaluw", "kievit", "grutto", "lepelaar"]
CARS = ["motor", "band", "stuur", "uitlaat", "koppeling", "bumper", "versnelling", "rem"]
SPARE = 3000  # tokens before these, since the first ones count as common
WIDTH = 32
CONFIG = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "layer_norm_eps": 1e-12,
}


def write_model(folder, seed=0, config=CONFIG, in_common=0):
    """The birds are near each other, and so are the cars. `in_common` brings all words nearer."""
    english = sorted({word for text in UNRELATED for word in text.split()})
    tokens = ["[UNK]", *(f"spare{number}" for number in range(SPARE)), *english, *BIRDS, *CARS]
    random = np.random.default_rng(seed)
    table = random.normal(size=(len(tokens), WIDTH))
    table[-16:-8, 0] += 12
    table[-8:, 1] += 12
    table[:, 2] += in_common
    weights = {"embeddings.word_embeddings.weight": table}
    for name in ("position", "token_type"):
        weights[f"embeddings.{name}_embeddings.weight"] = random.normal(0, 0.1, (512, WIDTH))
    attention = (f"attention.{name}" for name in ("self.query", "self.key", "self.value", "output.dense"))
    for name in (*attention, "intermediate.dense", "output.dense"):
        weights[f"encoder.layer.0.{name}.weight"] = random.normal(0, 0.1, (WIDTH, WIDTH))
        weights[f"encoder.layer.0.{name}.bias"] = np.zeros(WIDTH)
    for name in ("embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"):
        weights |= {f"{name}.LayerNorm.weight": np.ones(WIDTH), f"{name}.LayerNorm.bias": np.zeros(WIDTH)}
    vocabulary = {token: number for number, token in enumerate(tokens)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    folder.mkdir()
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    if config:
        (folder / "config.json").write_text(json.dumps(config))
    save_file({name: one.astype(np.float32) for name, one in weights.items()}, folder / "model.safetensors")
    return str(folder)


def small_vectors(folder, is_static=False):
    source = store.make(write_model(folder), is_static)
    assert source.is_static == is_static
    return store.load(source)
