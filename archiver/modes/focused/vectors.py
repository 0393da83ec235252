"""Which word vectors a run uses. A crawl keeps those that it began with, or goes on without."""

from collections.abc import Callable, Mapping
from typing import Any

from archiver.errors import ArchiverError
from archiver.focus.word_vectors import store
from archiver.focus.word_vectors.store import Source
from archiver.focus.word_vectors.table import WordVectors


def open_vectors(
    before: Mapping[str, Any], say: Callable[[str], None]
) -> tuple[Source, WordVectors] | tuple[None, None]:
    """`before` is what the crawl's last run recorded of its focus."""
    source = (Source(**before["vectors"]) if before.get("vectors") else None) if before else store.chosen()
    if not source:
        advice = (
            ", as when this crawl began"
            if before
            else ". To add them to new crawls, see archiver vectors --help"
        )
        say(f"Pages are judged without word vectors{advice}.")
        return None, None
    try:
        vectors = store.load(source)
    except ArchiverError as error:
        if before:
            raise ArchiverError(
                f"this crawl began with the word vectors of {source.model}: {error}"
            ) from error
        raise ArchiverError(f"{error}, or do without them: archiver vectors --off") from error
    say(f"Pages are judged with the word vectors of {source.model}.")
    return source, vectors
