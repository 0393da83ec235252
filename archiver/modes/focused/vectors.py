"""Which word vectors a run uses. A crawl keeps those that it began with, or goes on without."""

from collections.abc import Callable, Mapping
from typing import Any

from archiver.errors import ArchiverError, message_of
from archiver.focus.word_vectors import store
from archiver.focus.word_vectors.store import Source, Vectors

Say = Callable[[str], None]

WITHOUT = "Pages are judged without word vectors"


def open_vectors(before: Mapping[str, Any], say: Say) -> tuple[Source, Vectors] | tuple[None, None]:
    """`before` is what the crawl's last run recorded of its focus."""
    source = _as_before(before, say) if before else _for_new_crawl(say)
    if not source:
        return None, None
    try:
        vectors = _load(source, say)
    except (ArchiverError, OSError) as error:
        if before:
            raise ArchiverError(f"this crawl began with {source.description}: {message_of(error)}") from error
        raise ArchiverError(
            f"cannot use {source.description}: {message_of(error)}. "
            "Run archiver vectors, or do without them: archiver vectors --off"
        ) from error
    say(f"Pages are judged with {source.description}.")
    return source, vectors


def _as_before(before: Mapping[str, Any], say: Say) -> Source | None:
    if before.get("vectors"):
        return Source(**before["vectors"])
    say(f"{WITHOUT}, as when this crawl began.")
    return None


def _for_new_crawl(say: Say) -> Source | None:
    if store.has_chosen():
        if not (source := store.chosen()):
            say(f"{WITHOUT}, which are turned off. To use them in new crawls, run archiver vectors.")
        return source
    if store.missing_library():
        say(f"{WITHOUT}. To use them in new crawls: {store.INSTALL}.")
        return None
    say(f"Setting up word vectors from {store.DEFAULT_MODEL}. This is done once, and downloads 480 MB.")
    try:
        store.choose(source := store.make(store.DEFAULT_MODEL))
    except (ArchiverError, OSError) as error:
        say(
            f"{WITHOUT}, since they could not be set up: {message_of(error).rstrip('.')}. "
            "On a machine without internet access, run archiver vectors FOLDER with a copy of the model, "
            "or archiver vectors --off."
        )
        return None
    return source


def _load(source: Source, say: Say) -> Vectors:
    """A cache may have been emptied, and another machine of the crawl may never have had them."""
    try:
        return store.load(source)
    except store.UnreadableError:
        say(f"Setting up {source.description}, since they are missing or damaged on this machine.")
    advice = f"Copy the folder {source.folder.name} from a machine that has it into {store.home()}"
    try:
        made = store.make(source.model, source.is_static)
    except ArchiverError as error:
        raise ArchiverError(f"{message_of(error).rstrip('.')}. {advice}") from error
    if made != source:
        raise ArchiverError(f"that model has changed. {advice}")
    return store.load(source)
