"""Sorts more lines than fit in memory."""

import heapq
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from typing import IO

from archiver.collection.indexes.cdxj import RUN_SIZE

MAX_RUNS = 64  # sorted runs of one size, each an open file


def sorted_once(lines: Iterable[bytes], scratch: Path) -> Iterator[bytes]:
    """Sorts and drops repeats. Runs are merged in tiers, so that memory and open files both stay flat."""
    tiers: defaultdict[int, list[IO[bytes]]] = defaultdict(list)
    with ExitStack() as files:

        def spill(run: Iterable[bytes], tier: int) -> None:
            file = files.enter_context(tempfile.TemporaryFile(dir=scratch))
            file.writelines(run)
            file.seek(0)
            tiers[tier].append(file)
            if len(tiers[tier]) == MAX_RUNS:
                spill(heapq.merge(*tiers[tier]), tier + 1)
                for merged in tiers.pop(tier):
                    merged.close()

        batch, size = [], 0
        for line in lines:
            batch.append(line)
            if (size := size + len(line)) >= RUN_SIZE:
                spill(sorted(batch), 0)
                batch, size = [], 0
        runs = (run for tier in tiers.values() for run in tier)
        yield from (line for line, _ in groupby(heapq.merge(sorted(batch), *runs)))
