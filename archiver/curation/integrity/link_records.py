"""Compares link records with a new extraction, whatever the order of their rows."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from archiver.collection.indexes.links import UnreadableLinks, has_other_extractor, opened
from archiver.cores import Cores
from archiver.web.link import Link

Source = tuple[str, int]  # a capture's URL and time


class Rows(NamedTuple):
    """Some links of one capture."""

    source: Source
    number: int
    hashes: int  # their sum


def rows_of(url: str, micros: int, links: list[Link]) -> Rows:
    """Hashes text. A tuple's hash is nearly linear, so a sum of those may miss a value in the wrong row."""
    lines = [
        f"{target}\0{text}\0{kind}\0{'true' if nofollow else 'false'}"
        for target, kind, text, nofollow in links
    ]
    return Rows((url, micros), len(lines), sum(map(hash, lines)))


def _stored_rows(path: Path, group: int) -> list[Rows]:
    """As `rows_of` gives them. Arrow joins the columns, which is most of the work."""
    import pyarrow as pa
    import pyarrow.compute as pc

    found = []
    with opened(path) as file:
        for batch in file.iter_batches(8192, row_groups=[group], use_threads=False):
            urls, targets, texts, kinds, times, nofollows = batch
            times = times.cast(pa.int64())
            joined = pc.binary_join_element_wise(targets, texts, kinds, nofollows.cast(pa.string()), "\0")
            hashes = list(map(hash, joined.to_pylist()))
            is_new = pc.or_(pc.not_equal(urls[1:], urls[:-1]), pc.not_equal(times[1:], times[:-1]))
            starts = [0, *(last + 1 for last in pc.indices_nonzero(is_new.fill_null(True)).to_pylist())]
            for start, end in pairwise([*starts, len(hashes)]):
                source = urls[start].as_py(), times[start].as_py()
                found.append(Rows(source, end - start, sum(hashes[start:end])))
    return found


class LinkComparison:
    """Each capture has a difference: the hashes of the rows it should have, less those in the file.

    The file is read in step with the WARC and those that reach 0 are dropped, which keeps memory flat.
    """

    def __init__(self, path: Path, cores: Cores, complain: Callable[[str], None]) -> None:
        self._path, self._complain = path, complain
        self._stored = self._read(cores)
        self._readable = True
        self._ahead = 0  # rows expected, less rows read
        self._differences: dict[Source, int] = {}
        self._offsets: dict[Source, int] = {}
        self._in_file: set[Source] = set()  # the captures that differ, and have rows there

    def expect(self, offset: int, rows: Rows) -> None:
        if rows.number and self._readable:
            self._offsets[rows.source] = offset
            self._add(rows, 1)
            while self._ahead > 0 and (stored := next(self._stored, None)):
                self._add(stored, -1)

    def finish(self) -> int:
        """Return the number of captures whose rows differ since another version has made them."""
        for stored in self._stored:
            self._add(stored, -1)
        excused = set()
        if self._differences and has_other_extractor(self._path):
            excused = self._in_file & self._offsets.keys()
        for key in self._differences if self._readable else ():
            if key not in self._offsets:
                self._complain(f"it has rows that no readable capture accounts for: {key[0]}")
            elif key not in excused:
                cause = f"the rows differ from the links of the capture at WARC offset {self._offsets[key]}"
                self._complain(f"{cause}: {key[0]}")
        return len(excused)

    def _add(self, rows: Rows, sign: int) -> None:
        key = rows.source
        self._ahead += sign * rows.number
        if difference := self._differences.pop(key, 0) + sign * rows.hashes:
            self._differences[key] = difference
            if sign < 0:
                self._in_file.add(key)
        else:
            self._offsets.pop(key, None)
            self._in_file.discard(key)

    def _read(self, cores: Cores) -> Iterator[Rows]:
        try:
            with opened(self._path) as file:
                groups = range(file.num_row_groups)
            for found in cores.map(_stored_rows, ((self._path, group) for group in groups)):
                yield from found
        except UnreadableLinks as error:
            self._readable = False
            missing = not self._path.exists()
            self._complain("the link records are missing" if missing else f"cannot be read: {error}")
