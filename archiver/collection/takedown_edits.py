"""Adds to a collection's takedown list and removes from it, and leaves the rest as it was written."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from archiver.collection.access import TAKEDOWNS, Access
from archiver.collection.layout import Collection
from archiver.collection.takedowns import cell_entries, read_takedowns
from archiver.errors import ArchiverError
from archiver.files import write_atomically

_REMARK = re.compile(r"\s#")
_APART = r'\s,;|"\ufeff'  # what may stand beside an entry on its line


def take_down(collection: Collection, urls: Sequence[str]) -> None:
    """Adds to the collection's list, if all that it had and these can then be read from it."""
    path = collection.root / TAKEDOWNS
    try:
        with collection.locked(), TemporaryDirectory() as folder:
            known, trial = {entry.text for entry in Access.of(collection).entries}, Path(folder, TAKEDOWNS)
            new = [text for text in cell_entries("\n".join(urls)) if text not in known]
            old = path.read_bytes() if path.exists() else b""
            added = ("\n" * (old[-1:] not in (b"", b"\n")) + "".join(f"{text}\n" for text in new)).encode()
            trial.write_bytes(old + added)
            if not _holds(trial, {*known, *new}):
                raise ArchiverError(f"{path} is not a plain list in UTF-8: add the entry there yourself")
            with path.open("ab") as file:
                file.write(added)
                file.flush()
                os.fsync(file.fileno())
    except ValueError as error:
        raise ArchiverError(str(error)) from None
    except OSError as error:
        raise ArchiverError(f"cannot add to {path}: {error.strerror}") from error


def show_again(collection: Collection, text: str) -> None:
    """Removes one entry from the collection's list, if all the others can then still be read from it."""
    path = collection.root / TAKEDOWNS
    try:
        with collection.locked(), TemporaryDirectory() as folder:
            known, trial = {entry.text for entry in Access.of(collection).entries}, Path(folder, TAKEDOWNS)
            if text not in known:
                return
            lines = path.read_bytes().decode(errors="surrogateescape").splitlines(keepends=True)
            kept = "".join(_without(line, text, known) for line in lines).encode(errors="surrogateescape")
            trial.write_bytes(kept)
            if not _holds(trial, known - {text}) or _holds(trial, {text}):
                raise ArchiverError(f"{path} is not a plain list in UTF-8: remove the entry there yourself")
            write_atomically(path.resolve(), kept)
    except OSError as error:
        raise ArchiverError(f"cannot change {path}: {error.strerror}") from error


def remarks(collection: Collection) -> dict[str, str]:
    """What stands after a # in the list, by what stands before it."""
    path = collection.root / TAKEDOWNS
    lines = path.read_text("utf-8-sig", errors="replace").splitlines() if path.exists() else []
    return {parts[0].strip(): parts[1].strip() for line in lines if len(parts := _REMARK.split(line, 1)) > 1}


def _without(line: str, text: str, known: set[str]) -> str:
    """The whole line goes, with its remark, unless it has another entry."""
    entry = re.compile(rf"(?<![^{_APART}]){re.escape(text)}(?![^{_APART}])")
    written = _REMARK.split(" " + line, 1)[0]
    if not entry.search(written):
        return line
    others = known.intersection(re.split(f"[{_APART}]", entry.sub("", written)))
    return entry.sub("", line) if others else ""


def _holds(path: Path, entries: set[str]) -> bool:
    try:
        return entries <= read_takedowns(path).keys()
    except ArchiverError:
        return False
