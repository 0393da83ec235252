"""Tables that only grow, with a file for each column. Readers see the rows that the manifest counts."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
NONE = -1

# A column that is named after a table holds the numbers of its rows. Times are in seconds.
COLUMNS = {
    # Where in `strings` a line starts is its number. A page is archived, or linked to, or both.
    "strings": {"byte": "u1"},
    "sites": {"hash": "<u8", "key": "<i8"},
    "pages": {"hash": "<u8", "url": "<i8", "site": "<i4"},
    # Equal texts are indexed once. Those that differ only in their margins are of one version.
    "texts": {"hash": "<u8", "version": "<u8"},
    "captures": {
        "page": "<i4",
        "text": "<i4",
        "warc": "<i4",
        "time": "<u4",
        "type": "<i2",
        "language": "<i2",
        "url": "<i8",
        "offset": "<i8",
    },
    "loads": {"capture": "<i4", "page": "<i4"},  # what went into a rendered page's text
    # A label is the text of links. An anchor stands for all links with it from one site to one page.
    "labels": {"first": "<i8", "count": "<i4", "warc": "<i4", "words": "<i2"},
    "anchors": {"target": "<i4", "source": "<i4", "time": "<u4", "more": "<i8", "count": "<i4"},
    "links": {"source": "<i4", "time": "<u4"},  # an anchor's links after its first
}


class Tables:
    def __init__(self, folder: Path, rows: Mapping[str, int]) -> None:
        """Raises OSError or ValueError if a file is missing or too short."""
        self._columns: dict[str, Array] = {
            f"{table}.{name}": np.asarray(np.memmap(folder / f"{table}.{name}", kind, "r", 0, rows[table]))
            if rows.get(table)
            else np.empty(0, kind)
            for table, columns in COLUMNS.items()
            for name, kind in columns.items()
        }

    def __getitem__(self, column: str) -> Array:
        return self._columns[column]

    def string(self, start: int) -> str:
        size, strings = 256, self["strings.byte"]
        while b"\n" not in (data := strings[start : start + size].tobytes()) and size < len(strings):
            size *= 8
        return data.partition(b"\n")[0].decode()

    def url(self, page: int) -> str:
        return self.string(self["pages.url"][page])


class TableWriter:
    """Drops the rows that a killed run left behind, and appends."""

    def __init__(self, folder: Path, rows: Mapping[str, int]) -> None:
        self.rows = {table: rows.get(table, 0) for table in COLUMNS}
        self._folder = folder
        for table, columns in COLUMNS.items():
            for name, kind in columns.items():
                with (folder / f"{table}.{name}").open("ab") as file:
                    file.truncate(self.rows[table] * np.dtype(kind).itemsize)

    def append(self, table: str, **columns: Any) -> None:
        """One value in place of a column is repeated."""
        for (name, kind), values in zip(
            COLUMNS[table].items(),
            np.broadcast_arrays(*map(columns.__getitem__, COLUMNS[table])),
            strict=True,
        ):
            with (self._folder / f"{table}.{name}").open("ab") as file:
                file.write(values.astype(kind).tobytes())
        self.rows[table] += len(values)

    def add_strings(self, strings: Iterable[str]) -> Array:
        lines = [string.replace("\n", "%0A").encode() + b"\n" for string in strings]
        starts = np.cumsum([self.rows["strings"], *map(len, lines)])[:-1]
        self.append("strings", byte=np.frombuffer(b"".join(lines), "u1"))
        return starts

    def read(self, table: str, name: str) -> Array:
        return np.fromfile(self._folder / f"{table}.{name}", COLUMNS[table][name])

    def sync(self) -> None:
        for path in self._folder.glob("*.*"):
            with path.open("rb") as file:
                os.fsync(file.fileno())


def ranges(starts: Array, counts: Array) -> Array:
    """All the row numbers in these runs of rows."""
    rows = np.repeat(starts - np.cumsum(counts) + counts, counts)
    rows += np.arange(len(rows))
    return rows


def marked(rows: Array, size: int) -> Array:
    mask = np.zeros(size, bool)
    mask[rows] = True
    return mask
