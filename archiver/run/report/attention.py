"""What a curator should look at, each with what it means and what to do."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from archiver.frontier import reasons
from archiver.report.model import Column, Level, Note, Section, Table, Value
from archiver.run.report.seeds import SeedRow
from archiver.run.report.tally import Tally
from archiver.web.facades import CHALLENGE, PARKED

MOST_HOSTS = 1_000
SEED, PAGE, LEFT_OUT = Column("Seed", "url"), Column("Page", "url"), Column("Addresses left out", "count")
TOPICS: dict[str, tuple[str, Level, Sequence[Column], str]] = {
    "failed-seeds": (
        "Seeds that failed",
        "problem",
        (SEED, Column("What happened")),
        "These sites are missing, in whole or in part. Open each in a browser. If it works, ask for a patch "
        "crawl; if not, correct or remove the seed.",
    ),
    CHALLENGE: (
        "Bot checks instead of pages",
        "problem",
        (PAGE, SEED),
        "The site asked for proof of a human visitor, and the archive holds that question instead of the "
        "page. Ask the owner to let the crawler in.",
    ),
    PARKED: (
        "Parked or for sale",
        "problem",
        (PAGE, SEED),
        "The archive holds a placeholder. The site has probably closed or moved: look for a new address.",
    ),
    "moved-seeds": (
        "Seeds that moved",
        "warning",
        (SEED, Column("Now leads to", "url")),
        "These send visitors elsewhere. If that is the same site, put the new address in the seed list.",
    ),
    reasons.QUOTA: (
        "Quotas reached",
        "warning",
        (Column("Site"), LEFT_OUT),
        "These sites are larger than the crawl allowed. Raise the quota if you want the rest.",
    ),
    reasons.TRAP: (
        "Traps cut off",
        "warning",
        (Column("Site"), LEFT_OUT),
        "The crawler left a series of pages that seemed endless, such as a calendar. That is usually right. "
        "If real pages are missing, ask for an exception.",
    ),
    reasons.DISALLOWED: (
        "Closed to crawlers",
        "warning",
        (Column("Site"), LEFT_OUT),
        "The site's robots.txt file asks crawlers to stay out of these parts. If you need them, ask the "
        "owner, or have the file ignored where your mandate allows.",
    ),
    "rejected-seeds": (
        "Lines of the seed list that were not used",
        "warning",
        (Column("Line", "count"), Column("Text"), Column("Why")),
        "Correct these lines before the next crawl.",
    ),
}


def attention(seeds: Sequence[SeedRow], tally: Tally, summary: Mapping[str, Any]) -> Section:
    tables = []
    for name, rows, count in _findings(seeds, tally, summary):
        title, level, columns, advice = TOPICS[name]
        if rows:
            more = f" Only {len(rows):,} are listed." if count > len(rows) else ""
            tables.append(
                Table(name, f"{title} ({max(count, len(rows)):,})", columns, rows, advice + more, level)
            )
    return Section("Needs attention", tables or [Note("Nothing needs attention.", "good")])


def _findings(
    seeds: Sequence[SeedRow], tally: Tally, summary: Mapping[str, Any]
) -> Iterator[tuple[str, Sequence[Sequence[Value]], int]]:
    failed = (s for s in seeds if s.outcome == "unreachable" or (s.problem and not s.moved_to))
    yield "failed-seeds", [(s.url, s.problem or "The site stopped answering") for s in failed], 0
    for kind, pages in tally.facades.items():
        yield kind, pages, tally.facade_counts[kind]
    yield "moved-seeds", [(s.url, s.moved_to) for s in seeds if s.moved_to], 0
    for cause in (reasons.QUOTA, reasons.TRAP, reasons.DISALLOWED):
        if summary and cause not in summary["totals"]["skipped"]:
            continue  # a later run let them in
        query = "SELECT host, urls, count(*) OVER () FROM hosts WHERE kind = ? ORDER BY urls DESC LIMIT ?"
        if rows := tally.db.execute(query, (cause, MOST_HOSTS)).fetchall():
            yield cause, [row[:2] for row in rows], rows[0][2]
    yield (
        "rejected-seeds",
        [(r["line"], r["text"], r["reason"]) for r in summary.get("rejected_seeds", ())],
        0,
    )
