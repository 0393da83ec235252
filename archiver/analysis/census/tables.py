"""Loads a crawl into DuckDB: `log` has a row for each line of crawl.log, and `links` one for each record."""

from pathlib import Path
from typing import Any

from archiver.analysis.census.crawls import CountedCrawl
from archiver.analysis.database import Database, cause, literal_paths, one
from archiver.analysis.extras import require
from archiver.collection.indexes.link_files import find_link_files
from archiver.errors import ArchiverError

LONGEST_LINE = 1_000_000  # a line holds three URLs, each of up to 64 KB

# A line is read whole, so that a torn one can be counted.
_LOG = rf"""
CREATE OR REPLACE TABLE log AS
WITH split AS (
    SELECT string_split(line, ' ') AS f FROM read_csv(
        $1, columns = {{'line': 'VARCHAR'}}, delim = '\t', quote = '', escape = '', header = false,
        auto_detect = false, ignore_errors = true, encoding = 'latin-1', max_line_size = {LONGEST_LINE})
), typed AS (
    SELECT CASE WHEN len(f) = 12 THEN epoch_ms(try_strptime(f[1], '%Y-%m-%dT%H:%M:%S.%gZ')) END AS logged,
        try_cast(f[2] AS INTEGER) AS code, try_cast(f[3] AS BIGINT) AS size, f[4] AS url,
        coalesce(nullif(f[5], '-'), '') AS hops, nullif(lower(f[7]), '-') AS mime,
        epoch_ms(try_strptime(split_part(f[9], '+', 1), '%Y%m%d%H%M%S%g')) AS started,
        f[12] AS notes,
        regexp_extract(f[12], '(?:^|,)refs:(\d+)/(\d+)/(\d+)', ['valid', 'invalid', 'not_http']) AS refs
    FROM split
), parsed AS (
    SELECT * EXCLUDE (refs, notes),
        CASE WHEN code > 0 THEN code
            ELSE try_cast(regexp_extract(notes, ',status:(\d+)', 1) AS INTEGER) END AS status,
        CASE WHEN code > 0 THEN NULL WHEN ends_with(notes, ',other-scheme') THEN 'other-scheme'
            ELSE regexp_extract(notes, '^(dropped:(?:type|off-topic)|[^:,]*)', 1) END AS cause,
        coalesce(try_cast(regexp_extract(notes, '(?:^|,)(\d+)t(?:,|$)', 1) AS INTEGER), 1) AS tries,
        regexp_matches(hops, 'PR*$') AS is_robots,
        contains(notes, 'duplicate:') AS is_revisit, contains(notes, 'truncated:') AS is_truncated,
        try_cast(refs.valid AS BIGINT) AS valid, try_cast(refs.invalid AS BIGINT) AS invalid,
        try_cast(refs.not_http AS BIGINT) AS not_http
    FROM typed
)
SELECT *, url_host(url) AS host, status IS NOT NULL AND NOT is_robots AS is_download,
    coalesce(status = 200 AND NOT is_robots AND mime IN ('text/html', 'application/xhtml+xml'), false)
        AS is_page
FROM parsed
"""


def load_log(db: Database, path: Path) -> int:
    """Returns how many lines were left out as unreadable."""
    db.execute(_LOG, [literal_paths([path])])
    return int(one(db, "DELETE FROM log WHERE logged IS NULL OR code IS NULL OR host IS NULL"))


def load_links(db: Database, crawl: CountedCrawl) -> None:
    """Also `captures`: for each capture with link records, how many it has."""
    for path in crawl.links:
        find_link_files(path)  # refuses what is damaged or newer
    if crawl.links:
        db.read_parquet(literal_paths(crawl.links)).create_view("links")
    else:
        db.execute("""
            CREATE TABLE links (source_url VARCHAR, target_url VARCHAR, kind VARCHAR, crawl_time TIMESTAMPTZ)
        """)
    try:
        db.execute("""
            CREATE TABLE captures AS
            SELECT source_url AS url, epoch_us(crawl_time) // 1000 AS started, count(*) AS records
            FROM links GROUP BY ALL
        """)
    except require("duckdb").InvalidInputException as error:
        raise ArchiverError(f"{cause(error)}; `archiver repair` rebuilds link records") from error


def counts(db: Database, query: str, *parameters: object) -> dict[Any, int]:
    """The rows of a query that gives a key and a count, the largest first."""
    rows = db.execute(query, parameters).fetchall()
    return dict(sorted(rows, key=lambda row: (-row[1], str(row[0]))))
