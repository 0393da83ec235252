"""The options that all graph commands have."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from archiver.cli.output import memory_bytes

if TYPE_CHECKING:
    from archiver.analysis.loading import Loaded
    from archiver.report.model import Report

Source = Annotated[
    Path,
    typer.Argument(metavar="GRAPH", help="A collection, link records, or an edge list (Parquet, CSV, TSV)."),
]
Level = Annotated[
    Literal["page", "host", "pld"],
    typer.Option(case_sensitive=False, help="What a node is: a page, a host or a pay-level domain."),
]
Uncrawled = Annotated[
    bool,
    typer.Option("--uncrawled/--no-uncrawled", help="Keep the targets of links that were never fetched."),
]
Memory = Annotated[
    str | None,
    typer.Option(metavar="SIZE", help="Refuse a graph that needs more. The default is what is free."),
]


def load(
    source: Path,
    level: Level,
    uncrawled: bool,
    memory: str | None,
    when: tuple[str | None, str | None, list[str] | None],
    dated: bool = False,
) -> "Loaded":
    """`when` has the values of --from, --to and --crawl."""
    from archiver.analysis.captures.period import Period
    from archiver.analysis.loading import load_period

    period = Period.parse(when[0], when[1], when[2] or ())
    return load_period(
        source, period, level, uncrawled, memory=memory_bytes(memory), linkless=True, dated=dated
    )


def about(loaded: "Loaded") -> dict[str, Any]:
    """What each result's JSON says of its graph's time."""
    return {"period": loaded.period, "warnings": loaded.warnings}


def with_period(report: "Report", loaded: "Loaded") -> "Report":
    from archiver.analysis.captures.span import captured_in
    from archiver.report.model import Note

    first, *rest = report.sections
    first = replace(
        first,
        blocks=[
            *(Note(f"{text[0].upper()}{text[1:]}.", "warning") for text in loaded.warnings),
            *first.blocks,
        ],
    )
    subtitle = ", ".join(filter(None, [report.subtitle, captured_in(loaded.period)]))
    return replace(report, sections=[first, *rest], subtitle=subtitle)
