"""Checks a whole collection. It changes nothing unless asked to record checksums."""

import re
import shlex
from collections import Counter
from contextlib import closing
from typing import NamedTuple

from archiver.collection.layout import CHECKSUM, INDEX, LINKS, OPEN, WARC, Collection, crawl_of, is_imported
from archiver.collection.unfinished import UNFINISHED, why_unfinished
from archiver.collection.warc.fixity import record_checksum, sha256_of
from archiver.cores import Cores
from archiver.crawls.folder import LOG, state_of
from archiver.crawls.losses import (
    ELSEWHERE,
    accepted_losses,
    describe_missing_part,
    lost_captures,
    urls_elsewhere,
)
from archiver.curation.importing.origins import waiting_path
from archiver.curation.integrity.checks import Findings, Problem, check_warc
from archiver.curation.integrity.imports import import_notes, is_cut_short, origin_fault
from archiver.curation.integrity.revisits import RevisitAudit
from archiver.errors import ArchiverError
from archiver.files import is_abandoned
from archiver.terminal import counted

__all__ = ["Problem", "Verification", "check_folders", "verify"]


class Verification(NamedTuple):
    ok: bool
    problems: list[Problem]
    counts: dict[str, int]  # of sealed WARCs: warcs, bytes, records, captures, links
    notes: list[str]


def verify(collection: Collection, record_checksums: bool = False) -> Verification:
    """With `record_checksums`, each WARC that has no checksum gets one if nothing is wrong with it."""
    problems, notes = check_folders(collection)
    counts = Counter(warcs=0, bytes=0, records=0, captures=0, links=0)
    is_complete = not collection.open_warcs()
    recorded = unrecorded = 0
    warcs = collection.sealed_warcs()
    with (
        closing(RevisitAudit()) as audit,
        closing(Cores.for_files(map(collection.warc_path, warcs))) as cores,
    ):
        for warc in warcs:
            report = check_warc(collection, warc, audit, cores)
            problems += report.problems + check_origin(collection, warc)
            counts.update(report.counts)
            if not collection.checksum_path(warc).exists():
                if record_checksums and not report.problems:
                    _record(collection, warc)
                    recorded += 1
                else:
                    unrecorded += 1
        if is_complete:
            problems += dangling_revisits(collection, audit)
        elif next(audit.dangling(), None):
            notes.append("Some revisits have no original in a sealed WARC. Check again when none is open.")
        if audit.elsewhere:
            notes.append(
                f"{audit.elsewhere:,} revisits refer to a baseline, and replay only together with it."
            )
    lacks, remarks = check_crawls(collection, problems)
    problems, notes = problems + lacks, [*notes, *remarks, *import_notes(collection)]
    if read_otherwise := counts.pop("read_otherwise", 0):
        notes.append(
            f"Another version made the link records of {counted(read_otherwise, 'capture')}, in which this "
            "one finds other links. To renew them, delete the files in links/ and run `archiver repair`."
        )
    if recorded:
        notes.append(f"Recorded the checksum of {counted(recorded, 'WARC')}.")
    if unrecorded:
        notes.append(
            f"No checksum is recorded for {counted(unrecorded, 'WARC')}. "
            f"`archiver verify {shlex.quote(str(collection.root))} --record-checksums` "
            "records one for each that is sound."
        )
    return Verification(not problems, problems, dict(counts), notes)


def _record(collection: Collection, warc: str) -> None:
    try:
        record_checksum(collection, warc, sha256_of(collection.warc_path(warc)))
    except OSError as error:
        raise ArchiverError(f"cannot record a checksum in {collection.root}: {error.strerror}") from error


def check_origin(collection: Collection, warc: str) -> list[Problem]:
    fault = origin_fault(collection, warc) if is_imported(warc) else None
    return [Problem(f"archive/{warc}", None, fault)] if fault else []


def dangling_revisits(collection: Collection, audit: RevisitAudit) -> list[Problem]:
    findings: dict[str, Findings] = {}
    for warc, offset, url in audit.dangling():
        in_warc = findings.setdefault(warc, Findings(collection, collection.warc_path(warc)))
        in_warc.add(offset, f"a dangling revisit: its original, a capture of {url}, is not in the collection")
    return [problem for in_warc in findings.values() for problem in in_warc]


def check_crawls(collection: Collection, known: list[Problem]) -> tuple[list[Problem], list[str]]:
    """Problems and notes about what the collection lacks as a whole, beyond what the `known` explain."""
    if why := why_unfinished(collection.root):
        return [Problem(UNFINISHED, None, f"the collection is incomplete. {why}")], []
    problems, notes = [], []
    is_bag = (collection.root.parent / "bagit.txt").exists()  # it holds a choice, which its manifest lists
    for folder in sorted(collection.crawls.glob("[!.]*/")):
        file, is_merged = f"crawls/{folder.name}", ELSEWHERE in state_of(folder)
        own_files = re.compile(rf"\w+/{re.escape(folder.name)}-[0-9]{{14}}")
        is_explained = is_bag or any(own_files.match(problem.file) for problem in known)
        lost = 0 if is_explained else lost_captures(collection, folder)
        elsewhere = urls_elsewhere(folder)
        if elsewhere and not is_merged:
            notes.append(f"Only part of a crawl was checked, as {describe_missing_part(folder)}.")
            elsewhere = 0
        if 0 < lost + elsewhere <= accepted_losses(folder):
            notes.append(f"The loss of {counted(lost + elsewhere, 'URL')} of {folder.name} was accepted.")
            continue
        if elsewhere:
            problems.append(Problem(file, None, describe_missing_part(folder)))
        if lost:
            cause = (
                f"it names {counted(lost, 'capture')} of which the WARC is missing: restore it from a backup"
            )
            problems.append(Problem(f"{file}/{LOG}", None, cause))
    return problems, notes


def check_folders(collection: Collection) -> tuple[list[Problem], list[str]]:
    """Problems and notes about files other than sealed WARCs with their own index and link records."""
    problems, notes = [], []
    if not collection.archive.is_dir():
        problems.append(Problem("archive", None, "the folder is missing"))
    for warc in collection.open_warcs():
        file = f"archive/{warc}{OPEN}"
        try:
            if is_abandoned(collection.open_path(warc)):
                problems.append(
                    Problem(file, None, "left open by a crawl that stopped: resume it, or repair")
                )
            else:
                notes.append(f"{file} is being written, and was not checked.")
        except OSError as error:
            problems.append(Problem(file, None, f"cannot be read: {error.strerror}"))

    if is_cut_short(collection):
        problems.append(Problem("imports", None, "an import was cut short: run it again, or repair"))
    lost = set()
    kinds = ((collection.indexes, INDEX), (collection.links, LINKS), (collection.checksums, CHECKSUM))
    for folder, suffix in kinds:
        for path in sorted(folder.glob(f"*{suffix}")):
            warc = stem if is_imported(stem := path.name.removesuffix(suffix)) else stem + WARC
            # In this order, a WARC that is being sealed is found under one name or the other.
            places = (collection.open_path(warc), waiting_path(collection, warc), collection.warc_path(warc))
            if any(place.exists() or (is_imported(warc) and place.is_symlink()) for place in places):
                continue
            if crawl_of(warc):
                lost.add(warc)
            else:
                problems.append(Problem(f"{folder.name}/{path.name}", None, "belongs to no WARC"))
    cause = (
        "the WARC is missing, though its index, link records or checksum are here: restore it from a backup"
    )
    problems += [Problem(f"archive/{warc}", None, cause) for warc in sorted(lost)]
    return problems, notes
