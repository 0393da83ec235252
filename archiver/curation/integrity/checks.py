"""Checks one sealed WARC, and its index and link records against it, in a single pass."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from archiver.collection.indexes.links import (
    recorded_warc_length,
)
from archiver.collection.indexes.sorting import SortedLines
from archiver.collection.layout import Collection, is_imported
from archiver.collection.warc.fixity import fixity_fault
from archiver.collection.warc.text import one_line
from archiver.cores import Cores
from archiver.curation.integrity.imports import source_fault
from archiver.curation.integrity.link_records import LinkComparison
from archiver.curation.integrity.records import check_stretch
from archiver.curation.integrity.revisits import RevisitAudit
from archiver.curation.stretches import read_stretches
from archiver.errors import is_disk_full

MAX_PROBLEMS_PER_FILE = 100
MAX_INDEX_LINE = 8 << 20
MAX_CAUSE = 500


class Problem(NamedTuple):
    file: str  # relative to the collection
    offset: int | None  # in that file
    cause: str

    def __str__(self) -> str:
        where = "" if self.offset is None else f" at offset {self.offset}"
        return f"{one_line(self.file)}{where}: {self.cause}"


class Findings:
    """The problems of one file."""

    def __init__(self, collection: Collection, path: Path) -> None:
        self.path = path
        self._file = str(path.relative_to(collection.root))
        self._problems: list[Problem] = []
        self._count = 0

    def add(self, offset: int | None, cause: str) -> None:
        self._count += 1
        if self._count <= MAX_PROBLEMS_PER_FILE:
            self._problems.append(Problem(self._file, offset, one_line(cause[:MAX_CAUSE])))

    def __bool__(self) -> bool:
        return self._count > 0

    def __iter__(self) -> Iterator[Problem]:
        yield from self._problems
        if more := self._count - len(self._problems):
            yield Problem(self._file, None, f"{more:,} more problems are not listed")


@dataclass(slots=True, frozen=True)
class WarcReport:
    warc: Findings
    index: Findings
    links: Findings
    counts: Counter[str]

    @property
    def problems(self) -> list[Problem]:
        return [*self.warc, *self.index, *self.links]


def check_warc(
    collection: Collection, warc: str, audit: RevisitAudit | None = None, cores: Cores | None = None
) -> WarcReport:
    cores = cores or Cores()
    paths = (collection.warc_path(warc), collection.index_path(warc), collection.links_path(warc))
    in_warc, in_index, in_links = (Findings(collection, path) for path in paths)
    counts = Counter(warcs=1)
    is_ours = not is_imported(warc)
    try:
        if not is_ours and (fault := source_fault(collection, warc)):
            in_warc.add(None, fault)  # its index still tells what it held, and is not compared
            return WarcReport(in_warc, in_index, in_links, counts)
        with closing(SortedLines()) as index, closing(SortedLines()) as index_304:
            fixity = cores.start(fixity_fault, collection, warc) if is_ours else None
            links = LinkComparison(in_links.path, cores, partial(in_links.add, None))
            for checked in read_stretches(cores, in_warc.path, partial(check_stretch, collection, warc)):
                counts.update(checked.counts)
                for offset, cause in checked.faults:
                    (in_warc if is_ours else in_index).add(offset, cause)
                for line in checked.index:
                    index.add(line)
                for line in checked.index_304:
                    index_304.add(line)
                for offset, rows in checked.links:
                    links.expect(offset, rows)
                if audit:
                    audit.add(checked.audited)
            if fixity:
                _check_length(counts["bytes"], recorded_warc_length(in_links.path, warc), in_warc)
                if not in_warc and (fault := fixity()):  # else it is named already
                    in_warc.add(None, fault)
            else:
                counts["bytes"] = in_warc.path.stat().st_size
            _check_index(iter(index), in_index)
            path = collection.index_304_path(warc)
            if index_304 or path.exists():
                _check_index(iter(index_304), in_304 := Findings(collection, path))
                for problem in in_304:
                    in_index.add(None, f"{path.name}: {problem.cause}")
            counts.update(read_otherwise=links.finish())
    except OSError as error:
        if is_disk_full(error):  # which says nothing of the WARC
            raise
        in_warc.add(None, f"cannot be checked: {error.strerror}")
    return WarcReport(in_warc, in_index, in_links, counts)


def _check_length(size: int, full_length: int, findings: Findings) -> None:
    if size < full_length:
        findings.add(size, f"the last {full_length - size:,} of its {full_length:,} bytes are lost")
    elif not size:
        findings.add(0, "the file is empty")


def _check_index(expected: Iterator[bytes], findings: Findings) -> None:
    """Walk the file and the sorted lines that it should hold side by side."""
    try:
        with findings.path.open("rb") as file:
            wanted, previous, offset = next(expected, None), b"", 0
            for line in iter(partial(file.readline, MAX_INDEX_LINE), b""):
                while wanted and wanted < line:
                    findings.add(offset, f"a line is missing or out of place: {_text(wanted)}")
                    wanted = next(expected, None)
                if line == wanted:
                    wanted = next(expected, None)
                elif line < previous:
                    findings.add(offset, f"the lines are not sorted: {_text(line)}")
                else:
                    findings.add(offset, f"a line matches no readable capture: {_text(line)}")
                previous, offset = line, offset + len(line)
    except FileNotFoundError:
        findings.add(None, "the index is missing")
    except OSError as error:
        findings.add(None, f"cannot be read: {error.strerror}")
    else:
        while wanted:
            findings.add(offset, f"a line is missing: {_text(wanted)}")
            wanted = next(expected, None)


def _text(line: bytes) -> str:
    return line.decode(errors="replace").rstrip("\n")
