"""The indexes and link records of a bag's WARCs: the collection's own if those are sound, or else new."""

import shutil
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from functools import partial
from itertools import chain, pairwise
from typing import BinaryIO

from archiver.collection.indexes.cdxj import line_for_304
from archiver.collection.indexes.links import (
    UnreadableLinks,
    has_other_extractor,
    is_of_damaged_warc,
    opened,
    recorded_warc_length,
)
from archiver.collection.indexes.sorting import SortedLines
from archiver.collection.layout import Collection
from archiver.collection.writing.sealing import Derived, derive, write_derived
from archiver.cores import Cores
from archiver.curation.export.rows import sum_of
from archiver.curation.stretches import Records, read_stretches


def copy_if_sound(source: Collection, payload: Collection, warc: str, size: int, index_sum: int) -> bool:
    """Of a WARC that is exported whole. `index_sum` is that of the lines that its records call for."""
    index, links = payload.index_path(warc), payload.links_path(warc)
    with suppress(OSError, UnreadableLinks):
        shutil.copyfile(source.index_path(warc), index)
        shutil.copyfile(source.links_path(warc), links)
        if (
            has_other_extractor(links)
            or is_of_damaged_warc(links)
            or recorded_warc_length(links, warc) != size
        ):
            return False
        with index.open("rb") as lines, index.open("rb") as again:
            if sum_of(lines) != index_sum or any(one > other for one, other in pairwise(again)):
                return False
        with opened(links) as file:  # which checks the checksum of each page that is read
            groups = range(file.num_row_groups)
            rows = sum(len(file.read_row_group(group, use_threads=False)) for group in groups)
            return bool(rows == file.metadata.num_rows)
    return False


def write_index_304(
    payload: Collection, warc: str, revisits: Iterable[tuple[str, int, str, str]], moves: Mapping[str, str]
) -> None:
    """Each revisit has its URL, time, digest and the place of its original."""
    with closing(SortedLines(payload.indexes)) as lines:
        for url, micros, digest, place in revisits:
            lines.add(line_for_304(url, micros, digest, moves.get(place, place)))
        if lines:
            lines.publish(payload.index_304_path(warc))


def derive_anew(cores: Cores, payload: Collection, warc: str, size: int) -> None:
    stretches = read_stretches(cores, payload.warc_path(warc), partial(_derive, payload, warc), quick=True)
    write_derived(payload, warc, chain.from_iterable(stretches), size)


def _derive(payload: Collection, warc: str, file: BinaryIO, records: Records) -> list[Derived]:
    return list(derive(payload, warc, records))
