"""What `verify` and `repair` do about imported files, which they only ever read."""

from collections.abc import Iterator
from dataclasses import replace

from archiver.collection.layout import Collection, is_imported
from archiver.collection.warc.fixity import fixity_fault, sha256_of
from archiver.curation.importing.indexing import STALE, stale_path
from archiver.curation.importing.origins import read_origin, waiting
from archiver.curation.importing.run import finish, importing, without_original
from archiver.curation.importing.scanning import scan
from archiver.errors import ArchiverError
from archiver.files import is_locked
from archiver.terminal import counted


def source_fault(collection: Collection, warc: str) -> str | None:
    """Why an imported file is not the one that was imported."""
    path = collection.warc_path(warc)
    if path.is_symlink() and not path.exists():
        return _gone(str(path.readlink()))
    if fault := fixity_fault(collection, warc):
        return f"{fault}. Restore {path.readlink() if path.is_symlink() else 'it'} from a backup"
    return None


def origin_fault(collection: Collection, warc: str) -> str | None:
    """What is wrong with its record of origin, or with the file that it was repacked from."""
    try:
        origin = read_origin(collection, warc)
    except ArchiverError as error:
        return str(error)
    if not origin:
        return f"imports/{collection.origin_path(warc).name} is missing: restore it from a backup"
    if origin.repacked_sha256:
        if not (source := collection.source_path(warc)).exists():
            return _gone(origin.path)
        if sha256_of(source) != origin.sha256:
            return f"{source.resolve()}, which it was repacked from, has changed: restore that from a backup"
    return None


def _gone(path: str) -> str:
    return f"it was imported from {path}, which is gone: put that back, or import it again from its new place"


def is_importing(collection: Collection) -> bool:
    return is_locked(collection.imports / ".lock")


def is_cut_short(collection: Collection) -> bool:
    return bool(waiting(collection) or any(collection.imports.glob(f"*{STALE}"))) and not is_importing(
        collection
    )


def import_notes(collection: Collection) -> Iterator[str]:
    """What came with the files is no fault of the collection."""
    warcs = list(filter(is_imported, collection.sealed_warcs()))
    for warc in warcs:
        try:
            origin = read_origin(collection, warc)
        except ArchiverError:
            continue  # named as a problem
        if origin and origin.damage:
            yield (
                f"{origin.path} was imported with {counted(origin.damaged_places, 'damaged place')}, "
                f"listed in imports/{collection.origin_path(warc).name}."
            )
    if lacking := sum(without_original(collection, warc) for warc in warcs):
        yield f"The collection lacks the original of {counted(lacking, 'imported revisit')}."
    if is_importing(collection):
        yield "An import is running. Its unfinished files were not checked."


def mend_imports(collection: Collection, warcs: list[str]) -> Iterator[str]:
    """Read these files anew, which must be as they were imported, and finish an import that was cut short."""
    was_cut_short = is_cut_short(collection)
    if not (warcs or was_cut_short):
        return
    with importing(collection):
        for warc in warcs:
            if origin := read_origin(collection, warc):
                stale_path(collection, warc).touch()
                scan(collection.warc_path(warc), collection.table_path(warc), replace(origin, damage=[]))
        finish(collection)
    yield from (f"Rebuilt the table, index and link records of {warc}." for warc in warcs)
    if was_cut_short:
        yield "Indexed the files of an import that was cut short. Run that import again for any others."
