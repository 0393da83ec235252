"""judgements.jsonl: what the judge made of each page of a crawl, for its report and for later crawls."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import orjson

from archiver.collection.access import Access
from archiver.formats import refuse_newer

NAME = "judgements.jsonl"
FORMAT_VERSION = 1


class Judgement(NamedTuple):
    time: float
    url: str
    title: str
    relevance: float
    is_relevant: bool
    terms: list[str]  # the page's most frequent words, unstemmed
    is_stored: bool = True


def read_judgements(crawl_folder: Path) -> Iterator[Judgement]:
    """In the order of the crawl. A torn line and a page taken down are passed over.

    Of a URL only the last counts: what a crash cut off is fetched again, and may be judged otherwise.
    """
    path, access = crawl_folder / NAME, Access.around(crawl_folder)
    last = {judgement.url: number for number, judgement in enumerate(_lines(path))}
    for number, judgement in enumerate(_lines(path)):
        if last.get(judgement.url) == number and not access.hides(judgement.url):
            yield judgement


def _lines(path: Path) -> Iterator[Judgement]:
    if not path.is_file():
        return
    with path.open("rb") as lines:
        for line in lines:
            try:
                fields = orjson.loads(line)
                refuse_newer(path, fields.pop("format_version", FORMAT_VERSION), FORMAT_VERSION)
                judgement = Judgement(**fields)
            except (ValueError, TypeError, AttributeError):
                continue
            yield judgement


class JudgementWriter:
    """The workers of a machine share the file, so each line is appended in one write."""

    def __init__(self, crawl_folder: Path) -> None:
        self._file = (crawl_folder / NAME).open("a+b", buffering=0)
        if (size := self._file.tell()) and os.pread(self._file.fileno(), 1, size - 1) != b"\n":
            self._file.write(b"\n")

    def write(self, judgement: Judgement) -> None:
        fields = {"format_version": FORMAT_VERSION, **judgement._asdict()}
        self._file.write(orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE))

    def close(self) -> None:
        self._file.close()
