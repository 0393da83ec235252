"""The overview of an imported harvest as a report."""

from collections.abc import Iterator
from typing import Any

from archiver.report.model import Block, Column, Figure, Figures, Note, Report, Section, Table
from archiver.terminal import counted


def overview_report(overview: dict[str, Any]) -> Report:
    about, totals = overview["imported"], overview["totals"]
    figures = [
        Figure("Captures", totals["urls"]),
        Figure("Revisits among them", totals["revisits"]),
        Figure("Hosts", totals["hosts"]),
        Figure("Files", totals["files"]),
        Figure("First capture", about.get("first"), "text"),
        Figure("Last capture", about.get("last"), "text"),
    ]
    notes = [Note(doubt, "warning") for doubt in overview["doubts"]]
    if away := overview["unreachable_files"]:
        text = f"{counted(len(away), 'file')} cannot be reached, such as archive/{away[0]}."
        notes.append(Note(f"{text} `archiver verify` says where they were.", "problem"))
    tables = [
        Table(key, title, [Column(what), Column("Captures", "count")], list(overview[key].items()))
        for key, title, what in (
            ("statuses", "Statuses", "Status"),
            ("types", "Types, without revisits", "Type"),
            ("hosts", "Hosts", "Host"),
        )
    ]
    sections = [Section("The harvest", [*notes, Figures(figures)])]
    if overview["gaps"]:
        sections.append(Section("What replay will lack", list(_gaps(overview["gaps"]))))
    sections.append(Section("What it holds", tables))
    return Report(
        overview["crawl"], sections, f"Imported. Made by {about.get('software') or 'an unknown tool'}"
    )


def _gaps(gaps: dict[str, Any]) -> Iterator[Block]:
    yield Figures(
        [
            Figure("Embeds that its pages name", gaps["embeds"]),
            Figure("Of those, not in the collection", gaps["missing_embeds"]),
            Figure("Revisits without their original", gaps["revisits_without_original"]),
        ]
    )
    if rows := [(row["url"], row["via"]) for row in gaps["missing"]]:
        note = f"These are the first {len(rows):,}." if len(rows) < gaps["missing_embeds"] else ""
        columns = [Column("URL", "url"), Column("Named by", "url")]
        yield Table("missing-embeds", "Missing embeds", columns, rows, note, "warning")
