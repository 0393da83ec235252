"""report.html: a crawl, for a curator who uses no terminal."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from archiver.collection.access import Access
from archiver.crawls.control import read_commands
from archiver.crawls.folder import LOG, REMAINING, own_totals, patches_of, state_of, summary_of
from archiver.crawls.losses import describe_missing_part
from archiver.crawls.outcomes.counts import counts_of
from archiver.crawls.outcomes.recount import counts_by_seed
from archiver.crawls.outcomes.seeds import expected, unlisted_seeds
from archiver.crawls.report.attention import attention, noted
from archiver.crawls.report.changes import change_section
from archiver.crawls.report.focus import focus_sections
from archiver.crawls.report.heritrix import write_heritrix
from archiver.crawls.report.rendering import rendering_sections
from archiver.crawls.report.replay import replay_failures, replay_sections
from archiver.crawls.report.replay_results import ReplayResults
from archiver.crawls.report.sections import charts, domain_section, seed_section
from archiver.crawls.report.seeds import largest_domains, seeds_of, unqueued_urls
from archiver.crawls.report.totals import LogTotals
from archiver.frontier import reasons
from archiver.report.html import write_html
from archiver.report.model import Figure, Figures, Note, Report, Section, Table

NAME = "report.html"
_STATES = {
    "running": "This crawl is still running. The report shows how far it has come.",
    "interrupted": "The record of how this crawl ended is missing or incomplete, so seeds may be unfinished.",
    "stopped": "This crawl was stopped before it had finished. It can be continued.",
    "failed": "This crawl ended with an error",
}


class CrawlReport:
    """Made from the files in a crawl's folder, so it needs no frontier. Close it after use."""

    def __init__(self, folder: Path, is_running: bool = False, access: Access | None = None) -> None:
        access = Access.around(folder) if access is None else access
        self._folder, self._record = folder, state_of(folder)
        summary = summary_of(folder)
        self._log = log = LogTotals(folder / LOG)
        is_current = bool(summary) and not is_running and own_totals(summary)["urls"] >= log.statuses.total()
        self._summary = summary if is_current else {}
        self.state = self._summary.get("state", "running" if is_running else "interrupted")
        self._seeds = seeds_of(folder, log, summary, is_current, access)
        # A summary on Redis counts all machines. Once a patch has recounted it, it counts what is here.
        self._part = "" if summary.get("patches") else describe_missing_part(folder)
        self._totals: Mapping[str, Any] = ({} if self._part else self._summary.get("totals")) or {
            "seeds": len(self._seeds),
            "pages": _pages_in(folder) if self._part else sum(seed.pages for seed in self._seeds),
            "urls": log.statuses.total(),
            "bytes": log.type_bytes.total(),
            "failed": {cause: n for cause, n in log.causes.items() if cause in reasons.FAILURES},
        }
        self._replay = ReplayResults.of(folder, access)
        self._attention = attention(
            self._seeds,
            expected(self._record.get("job", {})),
            self._summary,
            self._part,
            replay_failures(self._replay),
        )
        self._noted = noted(self._seeds, log, self._summary)

    def report(self) -> Report:
        sections = [self._overview(), self._attention, *focus_sections(self._folder)]
        if self._noted.blocks:
            sections.append(self._noted)
        if self._seeds:
            sections.append(seed_section(self._seeds))
        sections += rendering_sections([self._folder, *patches_of(self._folder)], self._seeds)
        sections += replay_sections(self._replay, (seed.url for seed in self._seeds))
        is_broad = self._record.get("job", {}).get("spider") == "nl_broad" or not self._seeds
        if is_broad and (domains := largest_domains(self._folder)):
            sections.append(domain_section(domains))
        if commands := read_commands(self._folder):
            sections.append(change_section(commands))
        sections.append(charts(self._log))
        started = self._record.get("started", "")[:16].replace("T", " at ")
        return Report(
            f"Crawl {self._folder.name}", sections, f"Started on {started} UTC", "archiver report --csv DIR"
        )

    def document(self) -> dict[str, Any]:
        return {
            "crawl": self._folder.name,
            "state": self.state,
            "totals": {key: self._totals[key] for key in ("seeds", "pages", "urls", "bytes", "failed")},
            "attention": _tables(self._attention),
            "noted": _tables(self._noted),
            "seeds": [asdict(seed) for seed in self._seeds],
            "statuses": {str(code): n for code, n in self._log.statuses.items()},
            "types": dict(self._log.types),
        }

    def write_heritrix(self) -> None:
        untried = [seed.url for seed in self._seeds if not seed.is_tried]
        if self._summary and unlisted_seeds(self._summary):
            untried = [*dict.fromkeys((*untried, *unqueued_urls(self._folder)))]
        self._log.add_remaining(self._folder / REMAINING)
        write_heritrix(self._log, untried, self._folder / "reports")

    def close(self) -> None:
        self._log.close()

    def _overview(self) -> Section:
        totals, notes = self._totals, []
        figures = [
            Figure("Seeds", totals["seeds"]),
            Figure("Pages", totals["pages"]),
            Figure("Pages and files", totals["urls"]),
            Figure("Size", totals["bytes"], "bytes"),
            Figure("Failed to load", sum(totals["failed"].values())),
            Figure("Running time", self._record.get("seconds"), "duration"),
        ]
        if text := _STATES.get(self.state):
            error = self._summary.get("error")
            notes.append(Note(f"{text}: {error}", "problem") if error else Note(text, "warning"))
        if self._summary.get("stop_reason") == "time":
            notes.append(Note("This crawl ended at its time limit, so sites may be incomplete.", "warning"))
        if self._part:
            text = "These figures and the charts are of a part. The seeds and domains count all machines."
            notes.append(Note(text, "warning"))
        if patches := self._summary.get("patches"):
            notes.append(Note(f"Outcomes and totals include {', '.join(patches)}; the charts do not."))
        if totals["seeds"] > len(self._seeds):
            notes.append(Note(f"Only {len(self._seeds):,} of the seeds are listed and checked here."))
        return Section("Overview", [*notes, Figures(figures)])


def _pages_in(folder: Path) -> int:
    return sum(counts_of(counts)["pages"] for counts in counts_by_seed([folder]).values())


def _tables(section: Section) -> dict[str, Any]:
    return {block.name: block.rows for block in section.blocks if isinstance(block, Table)}


def write_report(crawl: Path) -> Path:
    with closing(CrawlReport(crawl)) as made:
        made.write_heritrix()
        return write_html(made.report(), crawl / NAME)


def announce_report(crawl: Path) -> str:
    """Writes the report, and says where it is or why there is none."""
    try:
        return f"Report: {write_report(crawl)}"
    except Exception as error:  # whatever goes wrong with a report, the harvest stands
        return f"The report could not be written ({error}); `archiver report` tries again."
