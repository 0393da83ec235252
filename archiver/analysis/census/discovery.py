"""The discovery curves of a crawl: how many URLs, hosts and PLDs its first t links had led to."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from archiver.analysis.database import Database, cause, literal_paths, one
from archiver.analysis.extras import require
from archiver.errors import ArchiverError

Counts = NDArray[np.int64]

LEVELS = ("urls", "hosts", "plds")
BINS_PER_DOUBLING = 4

# Captures are written when they end, and by several workers, so the order of the rows is not the crawl's.
# A link's place packs its time, file and row in one number: sorting that alone is far cheaper than URLs.
_LINKS = f"""(
    SELECT target_url,
        epoch_us(crawl_time)::HUGEINT * {1 << 64} + (file_index * {1 << 36} + file_row_number) AS place
    FROM read_parquet(?, hive_partitioning = false))
"""
_EDGE_PLACES = f"""
SELECT place FROM (SELECT place, row_number() OVER (ORDER BY place) AS t FROM {_LINKS})
WHERE t IN (SELECT unnest(?::BIGINT[])) ORDER BY t
"""
_URLS = f"SELECT url_host(target_url) AS host, min(place) AS place FROM {_LINKS} GROUP BY target_url"
_HOSTS = "SELECT host, min(place) AS place FROM first_urls WHERE host IS NOT NULL GROUP BY host"
_PLDS = "SELECT min(place) AS place FROM first_hosts GROUP BY registered_domain(host)"


@dataclass(frozen=True, eq=False)
class Curve:
    """The first `edges[i]` links led to `found[i]` distinct things."""

    edges: Counts
    found: Counts

    @property
    def links(self) -> int:
        return int(self.edges[-1])

    @property
    def total(self) -> int:
        return int(self.found[-1])

    def chances(self) -> NDArray[np.float64]:
        """p in each bin."""
        return np.diff(self.found) / np.diff(self.edges)

    def between(self, start: int, end: int) -> Self:
        inside = (start <= self.edges) & (self.edges <= end)
        return type(self)(self.edges[inside], self.found[inside])


def bin_edges(links: int) -> Counts:
    """Evenly spaced on a log scale, back from the end: a half and a quarter of the crawl are edges too."""
    steps = np.arange(BINS_PER_DOUBLING * links.bit_length() + 1)
    return np.unique((links * 2.0 ** (-steps / BINS_PER_DOUBLING)).astype(np.int64))


def measure_curves(db: Database, link_files: Sequence[Path]) -> dict[str, Curve]:
    """A curve for each of LEVELS."""
    if not link_files:
        return dict.fromkeys(LEVELS, Curve(bin_edges(0), np.zeros(1, np.int64)))
    duckdb = require("duckdb")
    paths = literal_paths(sorted(link_files))
    try:
        edges = bin_edges(one(db, f"SELECT count(*) FROM {_LINKS}", paths))
        places = [place for (place,) in db.execute(_EDGE_PLACES, [paths, edges.tolist()]).fetchall()]
        db.execute(f"CREATE TEMP TABLE first_urls AS {_URLS}", [paths])
    except (duckdb.InvalidInputException, duckdb.BinderException) as error:
        raise ArchiverError(f"bad link records; `archiver repair` rebuilds them: {cause(error)}") from error
    db.execute(f"CREATE TEMP TABLE first_hosts AS {_HOSTS}; CREATE TEMP TABLE first_plds AS {_PLDS}")
    return {level: Curve(edges, _take_counts(db, f"first_{level}", places)) for level in LEVELS}


def _take_counts(db: Database, table: str, places: list[int]) -> Counts:
    """How many rows of the table lie before the first link, and up to each place. Drops the table."""
    counts = ", ".join(f"count_if(place <= {place})" for place in places)
    found = one(db, f"SELECT [count_if(false), {counts}] FROM {table}")
    db.execute(f"DROP TABLE {table}")
    return np.array([count or 0 for count in found], np.int64)
