"""domains.csv: what became of each domain. There may be millions, so they are streamed."""

import csv
from collections import Counter
from pathlib import Path
from typing import Any

from archiver.files import replacing
from archiver.frontier.host import Domain
from archiver.frontier.store import Store
from archiver.report.csv_files import safe_cell
from archiver.run.totals.outcomes import counts_of, stop_reason, under

LISTED = 1_000  # in summary.json
COLUMNS = (
    "domain",
    "stop_reason",
    "urls",
    "pages",
    "bytes",
    "pending",
    "skipped",
    "failed",
    "linking_domains",
)


async def write_domains(store: Store, path: Path, unfinished: str) -> dict[str, Any]:
    """Returns the part of the summary that is about domains and traps."""
    reasons: Counter[str] = Counter()
    listed: list[dict[str, Any]] = []
    traps: list[dict[str, Any]] = []
    with replacing(path) as file:
        writer = csv.DictWriter(file, COLUMNS)
        writer.writeheader()
        async for rows in store.all_domains():
            for name, data in rows:
                domain = Domain.decode(name, data)
                row: dict[str, Any] = {"domain": name, "stop_reason": stop_reason(domain.counts, unfinished)}
                row |= {**counts_of(domain.counts), "linking_domains": domain.backers}
                reasons[row["stop_reason"]] += 1
                writer.writerow(_flat(row))
                if len(listed) < LISTED:
                    listed.append(row)
                traps += (
                    {"domain": name, "trap": trap, "urls": n}
                    for trap, n in under(domain.counts, "trap/").items()
                )
            traps = sorted(traps, key=lambda trap: -trap["urls"])[:LISTED]
    return {"domain_stop_reasons": dict(reasons), "domains": listed, "traps": traps}


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    sums = {key: sum(row[key].values()) for key in ("skipped", "failed")}
    return row | sums | {"domain": safe_cell(row["domain"])}
