"""Checks one sealed WARC, and its index and link records against it, in a single pass."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from archiver.collection.indexes.captures import read_captures, stored_head
from archiver.collection.indexes.links import (
    Row,
    UnreadableLinks,
    has_other_extractor,
    read_rows,
    recorded_warc_length,
)
from archiver.collection.indexes.sorting import SortedLines
from archiver.collection.layout import Collection, is_imported
from archiver.collection.warc.fixity import fixity_fault
from archiver.collection.warc.moves import read_moves
from archiver.collection.warc.reader import Damage, Record, read_records
from archiver.collection.warc.text import one_line
from archiver.curation.importing.indexing import with_wat_links
from archiver.curation.integrity.imports import source_fault
from archiver.curation.integrity.revisits import RevisitAudit
from archiver.errors import is_disk_full, message_of
from archiver.web.http.digests import digest_of
from archiver.web.http.framing import READ_SIZE, iter_payload
from archiver.web.link import Link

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


def check_warc(collection: Collection, warc: str, audit: RevisitAudit | None = None) -> WarcReport:
    paths = (collection.warc_path(warc), collection.index_path(warc), collection.links_path(warc))
    in_warc, in_index, in_links = (Findings(collection, path) for path in paths)
    counts = Counter(warcs=1)
    is_ours = not is_imported(warc)
    try:
        if not is_ours and (fault := source_fault(collection, warc)):
            in_warc.add(None, fault)  # its index still tells what it held, and is not compared
            return WarcReport(in_warc, in_index, in_links, counts)
        with (
            in_warc.path.open("rb") as file,
            closing(SortedLines()) as index,
            closing(SortedLines()) as index_304,
        ):
            links, moves = _LinkComparison(in_links), read_moves(collection, warc)
            records = read_records(file)
            if not is_ours:
                records = with_wat_links(
                    records, lambda *listed: counts.update(links=links.expect(0, *listed))
                )
            for capture in read_captures(
                _check_records(records, in_warc, counts)
                if is_ours
                else _check_table(records, in_index, counts)
            ):
                index.add(capture.index_line(warc))
                for line in capture.lines_for_304(moves):
                    index_304.add(line)
                if audit:
                    audit.add(warc, capture)
                expected = links.expect(capture.response.offset, *capture.link_source, capture.links())
                counts.update(captures=int(not capture.is_rendering), links=expected)
            if is_ours:
                _check_length(counts["bytes"], recorded_warc_length(in_links.path, warc), in_warc)
                if not in_warc and (fault := fixity_fault(collection, warc)):  # else it is named already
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


def _check_records(
    records: Iterable[Record | Damage], findings: Findings, counts: Counter[str]
) -> Iterator[Record]:
    for record in records:
        counts["bytes"] = record.end
        if isinstance(record, Damage):
            findings.add(
                record.offset, f"{record.cause}; {record.end - record.offset:,} bytes are unreadable"
            )
            continue
        counts["records"] += 1
        fields, block = record.fields, record.block
        subject = f"the {record.kind} record of {record.url or 'the file'}"
        if record.offset == 0 and record.kind != "warcinfo":
            findings.add(0, "the file does not start with a warcinfo record")
        if fields.get("warc-block-digest") != digest_of(iter(partial(block.read, READ_SIZE), b"")):
            findings.add(record.offset, f"wrong block digest in {subject}")
        if record.kind == "response" and "warc-payload-digest" in fields:
            payload = iter_payload(block, stored_head(block))
            if fields["warc-payload-digest"] != digest_of(payload):
                findings.add(record.offset, f"wrong payload digest in {subject}")
        yield record


def _check_table(
    records: Iterable[Record | Damage], findings: Findings, counts: Counter[str]
) -> Iterator[Record]:
    """The imported file has its checksum, so what cannot be read is the fault of its table."""
    try:
        for record in records:
            if isinstance(record, Damage):
                findings.add(None, f"the table of its file names a wrong record at offset {record.offset}")
            else:
                counts["records"] += record.end > record.offset
                yield record
    except OSError as error:
        findings.add(None, message_of(error))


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


class _LinkComparison:
    """Compares link records with a new extraction, whatever the order of their captures.

    Each capture has a difference: the hashes of the rows it should have, less those of the rows in the file.
    The file is read in step with the WARC and those that reach 0 are dropped, which keeps memory flat.
    """

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._stored = self._read()
        self._readable = True
        self._differences: dict[tuple[str, int], int] = {}
        self._offsets: dict[tuple[str, int], int] = {}
        self._in_file: set[tuple[str, int]] = set()  # the captures that differ, and have rows there

    def expect(self, offset: int, url: str, micros: int, links: list[Link]) -> int:
        """Return the number of links in the capture."""
        rows = [(url, link.url, link.text, link.kind, micros, link.nofollow) for link in links]
        if rows and self._readable:
            self._offsets[url, micros] = offset
            self._add(rows, 1)
            self._add(islice(self._stored, len(rows)), -1)
        return len(rows)

    def finish(self) -> int:
        """Return the number of captures whose rows differ since another version has made them."""
        self._add(self._stored, -1)
        excused = set()
        if self._differences and has_other_extractor(self._findings.path):
            excused = self._in_file & self._offsets.keys()
        for key in self._differences if self._readable else ():
            if key not in self._offsets:
                self._findings.add(None, f"it has rows that no readable capture accounts for: {key[0]}")
            elif key not in excused:
                cause = f"the rows differ from the links of the capture at WARC offset {self._offsets[key]}"
                self._findings.add(None, f"{cause}: {key[0]}")
        return len(excused)

    def _add(self, rows: Iterable[Row], sign: int) -> None:
        for row in rows:
            key = (row[0], row[4])
            if difference := self._differences.pop(key, 0) + sign * hash(repr(row)):
                self._differences[key] = difference
                if sign < 0:
                    self._in_file.add(key)
            else:
                self._offsets.pop(key, None)
                self._in_file.discard(key)

    def _read(self) -> Iterator[Row]:
        try:
            yield from read_rows(self._findings.path)
        except UnreadableLinks as error:
            self._readable = False
            missing = not self._findings.path.exists()
            self._findings.add(
                None, "the link records are missing" if missing else f"cannot be read: {error}"
            )
