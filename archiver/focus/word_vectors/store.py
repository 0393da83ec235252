"""The word vectors on this machine: a folder for each model, and a file that says which new crawls use."""

import importlib.util
import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from archiver.errors import ArchiverError
from archiver.files import Draft, remove_abandoned_drafts, write_json
from archiver.focus.word_vectors.distilling import distil_encoder, distil_table
from archiver.focus.word_vectors.encoder import Encoder, read_encoder
from archiver.focus.word_vectors.table import WordVectors
from archiver.formats import read_document, refuse_newer

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
STATIC, ENCODER = 1, 2  # format versions
FORMAT_VERSION = ENCODER
CHOSEN = "chosen.json"
OFF = {"model": None, "format_version": FORMAT_VERSION}
LIBRARIES = ("tokenizers", "safetensors", "huggingface_hub")
INSTALL = "in archiver's folder, run pip install '.[vectors]'"

Vectors = WordVectors | Encoder


class UnreadableError(ArchiverError):
    """The vectors are missing or damaged, so making them again helps."""


class Source(NamedTuple):
    """Which vectors. A crawl records this, since what it has learnt fits no others."""

    model: str
    digest: str
    format_version: int

    @property
    def is_static(self) -> bool:
        return self.format_version == STATIC

    @property
    def description(self) -> str:
        return f"the {'static ' * self.is_static}word vectors of {self.model}"

    @property
    def folder(self) -> Path:
        return home() / f"{self.digest}-{self.format_version}"


def home() -> Path:
    if folder := os.environ.get("ARCHIVER_VECTORS_DIR"):
        return Path(folder)
    cache = Path(os.environ.get("XDG_CACHE_HOME", ""))
    return (cache if cache.is_absolute() else Path.home() / ".cache") / "archiver" / "vectors"


def missing_library() -> str | None:
    return next((library for library in LIBRARIES if not importlib.util.find_spec(library)), None)


def check_installed() -> None:
    if library := missing_library():
        raise ArchiverError(f"word vectors need {library}: {INSTALL}")


def make(model: str, is_static: bool = False) -> Source:
    """Only this uses the network. A model that cannot serve as an encoder gives static vectors."""
    check_installed()
    home().mkdir(parents=True, exist_ok=True)
    encoder = None if is_static else distil_encoder(model)
    files, digest = encoder or distil_table(model)
    name = str(Path(model).resolve()) if Path(model).is_dir() else model
    source = Source(name, digest, ENCODER if encoder else STATIC)
    source.folder.mkdir(exist_ok=True)
    remove_abandoned_drafts(source.folder)
    for name, content in files.items():
        with Draft(source.folder / name) as draft:
            if isinstance(content, bytes):
                draft.file.write(content)
            else:
                np.save(draft.file, content)
            draft.publish()
    return source


def choose(source: Source | None) -> None:
    home().mkdir(parents=True, exist_ok=True)
    write_json(home() / CHOSEN, source._asdict() if source else OFF)


def has_chosen() -> bool:
    return (home() / CHOSEN).exists()


def chosen() -> Source | None:
    document = read_document(home() / CHOSEN, FORMAT_VERSION)
    try:
        return Source(**document) if document and document != OFF else None
    except TypeError as error:
        raise ArchiverError(f"{home() / CHOSEN} is damaged: run archiver vectors") from error


def load(source: Source) -> Vectors:
    refuse_newer(source.folder, source.format_version, FORMAT_VERSION)
    check_installed()
    try:
        return WordVectors(source.folder) if source.is_static else read_encoder(source.folder)
    except Exception as error:  # tokenizers raises several kinds
        raise UnreadableError(f"cannot read the word vectors in {source.folder} ({error})") from error
