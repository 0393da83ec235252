"""Imports files into a collection. Sources are only read, and every step can be cut short and done again."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from archiver.analysis.archives.reading import WAT, WET
from archiver.analysis.linking.finding import ArchiveFile, PassedOver, find_archives
from archiver.collection.indexes.catalog import Catalog
from archiver.collection.layout import Collection, check_crawl_name, crawl_of, import_key
from archiver.collection.unfinished import refuse_unfinished
from archiver.collection.warc.foreign import table
from archiver.collection.writing.recovery import remove_drafts
from archiver.cores import Cores, available_cores
from archiver.crawls.folder import is_imported_crawl, state_of
from archiver.curation.importing.harvests import assign, record_harvests
from archiver.curation.importing.indexing import complete, stale_path
from archiver.curation.importing.intake import discard, identify, keep, repacked_path, take_in
from archiver.curation.importing.origins import Origin, imported, read_origin, waiting, waiting_path
from archiver.curation.importing.pairing import gather_originals
from archiver.curation.importing.steps import Steps
from archiver.errors import ArchiverError
from archiver.files import Draft, remove_abandoned_drafts, sync_folder, try_lock


class File(NamedTuple):
    path: str
    outcome: str  # imported, present, relinked, copied or refused
    name: str = ""  # in the collection
    counts: dict[str, int] = {}
    is_repacked: bool = False
    damage: Sequence[tuple[int | None, str]] = ()
    damaged_places: int = 0


@dataclass
class Import:
    files: list[File] = field(default_factory=list)
    passed_over: list[PassedOver] = field(default_factory=list)
    harvests: dict[str, dict[str, Any]] = field(default_factory=dict)  # that these files are in
    revisits_without_original: int = 0  # in the whole collection

    def add(self, path: str, outcome: str, origin: Origin, name: str = "") -> None:
        found = (origin.counts, bool(origin.repacked_sha256), origin.damage, origin.damaged_places)
        self.files.append(File(path, outcome, name, *found))

    def refuse(self, path: str, cause: str) -> None:
        self.files.append(File(path, "refused", damage=[(None, cause)], damaged_places=1))


def import_files(
    paths: Sequence[Path],
    into: Path,
    *,
    copy: bool = False,
    crawl: str | None = None,
    jobs: int | None = None,
    tell: Callable[[str], None] = lambda step: None,
) -> Import:
    result = Import()
    sources = _find(paths, into, result)
    if crawl:
        check_crawl_name(crawl)
    refuse_unfinished(into)
    collection = Collection.create(into)
    if crawl and state_of(folder := collection.crawl_dir(crawl)) and not is_imported_crawl(folder):
        raise ArchiverError(f"{crawl} is a crawl that archiver made: choose another name for --crawl")
    with importing(collection), closing(Cores(jobs or available_cores())) as cores:
        steps = Steps(cores, tell)
        with closing(Catalog(collection)) as catalog:
            catalog.forget_missing()  # or those rows would keep out new ones of the same captures
        _Run(collection, steps, copy, result).take(sources, crawl)
        harvests = finish(collection, steps)
    names = {crawl_of(file.name) for file in result.files}
    in_order = sorted(harvests.items(), key=lambda item: item[1]["first"])
    result.harvests = {name: about for name, about in in_order if name in names}
    result.revisits_without_original = sum(
        without_original(collection, warc) for warc in imported(collection)
    )
    return result


@contextmanager
def importing(collection: Collection) -> Iterator[None]:
    collection.imports.mkdir(exist_ok=True)
    if not (lock := try_lock(collection.imports / ".lock")):
        raise ArchiverError(f"another import is running in {collection.root}: wait until it has ended")
    with lock:
        remove_drafts(collection)
        remove_abandoned_drafts(collection.imports)
        yield


def finish(collection: Collection, steps: Steps | None = None) -> dict[str, dict[str, Any]]:
    """Complete every file that waits, also those of an import that was cut short."""
    harvests = record_harvests(collection)
    with Draft(collection.imports / "originals") as scratch:
        unsettled = gather_originals(collection, originals := scratch.new_path())
        stale = [warc for warc in imported(collection) if stale_path(collection, warc).exists()]
        todo = sorted({*waiting(collection), *unsettled, *stale})
        list((steps or Steps()).map("Indexing", partial(complete, collection, originals), todo))
    return harvests


def without_original(collection: Collection, warc: str) -> int:
    with suppress(OSError), table.reading(collection.table_path(warc)) as db:
        query = "SELECT count(*) FROM entries WHERE NOT is_settled AND original_micros IS NULL"
        return int(db.execute(query).fetchone()[0])
    return 0


def _find(paths: Sequence[Path], into: Path, result: Import) -> list[ArchiveFile]:
    found, more = (find_archives(paths, into, extracts) for extracts in (WAT, WET))
    passed_over = dict.fromkeys(found.passed_over + more.passed_over)
    result.passed_over = [entry for entry in passed_over if entry.reason not in (WAT, WET)]
    own = os.path.realpath(into)
    for place in found.unreachable:
        result.refuse(place.file, place.cause)
    sources = []
    for source in dict.fromkeys(found.sources + more.sources):
        if others := set(source.collections) - {own}:  # whose takedowns and records an import would lose
            result.refuse(source.path, f"it is part of the collection {min(others)}: use `archiver merge`")
        elif str(Path(source.path).parent) in (f"{own}/archive", f"{own}/imports"):
            result.passed_over.append(PassedOver(source.path, "the collection's own"))
        else:
            sources.append(source)
    if not sources:
        if result.files:
            raise ArchiverError(f"cannot import {result.files[0].path}: {result.files[0].damage[0][1]}")
        raise ArchiverError("found no ARC, WARC or WACZ file to import")
    return sources


class _Run:
    def __init__(self, collection: Collection, steps: Steps, copy: bool, result: Import) -> None:
        self._collection, self._steps, self._copy, self._result = collection, steps, copy, result
        origins = ((warc, read_origin(collection, warc)) for warc in imported(collection))
        self._known = {warc: origin for warc, origin in origins if origin}
        self._names = {import_key(warc): warc for warc in self._known}

    def take(self, sources: list[ArchiveFile], crawl: str | None) -> None:
        collection, result = self._collection, self._result
        origins = list(self._unless_changed(list(self._identified(sources))))
        new = {origin.key: origin for origin in reversed(origins) if origin.key not in self._names}
        by_content = {origin.fingerprint: origin.key for origin in self._known.values()}
        read, accepted = {}, []
        largest_first = sorted(new.values(), key=lambda origin: -origin.size)
        for origin in self._steps.map("Reading", partial(take_in, collection, self._copy), largest_first):
            read[origin.key] = origin
        for origin in sorted(read.values(), key=lambda origin: (bool(origin.repacked_sha256), origin.size)):
            has_content = any(origin.counts.values())
            if has_content and by_content.setdefault(origin.fingerprint, origin.key) == origin.key:
                accepted.append(origin)
            else:
                discard(collection, origin.key)
        for name, origin in assign(collection, accepted, crawl).items():
            ready = repacked_path if origin.repacked_sha256 else Collection.source_path
            ready(collection, origin.key).rename(waiting_path(collection, name))
            self._names[origin.key] = name
        sync_folder(collection.imports)
        for origin in origins:
            name = self._names.get(origin.key, "")
            if not (found := read.get(origin.key)):
                result.add(origin.path, self._renew(name, origin), self._known[name], name)
            elif name:
                result.add(origin.path, "imported" if found.path == origin.path else "present", found, name)
            elif key := by_content.get(found.fingerprint):  # the same records, packed another way
                result.add(origin.path, "present", found, self._names[key])
            elif found.damage:
                result.add(origin.path, "refused", found)
            else:
                result.passed_over.append(PassedOver(origin.path, "no captures of the web"))

    def _identified(self, sources: list[ArchiveFile]) -> Iterator[Origin]:
        """A file that is where it was, with the size and time that it had, is not read again."""
        seen = {(origin.path, origin.size, origin.modified): origin for origin in self._known.values()}
        yield from (seen[source[:3]] for source in sources if source[:3] in seen)
        others = [source for source in sources if source[:3] not in seen]
        for source, found in zip(others, self._steps.map("Checksums", identify, others), strict=True):
            if isinstance(found, str):
                self._result.refuse(source.path, found)
            else:
                yield found

    def _unless_changed(self, origins: list[Origin]) -> Iterator[Origin]:
        """A file that is in use in place, and has changed, would be in the collection twice."""
        keys = {origin.key for origin in origins}
        in_use = {
            known.path: known.key
            for warc, known in self._known.items()
            if known.key not in keys and self._place(warc).is_symlink()
        }
        for origin in origins:
            if key := in_use.get(origin.path):
                self._result.refuse(
                    origin.path,
                    "it has changed since it was imported: restore it from a backup. To import it as it is "
                    f"now, first delete the collection's files that have {key} in their name",
                )
            else:
                yield origin

    def _place(self, warc: str) -> Path:
        """Of the link to the source, or its copy."""
        if self._known[warc].repacked_sha256:
            return self._collection.source_path(warc)
        place = waiting_path(self._collection, warc)
        return place if os.path.lexists(place) else self._collection.warc_path(warc)

    def _renew(self, warc: str, found: Origin) -> str:
        """A file that the collection has already may have moved, or now be wanted as a copy."""
        collection, known, place = self._collection, self._known[warc], self._place(warc)
        if not place.is_symlink() and place.exists():
            return "present"
        status = place.stat() if place.exists() else None
        if not self._copy and status and (status.st_size, status.st_mtime_ns) == (known.size, known.modified):
            return "present"
        keep(found, place, self._copy)
        self._known[warc] = replace(known, path=found.path, modified=found.modified)
        self._known[warc].save(collection)
        return "copied" if self._copy else "relinked"
