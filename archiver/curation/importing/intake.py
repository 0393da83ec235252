"""The first step for each file: its checksum, its table, and a link to it or a copy, all in imports/."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from archiver import __version__
from archiver.analysis.linking.finding import ArchiveFile
from archiver.collection.layout import Collection
from archiver.collection.times import utc_now
from archiver.collection.warc.fixity import sha256_of
from archiver.collection.warc.foreign.rewriting import write_record
from archiver.curation.importing.origins import Origin, read_origin
from archiver.curation.importing.scanning import NotRead, PackedTogether, records_in, scan
from archiver.errors import ArchiverError
from archiver.files import Draft, sync_folder


def identify(source: ArchiveFile) -> Origin | str:
    """Or why it cannot be read."""
    try:
        return Origin(source.path, source.size, source.modified, sha256_of(Path(source.path)))
    except OSError as error:
        return f"it cannot be read: {error.strerror}"


def repacked_path(collection: Collection, key: str) -> Path:
    return collection.imports / f"{key}.repacked"


def take_in(collection: Collection, copy: bool, origin: Origin) -> Origin:
    """Its record is written last, so an import that was cut short need not read the file again."""
    source, key = collection.source_path(origin.key), origin.key
    keep(origin, source, copy)
    earlier = read_origin(collection, key)
    has_table = collection.table_path(key).exists()
    if earlier and has_table and (not earlier.repacked_sha256 or repacked_path(collection, key).exists()):
        origin = replace(earlier, path=origin.path, modified=origin.modified)
        origin.save(collection)
        return origin
    origin.imported, origin.version = utc_now(), __version__
    try:
        _read(collection, origin)
        status = source.stat()
        if not copy and (status.st_size, status.st_mtime_ns) != (origin.size, origin.modified):
            raise NotRead("it changed while it was read: import it when it is complete")
    except NotRead as error:
        return replace(origin, counts={}, fingerprint="", damage=[(None, str(error))], damaged_places=1)
    origin.save(collection)
    return origin


def _read(collection: Collection, origin: Origin) -> None:
    source, table = collection.source_path(origin.key), collection.table_path(origin.key)
    try:
        scan(source, table, origin)
    except PackedTogether:
        origin.damage, origin.damaged_places = [], 0
        _repack(source, repacked := repacked_path(collection, origin.key), origin)
        scan(repacked, table, origin)


def keep(origin: Origin, place: Path, copy: bool) -> None:
    """Put a link to the source there, or a copy that has been checked."""
    with Draft(place) as draft:
        new = draft.new_path()
        if not copy:  # not by `publish`, which would sync the source
            new.symlink_to(origin.path)
            new.replace(place)
            sync_folder(place.parent)
        elif place.is_symlink() or not place.exists() or sha256_of(place) != origin.sha256:
            shutil.copyfile(origin.path, new)
            if sha256_of(new) != origin.sha256:
                raise ArchiverError(f"the copy of {origin.path} differs from it: is it still being written?")
            draft.publish()


def discard(collection: Collection, key: str) -> None:
    for path in collection.imports.glob(f"{key}.*"):
        path.unlink()


def _repack(source: Path, target: Path, origin: Origin) -> None:
    with Draft(target) as draft:
        with os.fdopen(draft.file.fileno(), "wb", closefd=False) as out:
            for record in records_in(source, origin):
                write_record(out, record)
        draft.publish()
    origin.repacked_sha256 = sha256_of(target)
