"""The QA of a harvest, as a report."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from archiver.crawls.gaps.states import ABSENT, ELSEWHERE, KEPT_OUT, MISSING
from archiver.crawls.outcomes.verdict import OUTCOMES
from archiver.crawls.report.replay import replay_sections
from archiver.crawls.report.replay_results import ReplayResults
from archiver.curation.qa.check import LISTED
from archiver.frontier.labels import UNREAD
from archiver.report.model import Block, Column, Note, Report, Section, Table, Value
from archiver.terminal import counted

_LISTS = {MISSING: "Missing", ABSENT: "Not on the site", KEPT_OUT: "Kept out by a rule"}
_LISTS[ELSEWHERE] = "Other parties' files that could not be had"
_LISTS[UNREAD] = "Held, but not searched for links to the end"
_COUNTS = ("missing_pages", "missing_embeds", "absent", "kept_out")
_TOTALS = ("urls", "bytes", "errors")


def qa_report(document: Mapping[str, Any], collection: Path, replay: ReplayResults | None = None) -> Report:
    seeds = document["seeds"]
    failures: list[list[Value]] = [
        [s["url"], "; ".join(s["failures"]), s["next_step"]] for s in seeds if s["failures"]
    ]
    counts = [
        [s["url"], OUTCOMES[s["outcome"]][0], s["pages"], s["embeds"], *(s[name] for name in _COUNTS)]
        for s in seeds
    ]
    titles = ("Pages", "Embeds", "Missing pages", "Missing embeds", "Not on the site", "Kept out")
    changes = [
        [s["url"], s["previous"]["crawl"], *(t[n] for n in _TOTALS for t in (s["previous"], s["totals"]))]
        for s in seeds
        if s["previous"]
    ]
    seed = Column("Seed", "url")
    compared = [
        Column(f"{noun} {when}", "bytes" if noun == "Bytes" else "count")
        for noun in ("URLs", "Bytes", "Errors")
        for when in ("then", "now")
    ]
    tables = [
        Table(
            "failures",
            "Seeds that fail",
            [seed, Column("Why"), Column("Next step")],
            failures,
            level="problem",
        ),
        Table(
            "seeds",
            "Seeds",
            [seed, Column("Outcome", facet=True), *(Column(title, "count") for title in titles)],
            counts,
        ),
        Table("changes", "Since the previous harvest", [seed, Column("Previous"), *compared], changes),
        *(_urls(state, title, document[state]) for state, title in _LISTS.items()),
    ]
    sections = [
        Section("Verdict", _verdict(document, collection)),
        Section("Findings", [table for table in tables if table.rows]),
        *replay_sections(replay, (s["url"] for s in seeds)),
    ]
    patches = f"With {', '.join(document['patches'])}" if document["patches"] else ""
    return Report(f"QA of {document['crawl']}", sections, patches, "archiver qa --csv DIR")


def _verdict(document: Mapping[str, Any], collection: Path) -> list[Block]:
    seeds = counted(document["seeds_checked"], "seed")
    notes: list[Block] = [Note(f"Cannot tell, as {doubt}.", "warning") for doubt in document["doubts"]]
    if document["verdict"] == "pass":
        notes.append(Note(f"Pass: {seeds} within the thresholds.", "good"))
    elif document["verdict"] == "fail":
        notes.append(Note(f"Fail: {document['seeds_failed']:,} of {seeds}.", "problem"))
    if unlisted := document["seeds_only_counted"]:
        notes.append(
            Note(f"Counted, but not listed: {counted(unlisted, 'seed')} that the crawl never came to.")
        )
    if (listed := len(document["seeds"])) < document["seeds_checked"] - unlisted:
        notes.append(
            Note(f"The tables have {listed:,} seeds, those that fail first. --csv DIR writes the others.")
        )
    if document[MISSING] and not document["doubts"]:
        command = shlex.join(["archiver", "patch", str(collection), "--crawl", document["crawl"]])
        notes.append(Note(f"To fetch what is missing: {command}"))
    return notes


def _urls(name: str, title: str, urls: list[dict[str, str]]) -> Table:
    columns = [Column("URL", "url"), Column("Role", facet=True), Column("Reason", facet=True)]
    rows = [[url["url"], url["role"], url["reason"], url["via"]] for url in urls]
    note = f"The first {LISTED:,}." if len(urls) == LISTED else ""
    return Table(name, title, [*columns, Column("Found on", "url")], rows, note)
