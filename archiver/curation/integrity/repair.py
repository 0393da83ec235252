"""Mends what can be derived again. A damaged WARC keeps all its bytes, and stays a problem."""

import os
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from archiver.collection.indexes.catalog import Catalog
from archiver.collection.indexes.links import recorded_warc_length
from archiver.collection.layout import OPEN, Collection, is_imported
from archiver.collection.writing.recovery import CommittedLength, DamagedWarc, recover_warc, remove_drafts
from archiver.collection.writing.sealing import mark_sealed, rebuild
from archiver.crawls.folder import STATE, crawls_of, state_of
from archiver.crawls.losses import ACCEPTED, ELSEWHERE, accepted_losses, lost_captures
from archiver.curation.integrity.checks import Problem, WarcReport, check_warc
from archiver.curation.integrity.imports import mend_imports
from archiver.curation.integrity.revisits import RevisitAudit
from archiver.curation.integrity.verify import check_crawls, check_folders, check_origin, dangling_revisits
from archiver.errors import ArchiverError, is_disk_full
from archiver.files import claim, write_json
from archiver.terminal import counted

BEFORE_REPAIR = ".before-repair"


class Repair(NamedTuple):
    done: list[str]
    remaining: list[Problem]


def repair(collection: Collection, committed_length: CommittedLength, accept_losses: bool = False) -> Repair:
    Collection.create(collection.root)  # puts back missing folders
    remove_drafts(collection)
    done: list[str] = []
    remaining: list[Problem] = []
    for warc in collection.open_warcs():
        try:
            done += _seal(collection, warc, committed_length)
        except (OSError, ArchiverError) as error:
            if is_disk_full(error):
                raise
            remaining.append(Problem(f"archive/{warc}{OPEN}", None, f"cannot be sealed: {error}"))
    done += mend_imports(collection, [])
    audit, to_read_anew = RevisitAudit(), []
    for warc in collection.sealed_warcs():
        report = check_warc(collection, warc, audit)
        remaining += check_origin(collection, warc)
        if is_imported(warc) and not report.warc and report.problems:
            to_read_anew.append(warc)
            continue
        if report.index or report.links:
            try:
                done += _rebuild(collection, warc, report, committed_length)
            except (OSError, ArchiverError) as error:
                if is_disk_full(error):
                    raise
                remaining.append(Problem(f"archive/{warc}", None, f"cannot be indexed: {error}"))
            report = check_warc(collection, warc)
        # Or its unreadable captures would go on serving as originals. An imported file may come back.
        if report.warc and not is_imported(warc):
            with closing(Catalog(collection)) as catalog:
                catalog.forget(warc)
        remaining += report.problems
    done += mend_imports(collection, to_read_anew)
    for warc in to_read_anew:
        remaining += check_warc(collection, warc, audit).problems
    if not collection.open_warcs():
        remaining += dangling_revisits(collection, audit)
    audit.close()
    if accept_losses:
        done += _accept_losses(collection)
    remaining += check_folders(collection)[0]
    return Repair(done, remaining + check_crawls(collection, remaining)[0])


def _accept_losses(collection: Collection) -> Iterator[str]:
    for folder in crawls_of(collection):
        state = state_of(folder)
        if (lost := lost_captures(collection, folder) + state.get(ELSEWHERE, 0)) > accepted_losses(folder):
            write_json(folder / STATE, state | {ACCEPTED: lost})
            yield f"Accepted the loss of {counted(lost, 'URL')} of {folder.name}; `archiver patch` is next."


def _seal(collection: Collection, warc: str, committed_length: CommittedLength) -> Iterator[str]:
    if file := claim(collection.open_path(warc)):
        with file:
            committed = committed_length(warc)
            try:
                yield recover_warc(collection, warc, file, committed)
            except DamagedWarc as damage:
                rebuild(collection, warc, file, committed or os.fstat(file.fileno()).st_size, is_damaged=True)
                mark_sealed(collection, warc, file)
                yield f"{damage}. Sealed it as it is, with its readable captures indexed."


def _rebuild(
    collection: Collection, warc: str, report: WarcReport, committed_length: CommittedLength
) -> Iterator[str]:
    # The new link records carry the old length on, or a lost end would go unnoticed from here on.
    full_length = recorded_warc_length(report.links.path, warc) or committed_length(warc)
    size = report.counts["bytes"]
    index = report.index.path
    old_index = index.with_name(index.name + BEFORE_REPAIR)
    is_damaged = bool(report.warc) or size < (full_length or 0)
    if is_damaged and index.exists() and not old_index.exists():
        index.rename(old_index)
        yield f"Kept the old index, which names the lost captures, as indexes/{old_index.name}."
    with collection.warc_path(warc).open("rb") as file:
        rebuild(collection, warc, file, full_length or size, is_damaged)
    yield f"Rebuilt the index and link records of {warc}."
