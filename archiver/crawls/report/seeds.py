"""Gathers the report's facts about each seed and domain. sections.py lays them out as tables."""

import csv
import heapq
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from archiver.collection.access import Access
from archiver.collection.statuses import is_error
from archiver.crawls.control import Steering, read_commands
from archiver.crawls.folder import DOMAINS, UNQUEUED_SEEDS, copies_of
from archiver.crawls.kept_lists import kept_seeds
from archiver.crawls.outcomes.seeds import outcomes_of, unlisted_seeds
from archiver.crawls.outcomes.words import CAUSES, answer
from archiver.crawls.report.totals import MOST_SEEDS, LogTotals
from archiver.errors import ArchiverError
from archiver.frontier.unqueued import url_in
from archiver.seeds import Seed

MOST_DOMAINS = 10_000
_SHARED = ("url", "outcome", "finding", "next_step", "pages", "urls", "bytes", "skipped", "dead_elsewhere")


@dataclass(slots=True)
class SeedRow:
    url: str
    category: str
    title: str
    outcome: str
    finding: str
    next_step: str
    problem: str  # why its own page is missing
    moved_to: str
    is_tried: bool
    pages: int
    urls: int
    bytes: int
    failed: int
    skipped: dict[str, int]
    dead_elsewhere: int
    renders: dict[str, int]


def seeds_of(
    folder: Path, log: LogTotals, summary: Mapping[str, Any], is_current: bool, access: Access
) -> list[SeedRow]:
    listed = {seed["url"]: seed for seed in summary.get("seeds", ())}
    categories = (
        {}
        if is_current and len(listed) + unlisted_seeds(summary) >= max(summary["totals"]["seeds"], 1)
        else dict(islice(_kept_seeds(folder), MOST_SEEDS))
    )
    categories |= {url: seed["category"] for url, seed in listed.items()}
    if not categories:
        logged = log.db.execute("SELECT DISTINCT seed FROM hops LIMIT ?", (MOST_SEEDS,))
        categories = dict.fromkeys(url for (url,) in logged)
    categories |= {
        s.url: s.category for s in Steering(read_commands(folder)).seeds if s.url not in categories
    }
    rows = outcomes_of(folder, categories, summary)
    return [_row(rows[url], category, log, access) for url, category in categories.items()]


def _kept_seeds(folder: Path) -> Iterator[tuple[str, str | None]]:
    for path in copies_of(folder, "seeds")[-1:]:
        with suppress(ArchiverError):  # the log still names those that were tried
            lines = kept_seeds(path)
            yield from ((seed.url, seed.category) for seed in lines if isinstance(seed, Seed))


def _row(known: Mapping[str, Any], category: str | None, log: LogTotals, access: Access) -> SeedRow:
    query = "SELECT code, url, title FROM hops WHERE seed = ? ORDER BY hop DESC LIMIT 1"
    code, url, title = log.db.execute(query, (known["url"],)).fetchone() or (0, "", "")
    status = known["status"] or 0
    return SeedRow(
        category=category or "No category",
        title="" if access.hides(url) or access.hides(known["url"]) else title,
        problem=answer(status) if is_error(status) else CAUSES.get(known["problem"], known["problem"] or ""),
        moved_to=known["redirected_to"] or "",
        is_tried=bool(code),
        failed=sum(known["failed"].values()),
        renders=known.get("renders", {}),
        **{key: known[key] for key in _SHARED},
    )


def unqueued_urls(folder: Path) -> Iterator[str]:
    with suppress(FileNotFoundError), (folder / UNQUEUED_SEEDS).open(encoding="utf-8") as lines:
        yield from (url_in(line.rstrip("\n")) for line in lines)


def largest_domains(folder: Path) -> list[dict[str, str]]:
    try:
        with (folder / DOMAINS).open(encoding="utf-8", newline="") as file:
            if not (header := next(rows := csv.reader(file), None)):
                return []
            urls = header.index("urls")
            largest = heapq.nlargest(MOST_DOMAINS, filter(None, rows), lambda row: int(row[urls]))
            return [dict(zip(header, row, strict=True)) for row in largest]
    except FileNotFoundError:
        return []
    except (ValueError, IndexError, csv.Error) as error:
        raise ArchiverError(f"{folder / DOMAINS} is damaged: {error}") from error
