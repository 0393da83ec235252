"""What became of each seed and domain: by the summary where there is one, and else by the log."""

import csv
import heapq
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from archiver.collection.crawl_files import (
    DOMAINS,
    copies_of,
)
from archiver.collection.statuses import is_error
from archiver.errors import ArchiverError
from archiver.run.commands import Steering, recorded
from archiver.run.report.tally import MOST_SEEDS, Tally
from archiver.run.report.words import CAUSES, answer
from archiver.run.totals.outcomes import counts_of, has_failed, stop_reason
from archiver.web.seeds import Seed
from archiver.web.seeds.reader import read_seeds

MOST_DOMAINS = 10_000


@dataclass
class SeedRow:
    url: str
    category: str
    title: str
    outcome: str
    problem: str  # why its own page is missing
    moved_to: str
    is_tried: bool
    urls: int
    bytes: int
    failed: int
    skipped: dict[str, int]


def seeds_of(folder: Path, tally: Tally, summary: Mapping[str, Any], is_current: bool) -> list[SeedRow]:
    listed = {seed["url"]: seed for seed in summary.get("seeds", ())}
    categories = (
        {}
        if is_current and len(listed) >= max(summary["totals"]["seeds"], 1)
        else dict(islice(_kept_seeds(folder), MOST_SEEDS))
    )
    categories |= {url: seed["category"] for url, seed in listed.items()}
    if not categories:
        logged = tally.db.execute("SELECT DISTINCT seed FROM hops LIMIT ?", (MOST_SEEDS,))
        categories = dict.fromkeys(url for (url,) in logged)
    is_finished = is_current and summary["stop_reason"] == "finished"
    return [
        _row(url, category, tally, listed.get(url) if is_current else None, is_finished)
        for url, category in categories.items()
    ]


def _kept_seeds(folder: Path) -> Iterator[tuple[str, str | None]]:
    for path in copies_of(folder, "seeds")[-1:]:
        with suppress(ArchiverError):  # the log still names those that were tried
            lines = read_seeds(path, is_stored=True)
            yield from ((seed.url, seed.category) for seed in lines if isinstance(seed, Seed))
    yield from ((seed.url, seed.category) for seed in Steering(recorded(folder)).seeds)


def _row(
    url: str, category: str | None, tally: Tally, known: Mapping[str, Any] | None, ended: bool
) -> SeedRow:
    query = "SELECT hop, code, url, cause, title, facade FROM hops WHERE seed = ? ORDER BY hop DESC LIMIT 1"
    hop, code, last, cause, title, facade = tally.db.execute(query, (url,)).fetchone() or (0, 0, *[""] * 4)
    if known is None:
        counts: Counter[str] = tally.seeds.get(url, Counter())
        known = counts_of(counts) | {
            "stop_reason": stop_reason(
                {**counts, "pages": code > 0, "pending": code >= 0 and not ended}, "pending"
            ),
            "status": code if code > 0 else None,
            "problem": cause if code < 0 else None,
            "redirected_to": last if hop and last.split("/")[2] != url.split("/")[2] else None,
        }
    status, moved_to = known["status"] or 0, known["redirected_to"] or ""
    problem = answer(status) if is_error(status) else CAUSES.get(known["problem"], known["problem"] or "")
    outcome = facade or (
        "unreachable" if has_failed(known) else "moved" if moved_to else known["stop_reason"]
    )
    sums = (known["urls"], known["bytes"], sum(known["failed"].values()), known["skipped"])
    return SeedRow(url, category or "No category", title, outcome, problem, moved_to, bool(code), *sums)


def largest_domains(folder: Path) -> list[dict[str, str]]:
    try:
        with (folder / DOMAINS).open(encoding="utf-8", newline="") as file:
            return heapq.nlargest(MOST_DOMAINS, csv.DictReader(file), lambda row: int(row["urls"]))
    except FileNotFoundError:
        return []
    except (ValueError, KeyError, TypeError, csv.Error) as error:
        raise ArchiverError(f"{folder / DOMAINS} is damaged: {error}") from error
