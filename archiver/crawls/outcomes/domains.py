"""domains.csv: what became of each domain. There may be millions, so they are streamed."""

import csv
import sqlite3
from collections import Counter
from collections.abc import AsyncIterable, Iterable, Mapping
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from archiver.crawls.outcomes.counts import Counts, counts_of, under
from archiver.crawls.outcomes.verdict import COMPLETE, SOUND, Verdict, judge, left_of
from archiver.files import replacing
from archiver.frontier.host import Domain
from archiver.report.csv_files import safe_cell
from archiver.report.model import Value
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of

LISTED = 1_000  # in summary.json
COLUMNS = (
    *("domain", "stop_reason", "urls", "pages", "bytes", "pending", "skipped", "failed", "linking_domains"),
    *("finding", "next_step"),
)

Seeds = Iterable[Mapping[str, Any]]


class _Table:
    """A domain that has seeds shares their verdict: that of the first one that is not complete."""

    def __init__(self, file: IO[str], seeds: Seeds, unfinished: str) -> None:
        self._writer, self._unfinished = csv.writer(file), unfinished
        self._writer.writerow(COLUMNS)
        self._reasons: Counter[str] = Counter()
        self._listed: list[dict[str, Any]] = []
        self._verdicts: dict[str, Verdict] = {}
        for seed in seeds:
            known = self._verdicts.get(name := domain_of(host_of(seed["url"])))
            if not known or (known.outcome in SOUND and seed["outcome"] != "excluded"):
                self._verdicts[name] = Verdict(seed["outcome"], seed["finding"], seed["next_step"])

    def add(self, name: str, counts: Counts, backers: int) -> None:
        verdict = None if left_of(counts, self._unfinished) else self._verdicts.get(name)
        row, cells = _row(tuple(counts.items()), backers, verdict, name in self._verdicts, self._unfinished)
        self._reasons[row["stop_reason"]] += 1
        self._writer.writerow((safe_cell(name), *cells))
        if len(self._listed) < LISTED:
            self._listed.append({"domain": name, **row})

    def summary(self) -> dict[str, Any]:
        return {"domain_stop_reasons": dict(self._reasons), "domains": self._listed}


@lru_cache(maxsize=1024)  # most of a registry's domains end in the same few ways
def _row(
    items: tuple[tuple[str, float], ...],
    backers: int,
    verdict: Verdict | None,
    has_seed: bool,
    unfinished: str,
) -> tuple[dict[str, Any], list[Value]]:
    """For the summary, and as cells. Both lack the name."""
    counts = dict(items)
    verdict = verdict or judge(counts or {"urls": 0}, unfinished)
    row = {
        "stop_reason": verdict.outcome,
        **counts_of(counts),
        "linking_domains": backers,
        "finding": "" if verdict.outcome == COMPLETE else verdict.finding,
        "next_step": verdict.next_step if has_seed else "",
    }
    cells = row | {key: sum(row[key].values()) for key in ("skipped", "failed")}
    return row, [safe_cell(cells[key]) for key in COLUMNS[1:]]


async def write_domains(
    domains: AsyncIterable[Domain], path: Path, seeds: Seeds, unfinished: str
) -> dict[str, Any]:
    """Returns the part of the summary that is about domains and traps."""
    traps: list[dict[str, Any]] = []
    with replacing(path) as file:
        table = _Table(file, seeds, unfinished)
        async for domain in domains:
            table.add(domain.name, domain.counts, domain.backers)
            cut = under(domain.counts, "trap/")
            traps += ({"domain": domain.name, "trap": trap, "urls": n} for trap, n in cut.items())
            if len(traps) > 2 * LISTED:
                traps = _largest(traps)
    return {**table.summary(), "traps": _largest(traps)}


def _largest(traps: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(traps, key=lambda trap: -trap["urls"])[:LISTED]


def rewrite_domains(
    path: Path, domains: Iterable[tuple[str, Counts]], seeds: Seeds, unfinished: str
) -> dict[str, Any]:
    """With new counts. The logs do not say how many domains link to each, so that is kept."""
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE backers (domain PRIMARY KEY, n INTEGER)")
        with suppress(FileNotFoundError), path.open(encoding="utf-8", newline="") as old:
            rows = ((row.get("domain"), row.get("linking_domains")) for row in csv.DictReader(old))
            db.executemany("REPLACE INTO backers VALUES (?, ?)", rows)
        with replacing(path) as file:
            table = _Table(file, seeds, unfinished)
            for name, counts in domains:
                known = db.execute("SELECT n FROM backers WHERE domain = ?", (name,)).fetchone()
                table.add(name, counts, known[0] if known else 0)
    return table.summary()
