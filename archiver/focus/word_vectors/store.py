"""The word vectors on this machine: a folder for each model, and a file that says which new crawls use."""

import importlib.util
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from archiver.errors import ArchiverError
from archiver.files import Draft, remove_abandoned_drafts, write_atomically, write_json
from archiver.focus.word_vectors.distilling import distil
from archiver.focus.word_vectors.table import TABLE, TOKENIZER, WordVectors
from archiver.formats import read_document, refuse_newer

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FORMAT_VERSION = 1  # also of the way in which they are distilled
CHOSEN = "chosen.json"
LIBRARIES = ("tokenizers", "safetensors", "huggingface_hub")
INSTALL = "in archiver's folder, run pip install '.[vectors]'"


class Source(NamedTuple):
    """Which vectors. A crawl records this, since what it has learnt fits no others."""

    model: str
    digest: str
    format_version: int = FORMAT_VERSION

    @property
    def folder(self) -> Path:
        return home() / f"{self.digest}-{self.format_version}"


def home() -> Path:
    if folder := os.environ.get("ARCHIVER_VECTORS_DIR"):
        return Path(folder)
    cache = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (cache if cache.is_absolute() else Path.home() / ".cache") / "archiver" / "vectors"


def check_installed() -> None:
    for library in LIBRARIES:
        if not importlib.util.find_spec(library):
            raise ArchiverError(f"word vectors need {library}: {INSTALL}")


def make(model: str) -> Source:
    """Distils the model. Only this uses the network."""
    check_installed()
    home().mkdir(parents=True, exist_ok=True)
    table, tokenizer, digest = distil(model)
    source = Source(str(Path(model).resolve()) if Path(model).is_dir() else model, digest)
    source.folder.mkdir(exist_ok=True)
    remove_abandoned_drafts(source.folder)
    write_atomically(source.folder / TOKENIZER, tokenizer)
    with Draft(source.folder / TABLE) as draft:
        np.save(draft.file, table)
        draft.publish()
    return source


def choose(source: Source | None) -> None:
    if source:
        write_json(home() / CHOSEN, source._asdict())
    else:
        (home() / CHOSEN).unlink(missing_ok=True)


def chosen() -> Source | None:
    document = read_document(home() / CHOSEN, FORMAT_VERSION)
    try:
        return Source(**document) if document else None
    except TypeError as error:
        raise ArchiverError(f"{home() / CHOSEN} is damaged: run archiver vectors") from error


def load(source: Source) -> WordVectors:
    refuse_newer(source.folder, source.format_version, FORMAT_VERSION)
    check_installed()
    try:
        return WordVectors(source.folder)
    except Exception as error:  # tokenizers raises several kinds
        raise ArchiverError(
            f"cannot read the word vectors in {source.folder} ({error}): run archiver vectors {source.model}"
        ) from error
