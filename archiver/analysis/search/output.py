"""Hits and trends for people: as lines, a CSV file, a seed list and a figure."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

from archiver.analysis.plotting import COLOURS, saved_figure
from archiver.analysis.search.counts import TrendPoint
from archiver.analysis.search.hits import Hit, Results
from archiver.files import output_file
from archiver.report.csv_files import write_rows
from archiver.terminal import counted

MOST_DATES = 6
MOST_COUNTS = 8
BAR = 40
HEADER = (
    *("url", "time", "title", "snippet", "site", "type", "language", "archived", "found_by"),
    *("first_match", "last_match", "captures", "versions", "link_text", "link_from", "replay"),
)


def describe(results: Results, offset: int, replay: str) -> Iterator[str]:
    never = f", of which {results.unarchived:,} never archived" if results.unarchived else ""
    yield f"{counted(results.total, 'page')} found{never}."
    for number, hit in enumerate(results.hits, offset + 1):
        yield ""
        yield f"{number}. {hit.title[:200] or hit.url}{'' if hit.archived else '  [NEVER ARCHIVED]'}"
        yield from (f"   {line}" for line in _details(hit, replay) if line)
    if results.total:
        yield ""
    for name, counts in results.counts.items():
        shown = [f"{value} ({count:,})" for value, count in counts.items()]
        if name != "year" and len(shown) > MOST_COUNTS:
            shown[MOST_COUNTS:] = ["and more"]
        if shown:
            yield f"By {name}: {', '.join(shown)}"
    if results.hits and (seen := offset + len(results.hits)) < results.total:
        yield f"For the next hits, add --offset {seen}."
    if any(hit.replay for hit in results.hits):
        yield "The replay addresses work while `archiver replay` runs."


def _details(hit: Hit, replay: str) -> Iterator[str]:
    yield hit.url if hit.title else ""
    if hit.link and hit.found_by == "links":
        yield f'Linked to as "{hit.link.text}" from {hit.link.source_url} on {hit.link.time[:10]}'
    else:
        yield hit.snippet
    if hit.captures:
        days = list(dict.fromkeys(capture.time[:10] for capture in hit.captures if capture.matches))
        dates = ", ".join(days) if len(days) <= MOST_DATES else f"{len(days)} days, {days[0]} to {days[-1]}"
        versions = counted(max(capture.version for capture in hit.captures), "version")
        yield f"Matches on {dates} ({versions} in {counted(len(hit.captures), 'capture')})"
    if hit.replay:
        yield f"Replay: {replay}{hit.replay}"


def write_hits(path: Path, hits: Iterable[Hit], replay: str) -> None:
    write_rows(path, HEADER, (_row(hit, replay) for hit in hits))


def _row(hit: Hit, replay: str) -> list[str | int]:
    times = [capture.time for capture in hit.captures if capture.matches] or [""]
    return [
        *(hit.url, hit.time or "", hit.title, hit.snippet, hit.site, hit.type, hit.language),
        *("yes" if hit.archived else "no", hit.found_by, times[0], times[-1], len(hit.captures)),
        max((capture.version for capture in hit.captures), default=0),
        *((hit.link.text, hit.link.source_url) if hit.link else ("", "")),
        replay + hit.replay if hit.replay else "",
    ]


def write_seeds(path: Path, hits: Iterable[Hit]) -> None:
    if path.suffix.lower() == ".csv":
        write_rows(path, ["url"], ([hit.url] for hit in hits))
        return
    with output_file(path) as file:
        file.writelines(f"{hit.url}\n" for hit in hits)


def describe_trend(points: Sequence[TrendPoint]) -> Iterator[str]:
    most = max((point.share or 0 for point in points), default=0)
    yield f"{'Period':8}{'Match':>10}{'Captured':>12}{'Share':>9}"
    for point in points:
        if point.share is not None:
            bar = "#" * round(BAR * point.share / (most or 1))
            yield f"{point.period:8}{point.pages:10,}{point.all_pages:12,}{point.share:9.2%}  {bar}".rstrip()


def write_trend(path: Path, points: Sequence[TrendPoint]) -> None:
    write_rows(path, ("period", "pages", "all_pages", "share"), map(astuple, points))


def plot_trend(path: Path, query: str, points: Sequence[TrendPoint]) -> None:
    """A period without captures is a gap in the line, and not a zero."""
    with saved_figure(path, f"Pages that match: {query[:80]}", 8) as figure:
        shares, sizes = figure.subplots(2, sharex=True, height_ratios=(3, 1))
        places = range(len(points))
        values = [float("nan") if point.share is None else 100 * point.share for point in points]
        shares.plot(places, values, marker="o", color=COLOURS[0], clip_on=False)
        shares.set(ylabel="% of the pages captured", ylim=(0, None))
        sizes.bar(places, [point.all_pages for point in points], color="#999999")
        sizes.set_ylabel("Pages captured")
        step = len(points) // 9 + 1
        sizes.set_xticks(places[::step], [point.period for point in points[::step]])
