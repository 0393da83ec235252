"""Brings a collection's search index up to date."""

import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import pyarrow as pa

from archiver.analysis.search.building.anchors import add_anchors
from archiver.analysis.search.building.captures import CaptureIndexer
from archiver.analysis.search.building.numbering import Pages
from archiver.analysis.search.storage.index import SearchIndex, UnusableIndex
from archiver.analysis.search.storage.manifest import FOLDER, Manifest
from archiver.analysis.search.storage.tables import TableWriter
from archiver.analysis.search.storage.words import WordWriter
from archiver.analysis.text.derived import TextFile, update_text
from archiver.collection.layout import Collection
from archiver.cores import available_cores
from archiver.errors import ArchiverError
from archiver.files import remove_abandoned_drafts, wait_for_lock

COMMIT_SECONDS = 60  # of work that a kill may cost, besides the WARC in hand
WRITER_MEMORY = 40_000_000  # for each of tantivy's threads
MOST_THREADS = 4

Progress = Callable[[str], None]


def update_index(
    collection: Collection, jobs: int | None = None, say: Progress = lambda _: None
) -> SearchIndex:
    """Adds the WARCs that were sealed since the last time. Waits for another process that is at it."""
    home = collection.root / FOLDER
    try:
        home.mkdir(exist_ok=True)
        lock = wait_for_lock(home / ".lock")
    except OSError as error:
        raise ArchiverError(
            f"cannot write the search index in {home}: {error.strerror}. Search needs write access there"
        ) from error
    with lock:
        manifest = _intact_manifest(collection)
        say("Reading the text of new WARCs")
        files = {file: _stamp(collection, file) for file in update_text(collection, jobs)}
        if not manifest or _is_spent(manifest, {file.warc: stamp for file, stamp in files.items()}):
            manifest = Manifest(f"index-{secrets.token_hex(4)}")
        current = manifest.current
        new = {file: stamp for file, stamp in files.items() if current.get(file.warc) != stamp}
        if new or not manifest.rows:
            _add(collection, manifest, new, min(jobs or available_cores(), MOST_THREADS), say)
        remove_abandoned_drafts(home)
        for folder in set(home.glob("index-*")) - {manifest.path(collection)}:
            shutil.rmtree(folder, ignore_errors=True)
        return SearchIndex(collection)


def _intact_manifest(collection: Collection) -> Manifest | None:
    try:
        return SearchIndex(collection).manifest
    except UnusableIndex:
        return None


def _stamp(collection: Collection, file: TextFile) -> str:
    try:
        found = [path.stat() for path in (collection.index_path(file.warc), collection.links_path(file.warc))]
    except FileNotFoundError as error:
        raise ArchiverError(f"{error.filename} is missing: run `archiver repair {collection.root}`") from None
    return " ".join([file.stamp, *(f"{status.st_size}-{status.st_mtime_ns}" for status in found)])


def _is_spent(manifest: Manifest, stamps: dict[str, str]) -> bool:
    """Rows are never removed. So start anew if a WARC is gone, or if most rows would be replaced ones."""
    current = manifest.current
    kept = sum(stamps.get(warc) == stamp for warc, stamp in current.items())
    return not current.keys() <= stamps.keys() or 2 * kept < len(manifest.warcs)


def _add(
    collection: Collection, manifest: Manifest, new: dict[TextFile, str], threads: int, say: Progress
) -> None:
    folder: Path = manifest.path(collection)
    folder.mkdir(exist_ok=True)
    tables = TableWriter(folder, manifest.rows)
    try:
        with (
            closing(WordWriter(folder / "texts", tables.rows["texts"], WRITER_MEMORY, threads)) as texts,
            closing(WordWriter(folder / "labels", tables.rows["labels"], WRITER_MEMORY // 2, 1)) as labels,
        ):

            def commit() -> float:
                texts.commit()
                labels.commit()
                tables.sync()
                manifest.rows = dict(tables.rows)
                manifest.write(collection)
                return time.monotonic()

            pages = Pages(tables)
            captures = CaptureIndexer(manifest, tables, pages, texts)
            committed = time.monotonic()
            for done, (file, stamp) in enumerate(new.items(), 1):
                say(f"Indexing WARC {done:,} of {len(new):,}")
                number, path = len(manifest.warcs), file.path
                try:
                    captures.add(collection, file.warc, number, path)
                    add_anchors(path := collection.links_path(file.warc), number, tables, pages, labels)
                except (pa.ArrowException, KeyError) as error:
                    advice = "delete it" if path == file.path else f"run `archiver repair {collection.root}`"
                    raise ArchiverError(f"{path} is damaged: {advice}, and search again") from error
                for at, warc in enumerate(manifest.warcs):
                    if warc == file.warc:
                        manifest.stamps[at] = ""
                manifest.warcs.append(file.warc)
                manifest.stamps.append(stamp)
                manifest.gaps[file.warc] = len(file.damaged)
                if time.monotonic() - committed > COMMIT_SECONDS:
                    committed = commit()
            commit()
    except ValueError as error:  # as tantivy reports a full disk
        raise ArchiverError(f"cannot write the search index in {folder}: {error}") from error
