"""Takes an imported harvest out of its collection again, unless something would be lost."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from archiver.collection.indexes.catalog import Catalog, Visit
from archiver.collection.layout import Collection, crawl_of, import_key, is_imported
from archiver.collection.times import parse_date
from archiver.collection.warc.fixity import sha256_of
from archiver.collection.warc.foreign import table
from archiver.collection.warc.reader import record_at
from archiver.crawls.folder import crawls_of, is_imported_crawl, is_running
from archiver.curation.importing.indexing import stale_path
from archiver.curation.importing.intake import discard
from archiver.curation.importing.origins import imported, read_origin
from archiver.curation.importing.run import finish, importing, without_original
from archiver.curation.importing.scanning import scan
from archiver.errors import ArchiverError, did_you_mean
from archiver.files import sync_folder


def remove_harvest(collection: Collection, name: str) -> dict[str, int]:
    """If it is cut short, it can be run again."""
    names = [folder.name for folder in crawls_of(collection) if is_imported_crawl(folder)]
    if name not in names:
        raise ArchiverError(f"{collection.root} has no imported harvest {name}{did_you_mean(name, names)}")
    with importing(collection):
        if collection.open_warcs() or any(map(is_running, crawls_of(collection))):
            raise ArchiverError(
                f"a crawl may be using {name}: wait until it ends, or after a crash run `archiver repair`"
            )
        finish(collection)
        warcs = collection.sealed_warcs(name)
        for warc in warcs:
            _refuse_last_copy(collection, warc)
        for warc in _referring(collection, name):
            if origin := read_origin(collection, warc):  # read anew, its revisits look for other originals
                stale_path(collection, warc).touch()
                scan(collection.warc_path(warc), collection.table_path(warc), replace(origin, damage=[]))
        _forget_overlapping(collection, name)
        for warc in warcs:
            for path in collection.derived_paths(warc):
                if path.parent != collection.imports:
                    path.unlink(missing_ok=True)
            collection.warc_path(warc).unlink()
            discard(collection, import_key(warc))
        sync_folder(collection.archive)
        finish(collection)
        shutil.rmtree(collection.crawl_dir(name))
    lacking = sum(without_original(collection, warc) for warc in imported(collection))
    return {"files": len(warcs), "revisits_without_original": lacking}


def _forget_overlapping(collection: Collection, name: str) -> None:
    """The catalog lists a capture once, so it must read again the files that may hold the same ones."""
    origins = {warc: origin for warc in imported(collection) if (origin := read_origin(collection, warc))}
    leaving = [origin for warc, origin in origins.items() if crawl_of(warc) == name]
    with closing(Catalog(collection)) as catalog:
        for warc, origin in origins.items():
            if any(origin.first <= other.last and other.first <= origin.last for other in leaving):
                catalog.forget(warc)


def _refuse_last_copy(collection: Collection, warc: str) -> None:
    if not (origin := read_origin(collection, warc)):
        raise ArchiverError(f"{collection.origin_path(warc)} is missing: restore it from a backup")
    kept = collection.source_path(warc) if origin.repacked_sha256 else collection.warc_path(warc)
    if kept.is_symlink() and not origin.repacked_sha256:
        return
    source = Path(origin.path)
    is_elsewhere = source.is_file() and source.resolve() != kept.parent.resolve() / kept.name
    if not (is_elsewhere and sha256_of(source) == origin.sha256):
        raise ArchiverError(
            f"{source} is gone or has changed, so the collection may have the last copy of it. "
            f"Put it back first{f', from {kept}' if kept.exists() else ''}"
        )


def _referring(collection: Collection, name: str) -> set[str]:
    """The imported files whose revisits may have their original in this harvest. Our own must have none."""
    with closing(sqlite3.connect("")) as db, closing(Catalog(collection)) as catalog:

        def holds(*values: object) -> bool:
            columns = ("digest = ?", "url = ?", "micros = ?")[: len(values)]
            return bool(db.execute(f"SELECT 1 FROM held WHERE {' AND '.join(columns)}", values).fetchone())

        db.execute("CREATE TABLE held (digest, url, micros, PRIMARY KEY (digest, url, micros)) WITHOUT ROWID")
        for warc in collection.sealed_warcs(name):
            rows = ((each.digest, each.url, each.micros) for each in _entries(collection, warc, "response"))
            db.executemany("INSERT OR IGNORE INTO held VALUES (?, ?, ?)", rows)
        catalog.catch_up()
        for visit in catalog.revisits():
            is_ours = not is_imported(visit.warc)
            if is_ours and holds(visit.digest) and holds(visit.digest, *_original(collection, visit)):
                raise ArchiverError(
                    f"{name} cannot be removed: the crawl {crawl_of(visit.warc)} did not store "
                    f"{visit.url} again, because {name} holds it. To hide pages, use `archiver takedown`"
                )
        return {
            warc
            for warc in imported(collection)
            if crawl_of(warc) != name
            and any(holds(each.digest) for each in _entries(collection, warc, "revisit"))
        }


def _entries(collection: Collection, warc: str, kind: str) -> Iterator[table.Entry]:
    return table.entries(collection.table_path(warc), "kind = ?", kind)


def _original(collection: Collection, revisit: Visit) -> tuple[object, ...]:
    """Its URL and time, if the record can tell."""
    with collection.read_warc(revisit.warc) as file:
        fields = record.fields if (record := record_at(file, revisit.offset)) else {}
    date = fields.get("warc-refers-to-date")
    return (fields.get("warc-refers-to-target-uri", ""), parse_date(date)) if date else ()
