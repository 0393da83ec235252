"""Sorts more lines than fit in memory."""

import heapq
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain, groupby, islice
from pathlib import Path
from typing import IO

from archiver.files import Draft

RUN_SIZE = 4 << 20  # bytes of lines that are sorted in memory
MAX_RUNS = 64  # of one size


class SortedLines:
    """Takes lines in any order and gives them back sorted, in flat memory.

    Sorted runs wait in files without a name in `scratch`, so that a crash leaves nothing behind.
    They are merged in tiers, which keeps the number of open files low.
    """

    def __init__(self, scratch: Path | None = None) -> None:
        self._scratch = scratch
        self._lines: list[bytes] = []
        self._size = 0
        self._tiers: defaultdict[int, list[IO[bytes]]] = defaultdict(list)

    def add(self, line: bytes) -> None:
        self._lines.append(line)
        self._size += len(line)
        if self._size >= RUN_SIZE:
            self._spill(sorted(self._lines), 0)
            self._lines, self._size = [], 0

    def __iter__(self) -> Iterator[bytes]:
        return iter(heapq.merge(sorted(self._lines), *map(_rewound, chain(*self._tiers.values()))))

    def __bool__(self) -> bool:
        return bool(self._lines or self._tiers)

    def publish(self, path: Path) -> None:
        draft = Draft(path)
        try:
            lines = iter(self)
            while batch := b"".join(islice(lines, 1000)):
                draft.file.write(batch)
            draft.publish()
        finally:
            draft.discard()

    def close(self) -> None:
        for run in chain(*self._tiers.values()):
            with suppress(OSError):
                run.close()

    def _spill(self, lines: Iterable[bytes], tier: int) -> None:
        runs = self._tiers[tier]
        runs.append(tempfile.TemporaryFile(dir=self._scratch))  # noqa: SIM115
        runs[-1].writelines(lines)
        runs[-1].flush()
        if len(runs) == MAX_RUNS:
            self._spill(heapq.merge(*map(_rewound, runs)), tier + 1)
            while runs:
                runs.pop().close()


def sorted_once(lines: Iterable[bytes], scratch: Path) -> Iterator[bytes]:
    """Sorts, and drops repeats."""
    with closing(SortedLines(scratch)) as in_order:
        for line in lines:
            in_order.add(line)
        yield from (line for line, _ in groupby(in_order))


def _rewound(run: IO[bytes]) -> IO[bytes]:
    run.seek(0)
    return run
