"""The URL cycle, from references to URLs to downloads. Each total is counted apart from its terms."""

from collections import Counter
from datetime import datetime
from typing import Any

from archiver.analysis.census.crawls import REFRESH, CountedCrawl
from archiver.analysis.census.tables import counts
from archiver.analysis.database import Database, one, records
from archiver.frontier import reasons

# Of a URL's lines a response counts most, then the latest. But any link may be logged as out of scope,
# whatever became of its URL as an embed.
_URLS = """
CREATE TABLE urls AS
WITH logged AS (
    SELECT url, bool_or(hops = '') AS is_seed,
        arg_max(
            CASE WHEN is_download THEN 'downloaded' WHEN is_robots THEN 'robots_txt' ELSE cause END,
            logged + (CASE WHEN is_download THEN 3 WHEN is_robots THEN 2 WHEN cause = 'scope' THEN 0
                ELSE 1 END::BIGINT << 48)
        ) AS fate,
        bool_and(is_robots) AS only_robots
    FROM log GROUP BY url
), linked AS (
    SELECT target_url AS url, count(*) AS mentions,
        bool_or($1 OR list_contains($2::VARCHAR[], kind)) AS is_followed
    FROM links GROUP BY url
)
SELECT coalesce(is_seed, false) AS is_seed, coalesce(mentions, 0) AS mentions,
    coalesce(fate, CASE WHEN is_followed THEN $3 ELSE 'not_followed' END) AS fate
FROM logged FULL JOIN linked USING (url) WHERE mentions > 0 OR NOT only_robots
"""
_TERM_OF_FATE = {
    **{fate: fate for fate in ("not_followed", "deferred", "pending", "robots_txt", "downloaded")},
    **dict.fromkeys(reasons.FAILURES | {"other-scheme"}, "failed"),
    reasons.SCOPE: "out_of_scope",
    f"{reasons.DROPPED}:type": "discarded",
    reasons.OFF_TOPIC: "discarded",
}
EQUATIONS = (
    ("parsed", ("invalid", "not_http", "valid")),
    ("valid", ("without_records", "seen_before", "new")),
    ("urls", ("new", "seeds", "found_otherwise")),
    ("urls", ("not_followed", "deferred", "out_of_scope", "blocked", "robots_txt", "pending", "attempted")),
    ("attempted", ("failed", "discarded", "downloaded")),
    ("downloads", ("downloaded", "downloaded_again")),
    ("downloads", ("html_200", "other_200", "redirects", "not_modified", "errors", "other_status")),
)


def frontier_totals(db: Database, crawl: CountedCrawl) -> dict[str, Any] | None:
    """What the frontier counted, if the summary was written after all of this log."""
    totals = crawl.summary.get("totals")
    if not totals or crawl.has_workers:
        return None
    last = one(db, "SELECT max(logged) FROM log")
    is_behind = (last or 0) // 1000 > datetime.fromisoformat(crawl.summary["ended"]).timestamp()
    return None if is_behind or crawl.part else dict(totals)


def count_funnel(db: Database, crawl: CountedCrawl, queued: int | None) -> dict[str, Any]:
    """`queued` is the frontier's own count of pending URLs."""
    kinds = crawl.link_kinds
    is_listed = isinstance(kinds, list)
    unlogged = "deferred" if crawl.spider == REFRESH else "pending"
    db.execute(_URLS, [not is_listed, kinds if is_listed else [], unlogged])
    funnel = _links(db) | _urls(db) | _downloads(db)
    # The one remainder: no file names a queued seed or sitemap until its turn comes.
    funnel["pending_unnamed"] = None if queued is None else max(queued - funnel["pending"], 0)
    for term in ("pending", "found_otherwise", "urls"):
        funnel[term] += funnel["pending_unnamed"] or 0
    return funnel


def check_funnel(db: Database, funnel: dict[str, Any], totals: dict[str, Any] | None) -> list[dict[str, Any]]:
    """Each equation, and the comparisons with the frontier's counts."""
    sides = {
        f"{name} = {' + '.join(terms)}": (funnel[name], sum(funnel[term] for term in terms))
        for name, terms in EQUATIONS
    }
    if totals:
        captures = one(db, "SELECT count(*) FROM log WHERE code > 0")
        sides["captures in the summary = in the log"] = totals["urls"], captures
        sides["pending in the summary = in the funnel"] = totals["pending"], funnel["pending"]
    return [{"check": name, "left": a, "right": b, "ok": a == b} for name, (a, b) in sides.items()]


def _links(db: Database) -> dict[str, Any]:
    [found] = records(
        db,
        """
        SELECT coalesce(sum(valid + invalid + not_http), 0) AS parsed, coalesce(sum(invalid), 0) AS invalid,
            coalesce(sum(not_http), 0) AS not_http, coalesce(sum(valid), 0) AS valid,
            coalesce(sum(valid) FILTER (records IS NULL), 0) AS without_records
        FROM log LEFT JOIN captures USING (url, started) WHERE is_download
        """,
    )
    return found


def _urls(db: Database) -> dict[str, Any]:
    [found] = records(
        db,
        """
        SELECT coalesce(sum(mentions - (NOT is_seed)::INTEGER) FILTER (mentions > 0), 0) AS seen_before,
            count(*) FILTER (mentions > 0 AND NOT is_seed) AS new, count(*) FILTER (is_seed) AS seeds,
            count(*) FILTER (mentions = 0 AND NOT is_seed) AS found_otherwise, count(*) AS urls
        FROM urls
        """,
    )
    causes: dict[str, Counter[str]] = {term: Counter() for term in (*_TERM_OF_FATE.values(), "blocked")}
    for fate, number in counts(db, "SELECT fate, count(*) FROM urls GROUP BY fate").items():
        causes[_TERM_OF_FATE.get(fate, "blocked")][fate] = number
    found |= {term: fates.total() for term, fates in causes.items()}
    tried = [fate for fate, term in _TERM_OF_FATE.items() if term in ("failed", "discarded")]
    found["attempted"] = one(
        db, "SELECT count(*) FROM urls WHERE fate = 'downloaded' OR list_contains($1, fate)", tried
    )
    return found | {f"{term}_by_cause": dict(causes[term]) for term in ("blocked", "failed")}


def _downloads(db: Database) -> dict[str, Any]:
    [found] = records(
        db,
        """
        SELECT count(*) AS downloads, count(*) - count(DISTINCT url) AS downloaded_again,
            count(*) FILTER (is_page) AS html_200,
            count(*) FILTER (status = 200 AND NOT is_page) AS other_200,
            count(*) FILTER (status // 100 = 3 AND status <> 304) AS redirects,
            count(*) FILTER (status = 304) AS not_modified, count(*) FILTER (status >= 400) AS errors,
            count(*) FILTER (status < 300 AND status <> 200) AS other_status,
            count(*) FILTER (code < 0) AS not_stored
        FROM log WHERE is_download
        """,
    )
    [beside] = records(
        db,
        """
        SELECT count(*) FILTER (is_robots) AS robots_fetches, coalesce(sum(tries - 1), 0) AS retries FROM log
        """,
    )
    return found | beside
