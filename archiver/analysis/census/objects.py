"""What was downloaded: statuses, types, depths and sizes, and how hosts answered."""

from typing import Any

from archiver.analysis.census.tables import counts
from archiver.analysis.database import Database, one, records

MOST_TYPES = 100  # servers make them up

# A long hop path starts with the number of hops that it no longer shows.
_DEPTH = r"""
    coalesce(try_cast(regexp_extract(hops, '^(\d+)\+', 1) AS BIGINT), 0)
    + length(regexp_replace(hops, '[^LM]', '', 'g'))
"""
_DNS = """
SELECT outcome, count(*) FROM (
    SELECT CASE
        WHEN bool_or(status IS NOT NULL OR cause IN (
            'connect', 'lost', 'timeout', 'busy', 'robots-unreachable', 'dropped:type', 'other-scheme'))
            THEN 'resolved'
        ELSE arg_max(cause, logged) FILTER (cause IN ('no-such-host', 'dns', 'blocked-address'))
        END AS outcome
    FROM log GROUP BY host
) WHERE outcome IS NOT NULL GROUP BY outcome
"""
_ROBOTS = """
SELECT CASE WHEN answer IS NULL THEN 'no_answer'
        WHEN answer >= 500 OR answer IN (408, 429) THEN 'server_error'
        WHEN answer >= 400 THEN 'absent' WHEN answer >= 300 THEN 'redirected' ELSE 'found' END AS outcome,
    count(*)
FROM (
    SELECT arg_max(status, logged) FILTER (is_robots AND url = url_origin(url) || '/robots.txt') AS answer,
        bool_or(cause IN ('connect', 'lost', 'timeout', 'robots-unreachable', 'other-scheme')) AS has_failed
    FROM log WHERE is_robots OR cause <> 'scope' GROUP BY url_origin(url)
) WHERE answer IS NOT NULL OR has_failed GROUP BY outcome
"""


def describe_objects(db: Database) -> dict[str, Any]:
    statuses = counts(db, "SELECT status, count(*) FROM log WHERE is_download GROUP BY status")
    [dynamic] = records(
        db,
        """
        SELECT count(*) FILTER (contains(url, '?')) AS downloads, avg(contains(url, '?')::INTEGER) AS share,
            count(*) FILTER (is_page AND contains(url, '?')) AS html_200,
            avg(contains(url, '?')::INTEGER) FILTER (is_page) AS html_200_share
        FROM log WHERE is_download
        """,
    )
    return {
        "statuses": {str(status): statuses[status] for status in sorted(statuses)},
        "mime_types": _types(db),
        "depth": {
            "mean": one(db, f"SELECT avg({_DEPTH}) FROM log WHERE is_page"),
            "levels": records(
                db,
                f"""SELECT {_DEPTH} AS depth, count(*) AS downloads, count(*) FILTER (is_page) AS html_200
                FROM log WHERE is_download GROUP BY depth ORDER BY depth""",
            ),
        },
        "dynamic": dynamic,
        "bytes": _sizes(db),
    }


def describe_servers(db: Database) -> dict[str, Any]:
    return {
        "dns": counts(db, _DNS),
        "robots": counts(db, _ROBOTS),
        "origins_that_disallowed": one(
            db, "SELECT count(DISTINCT url_origin(url)) FROM log WHERE cause = 'robots'"
        ),
    }


def _types(db: Database) -> list[dict[str, Any]]:
    return records(
        db,
        f"""
        SELECT CASE WHEN place > {MOST_TYPES} THEN '(other)' ELSE coalesce(mime, '(none)') END AS type,
            sum(downloads) AS downloads, sum(bytes) AS bytes
        FROM (
            SELECT mime, count(*) AS downloads, coalesce(sum(size), 0) AS bytes,
                row_number() OVER (ORDER BY count(*) DESC, mime) AS place
            FROM log WHERE is_download GROUP BY mime
        ) GROUP BY type ORDER BY downloads DESC, type
        """,
    )


def _sizes(db: Database) -> dict[str, Any]:
    [sizes] = records(
        db,
        """
        SELECT coalesce(sum(size), 0) AS total, avg(size) AS mean, max(size) AS largest,
            avg(size) FILTER (is_page) AS mean_html_200,
            count(*) FILTER (is_truncated) AS truncated, count(*) FILTER (is_revisit) AS revisits
        FROM log WHERE is_download
        """,
    )
    # Sizes repeat, so this is exact in little memory, which DuckDB's own median is not.
    sizes["median"] = one(
        db,
        """
        SELECT min(size) FROM (
            SELECT size, sum(count(*)) OVER (ORDER BY size) AS so_far, sum(count(*)) OVER () AS whole
            FROM log WHERE is_download GROUP BY size
        ) WHERE 2 * so_far >= whole
        """,
    )
    sizes["histogram"] = records(
        db,
        """
        SELECT pow(2, ceil(log2(greatest(size, 1))))::HUGEINT AS up_to, count(*) AS downloads
        FROM log WHERE is_download GROUP BY up_to ORDER BY up_to
        """,
    )
    return sizes
