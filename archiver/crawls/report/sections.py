"""The report's tables of seeds and domains, and its charts."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, islice

from archiver.crawls.outcomes.verdict import OUTCOMES
from archiver.crawls.outcomes.words import CAUSES, answer
from archiver.crawls.report.heritrix import hosts
from archiver.crawls.report.seeds import MOST_DOMAINS, SeedRow
from archiver.crawls.report.totals import LogTotals
from archiver.report.model import Axis, Bars, Column, Plot, Section, Series, Table

BARS = 8
OUTCOME = Column("Outcome", facet=True)
PAGES = Column("Pages", "count")
AMOUNTS = (Column("Captured", "count"), Column("Size", "bytes"), Column("Failed", "count"))


def seed_section(seeds: Sequence[SeedRow]) -> Section:
    ordered = sorted(seeds, key=lambda seed: seed.category)
    rows = [
        (s.url, OUTCOMES[s.outcome][0], s.title, s.category, s.pages, s.urls, s.bytes, s.failed)
        for s in ordered
    ]
    columns = (
        Column("Seed", "url"),
        OUTCOME,
        Column("Title"),
        Column("Category", facet=True),
        PAGES,
        *AMOUNTS,
    )
    totals = []
    for category, group in groupby(ordered, lambda seed: seed.category):
        amounts = [(1, s.outcome == "complete", s.urls, s.bytes, s.failed) for s in group]
        totals.append((category, *map(sum, zip(*amounts, strict=True))))
    headings = (Column("Category"), Column("Seeds", "count"), Column("Complete", "count"), *AMOUNTS)
    tables = [Table("seeds", "Seeds", columns, rows), Table("categories", "By category", headings, totals)]
    note = (
        "A seed is an address that the crawl starts from. What it captured includes images and other files."
    )
    return Section("Seeds", tables if len(totals) > 1 else tables[:1], note)


def domain_section(domains: Sequence[Mapping[str, str]]) -> Section:
    rows = [
        (
            row["domain"],
            OUTCOMES[row["stop_reason"]][0],
            int(row["urls"]),
            int(row["bytes"]),
            int(row["failed"]),
        )
        for row in domains
    ]
    note = f"The largest {MOST_DOMAINS:,}; domains.csv has all." if len(rows) == MOST_DOMAINS else ""
    return Section(
        "Domains", [Table("domains", "Domains", (Column("Domain"), OUTCOME, *AMOUNTS), rows, note)]
    )


def charts(log: LogTotals) -> Section:
    marks = sorted(log.marks)
    progress = Series("Captured", [(time - marks[0][0], urls) for time, urls in marks])
    axes = Axis("Time since the start", "duration"), Axis("Pages and files", "count")
    causes = ((CAUSES.get(cause, cause), n) for cause, n in log.causes.most_common())
    blocks: list[Plot | Bars] = [
        Plot("progress", "Progress", *axes, [progress]),
        _bars("Sites with the most captures", ((row[2], row[0]) for row in hosts(log) if row[0])),
        _bars("How sites answered", ((answer(code), n) for code, n in log.statuses.most_common())),
        _bars("Most common types of file", log.types.most_common()),
    ]
    return Section(
        "Charts", [*blocks, _bars("Why addresses were not captured", causes)] if log.causes else blocks
    )


def _bars(title: str, counts: Iterable[tuple[str, int]]) -> Bars:
    top = dict(islice(counts, BARS))
    return Bars(title, list(top), {"Captured": list(top.values())})
