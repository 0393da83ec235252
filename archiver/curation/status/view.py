"""A crawl's status, for people."""

from typing import Any

from archiver.crawls.outcomes.verdict import OUTCOMES, SOUND
from archiver.report.model import Block, Column, Figure, Figures, Note, Report, Section, Table

FAR_OFF = 365 * 24 * 3600  # a forecast beyond this says nothing
_ADVICE = {
    "crashed": "The last run was cut short. The command that started it recovers and continues it.",
    "stopped": "The command that started this crawl continues it.",
}


def report_of(status: dict[str, Any], resume: str) -> Report:
    totals, disk, steering = status["totals"], status["disk"], status["steering"]
    texts = (_ADVICE.get(status["state"]), status["error"], status["store_problem"])
    blocks: list[Block] = [Note(text, "warning") for text in texts if text]
    if status["partial"]:
        blocks.append(Note(f"Not all of it is here, as {status['partial']}.", "problem"))
    if pause := steering["paused"]:
        late = ", but not every worker has taken that up" if status["state"] in ("running", "outage") else ""
        blocks.append(
            Note(f"Paused by {pause['who']} at {pause['time']}{late}. To go on: {resume}", "warning")
        )
    figures = [
        Figure("Captured", totals["urls"]),
        Figure("Pages", totals["pages"]),
        Figure("Rendered", totals["renders"].get("done")),
        Figure("Fetched", totals["bytes"], "bytes"),
        Figure("Queued", totals["pending"]),
        Figure("Failed", sum(totals["failed"].values())),
        Figure("Kept out", sum(totals["skipped"].values())),
        Figure("Run time", status["seconds"], "duration"),
    ]
    for name, rates in status["rates"].items():
        if rates:
            figures.append(Figure(f"URLs a second, {name}", rates["urls_per_second"], "number"))
            figures.append(Figure(f"Bytes a second, {name}", rates["bytes_per_second"], "bytes"))
    figures += [
        Figure("Disk used", disk["used_bytes"], "bytes"),
        Figure("Disk free", disk["free_bytes"], "bytes"),
        Figure(
            "Disk full in",
            left if (left := disk["seconds_left"]) is None or left < FAR_OFF else None,
            "duration",
        ),
    ]
    blocks.append(Figures([figure for figure in figures if figure.value is not None]))
    in_force = [
        *(("exclude", pattern, "") for pattern in steering["exclusions"]),
        *(("delay", host or "every host", f"{n:g} s") for host, n in steering["delays"].items()),
        *(
            ("quota", name or "every domain", f"{kind} {n:,}")
            for name, limits in steering["quotas"].items()
            for kind, n in limits.items()
        ),
    ]
    hosts = {
        "host": Column("Host"),
        "queued": Column("Queued", "count"),
        "seconds_left": Column("Needs at least", "duration"),
        "waiting_for": Column("Waiting for"),
    }
    seeds = {
        "url": Column("Seed", "url"),
        "name": Column("Outcome"),
        "status": Column("Answer"),
        "pages": Column("Pages", "count"),
        "bytes": Column("Size", "bytes"),
        "pending": Column("Queued", "count"),
    }
    workers = {name: Column(name.title()) for name in ("id", "machine", "process", "fetching")}
    rows = [seed | {"name": OUTCOMES[seed["outcome"]][0]} for seed in status["seeds"]]
    flagged = [seed for seed in rows if seed["outcome"] not in (*SOUND, "pending")]
    findings = {"url": seeds["url"], "finding": Column("Finding"), "next_step": Column("Next step")}
    tables = [
        _table("hosts", "Slowest hosts", hosts, status["slowest_hosts"]),
        _table("seeds", "Seeds, by what is queued", seeds, rows),
        _table("findings", "Seeds to look at", findings, flagged),
        _table("workers", "Workers", workers, status["workers"]),
        Table("commands", "Commands in force", [Column("Command"), Column("For"), Column("Value")], in_force),
    ]
    blocks += [table for table in tables if table.rows]
    return Report(f"{status['crawl']}: {status['state']}", [Section("Progress", blocks)])


def queue_report(queue: dict[str, Any]) -> Report:
    columns = {
        "pattern": Column("Pattern"),
        "urls": Column("URLs", "count"),
        "example": Column("Example", "url"),
    }
    rows = [row | {"example": row["examples"][0]} for row in queue["patterns"]]
    figures = [Figure("Queued", queue["urls"]), Figure("Excluded, and to be skipped", queue["excluded"])]
    if queue["unqueued"]:
        figures.append(Figure("Seeds that are not queued yet", queue["unqueued"]))
    blocks = [*_estimated(queue), Figures(figures), _table("patterns", "By pattern", columns, rows)]
    return Report(queue["crawl"], [Section("Queue", blocks)])


def preview_report(preview: dict[str, Any]) -> Report:
    sections = []
    for name in ("queued", "fetched"):
        if found := preview[name]:
            examples = Table(name, "Examples", [Column("URL", "url")], [[url] for url in found["examples"]])
            figures = Figures([Figure("URLs that match", found["urls"])])
            sections.append(Section(name.title(), [*_estimated(found), figures, examples]))
    return Report(f"{preview['crawl']}: {preview['pattern']}", sections)


def _estimated(counts: dict[str, Any]) -> list[Block]:
    return [Note(f"Estimated from a sample of {counts['sampled']:,} URLs.")] if counts["sampled"] else []


def _table(name: str, title: str, columns: dict[str, Column], items: list[dict[str, Any]]) -> Table:
    return Table(name, title, list(columns.values()), [[item.get(key) for key in columns] for item in items])
