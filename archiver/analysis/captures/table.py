"""The output of `archiver captures`: one Parquet file, which appears whole or not at all."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from archiver.analysis.captures.period import ALWAYS, Period
from archiver.analysis.captures.rows import SCHEMA, capture_batches
from archiver.analysis.captures.span import Span
from archiver.collection.access import Access
from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.files import output_file, remove_abandoned_drafts

NAME = "captures.parquet"
ROW_GROUP_BYTES = 16 << 20


@dataclass(frozen=True)
class Written:
    file: str
    captures: int
    revisits: int
    open_warcs: int  # these have no index yet, and are left out
    period: dict[str, Any]


def write_captures(collection: Collection, folder: Path, period: Period = ALWAYS) -> Written:
    path, span, revisits = folder / NAME, Span(period), 0
    if other := next((file for file in folder.glob("*.parquet") if file != path), None):
        raise ArchiverError(f"{other} would be mixed up with the captures: choose another --out")
    period.warcs(collection)  # an unknown harvest stops it before a folder is made
    remove_abandoned_drafts(folder, path)
    batches = capture_batches(collection, Access.of(collection), period)
    with output_file(path) as file, pq.ParquetWriter(file.buffer, SCHEMA, compression="zstd") as writer:
        group, size = [], 0
        for batch in batches:
            span.add(batch["crawl_time"])
            revisits += batch["is_revisit"].true_count
            group.append(batch)
            if (size := size + batch.nbytes) >= ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))
    return Written(str(path), span.rows, revisits, len(collection.open_warcs()), span.document())
