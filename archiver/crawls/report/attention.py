"""What a curator should look at: the seeds that fail, and then what is only worth knowing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from archiver.crawls.folder import UNQUEUED_SEEDS
from archiver.crawls.outcomes.verdict import LIMITS, OUTCOMES
from archiver.crawls.report.seeds import SeedRow
from archiver.crawls.report.totals import LogTotals
from archiver.frontier import reasons
from archiver.report.model import Block, Column, Level, Note, Section, Table, Value
from archiver.seeds.passwords import address_in, blank_passwords
from archiver.web.pages.placeholders import CHALLENGE, PARKED

MOST_HOSTS = 1_000
SEED, PAGE, LEFT_OUT = Column("Seed", "url"), Column("Page", "url"), Column("Addresses left out", "count")
_TABLE_NAMES = {"unreachable": "failed-seeds", "moved": "moved-seeds"}
_NOTED: dict[str, tuple[str, Sequence[Column], str]] = {
    CHALLENGE: ("Bot checks instead of pages", (PAGE, SEED), "The archive holds a question, not the page."),
    PARKED: ("Parked or for sale", (PAGE, SEED), "The archive holds a placeholder."),
    "elsewhere": (
        "Other parties' files that could not be had",
        (SEED, Column("Files", "count")),
        "These sites show or link to files on other sites that did not answer. `archiver qa` lists them.",
    ),
    reasons.QUOTA: ("Quotas reached", (Column("Site"), LEFT_OUT), "These are larger than the crawl allowed."),
    reasons.TRAP: (
        "Traps cut off",
        (Column("Site"), LEFT_OUT),
        "The crawler left addresses that the site marks as no content, or that seemed endless.",
    ),
    reasons.DISALLOWED: (
        "Closed to crawlers",
        (Column("Site"), LEFT_OUT),
        "The site's robots.txt file asks crawlers to stay out of these parts. If you need them, ask the "
        "owner, or have the file ignored where your mandate allows.",
    ),
}


def attention(
    seeds: Sequence[SeedRow],
    fine: Collection[str],
    summary: Mapping[str, Any],
    part: str,
    more: Iterable[Table] = (),
) -> Section:
    """A table for each outcome that is not `fine`. `part` says why this is not the whole crawl."""
    found: defaultdict[str, list[Sequence[Value]]] = defaultdict(list)
    steps: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for seed in seeds:
        if seed.outcome not in fine:
            steps[seed.outcome][seed.next_step] = None
            found[seed.outcome].append((seed.url, seed.moved_to if seed.outcome == "moved" else seed.finding))
    blocks: list[Block] = []
    if part:
        why = [(f"{part[0].upper()}{part[1:]}.",)]
        blocks.append(
            Table("partial", "Only part of the crawl is here", (Column("Why"),), why, "", "problem")
        )
    for outcome, (title, _) in reversed(OUTCOMES.items()):
        if rows := found[outcome]:
            level: Level = "warning" if outcome in (*LIMITS, "pending", "moved") else "problem"
            columns: Sequence[Column]
            columns = (SEED, Column("Now leads to", "url") if outcome == "moved" else Column("What happened"))
            name, (next_step, *others) = _TABLE_NAMES.get(outcome, outcome), steps[outcome]
            if others:
                failed = [seed for seed in seeds if seed.outcome == outcome]
                rows = [(*row, seed.next_step) for row, seed in zip(rows, failed, strict=True)]
                columns, next_step = (*columns, Column("Next step")), ""
            blocks.append(Table(name, f"{title} ({len(rows):,})", columns, rows, next_step, level))
    if (unqueued := summary.get("totals", {}).get("seeds_unqueued")) and "pending" not in fine:
        why = [
            (f"The crawl ended before it came to them. {UNQUEUED_SEEDS} in the crawl's folder lists them.",)
        ]
        title = f"Seeds that were not reached ({unqueued:,})"
        blocks.append(Table("unqueued", title, (Column("What happened"),), why, "", "warning"))
    blocks += more
    if lines := [
        (r["line"], address_in(r["text"]), blank_passwords(r["reason"]))
        for r in summary.get("rejected_seeds", ())
    ]:
        title = f"Lines of the seed list that were not used ({len(lines):,})"
        headings = (Column("Line", "count"), Column("Text"), Column("Why"))
        advice = "Correct these lines before the next crawl."
        blocks.append(Table("rejected-seeds", title, headings, lines, advice, "warning"))
    return Section("Needs attention", blocks or [Note("Nothing needs attention.", "good")])


def noted(seeds: Sequence[SeedRow], log: LogTotals, summary: Mapping[str, Any]) -> Section:
    tables = []
    for name, rows, count in _findings(seeds, log, summary):
        title, columns, meaning = _NOTED[name]
        if rows:
            more = f" Only {len(rows):,} are listed." if count > len(rows) else ""
            heading = f"{title} ({max(count, len(rows)):,})"
            tables.append(Table(f"noted-{name}", heading, columns, rows, meaning + more))
    return Section("Also noted", tables)


def _findings(
    seeds: Sequence[SeedRow], log: LogTotals, summary: Mapping[str, Any]
) -> Iterator[tuple[str, Sequence[Sequence[Value]], int]]:
    for kind, pages in log.placeholders.items():
        yield kind, pages, log.placeholder_counts[kind]
    yield "elsewhere", [(seed.url, seed.dead_elsewhere) for seed in seeds if seed.dead_elsewhere], 0
    for cause in (reasons.QUOTA, reasons.TRAP, reasons.DISALLOWED):
        if summary and cause not in summary["totals"]["skipped"]:
            continue  # a later run let them in
        query = "SELECT host, urls, count(*) OVER () FROM hosts WHERE kind = ? ORDER BY urls DESC LIMIT ?"
        if rows := log.db.execute(query, (cause, MOST_HOSTS)).fetchall():
            yield cause, [row[:2] for row in rows], rows[0][2]
