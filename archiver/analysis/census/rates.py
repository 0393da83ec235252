"""Rate and bandwidth, on a clock that stands still between runs."""

from collections.abc import Sequence
from typing import Any

from archiver.analysis.database import Database, records
from archiver.report.figures import ratio

MOST_INTERVALS = 200
LEAST_INTERVAL_MS = 1_000

# A run lasts from its first fetch to its last line. Its start is known to the second, so the last lines of
# the run before may follow that start; they then count with the later run.
_RUNS = """
CREATE TABLE runs AS
WITH starts AS (SELECT unnest([0] || $1::BIGINT[]) AS since), spans AS (
    SELECT since, greatest(min(coalesce(started, logged)), since) AS begins, max(logged) AS ends
    FROM log ASOF JOIN starts ON logged >= since GROUP BY since
)
SELECT *, sum(ends - begins) OVER (ORDER BY since) - (ends - begins) AS earlier FROM spans
"""
_INTERVALS = """
SELECT least(floor((earlier + logged - begins) / $1), $2)::BIGINT AS number,
    count(*) FILTER (is_download) AS downloads,
    count(*) FILTER (is_page) AS html_200, coalesce(sum(size), 0) AS bytes
FROM log ASOF JOIN runs ON logged >= since GROUP BY number
"""


def describe_rates(db: Database, run_starts: Sequence[float]) -> dict[str, Any]:
    db.execute(_RUNS, [[int(start * 1000) for start in run_starts]])
    [(active, elapsed)] = db.execute(
        "SELECT coalesce(sum(ends - begins), 0), coalesce(max(ends) - min(begins), 0) FROM runs"
    ).fetchall()
    number = max(1, min(MOST_INTERVALS, active // LEAST_INTERVAL_MS))
    width = active / number
    found = {row.pop("number"): row for row in records(db, _INTERVALS, width or 1, number - 1)}
    nothing = {"downloads": 0, "html_200": 0, "bytes": 0}
    intervals = [{"start": at * width / 1000, **found.get(at, nothing)} for at in range(number)]
    return {
        "runs": len(run_starts),
        "seconds": active / 1000,
        "seconds_stopped": (elapsed - active) / 1000,
        "bytes_per_second": ratio(sum(row["bytes"] for row in intervals), active / 1000),
        "peak_downloads_per_second": ratio(max(row["downloads"] for row in intervals), width / 1000),
        "interval_seconds": width / 1000,
        "intervals": intervals,
    }
