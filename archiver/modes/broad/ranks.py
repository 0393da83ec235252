"""The ranks of an earlier crawl, from the table that `archiver graph export --nodes` writes."""

import math
from collections.abc import Iterator
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.frontier.entry import Entry
from archiver.web.urls import host_of, normalize

_ADVICE = "make it with `archiver graph export COLLECTION --out arcs.parquet --nodes ranks.parquet`"


def ranked_leads(path: Path) -> Iterator[Entry]:
    """A lead for each captured page above the mean rank, with its rank as cash, scaled to a mean of 1."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    has_urls = False
    try:
        with pq.ParquetFile(path) as table:
            for batch in table.iter_batches(10_000, columns=["label", "crawled", "pagerank"]):
                for row in batch.to_pylist():
                    has_urls = has_urls or "://" in row["label"]
                    rank = row["pagerank"] * table.metadata.num_rows
                    is_wanted = row["crawled"] and 1 < rank < math.inf and "://" in row["label"]
                    if is_wanted and (url := normalize(row["label"])):
                        yield Entry(url, host_of(url), path="L", depth=1, cash=rank)
    except (pa.ArrowException, OSError, KeyError, TypeError) as error:
        raise ArchiverError(f"{path} is not a Parquet table of pages and their ranks: {_ADVICE}") from error
    if not has_urls:
        raise ArchiverError(f"{path} ranks no pages: {_ADVICE}")
