"""`archiver search`."""

import re
import sys
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from archiver.cli.destinations import check_outputs
from archiver.cli.output import AsJson, CollectionPath, PlotFile, print_lines, spinner
from archiver.cli.period import Crawls, From, To
from archiver.errors import ArchiverError
from archiver.terminal import counted, print_json, printable

if TYPE_CHECKING:
    from archiver.analysis.search.matching import Matches


class MinusWords(TyperCommand):
    """Takes -word for part of the query."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        return super().parse_args(ctx, [f" {arg}" if re.match(r"-[^-].", arg) else arg for arg in args])


class Unit(StrEnum):
    month = "month"
    year = "year"


Words = Annotated[
    list[str], typer.Argument(metavar="QUERY", help='Words and "phrases", with AND, OR, NOT and brackets.')
]
Sites = Annotated[list[str] | None, typer.Option("--site", metavar="HOST", help="With its subdomains.")]
Types = Annotated[list[str] | None, typer.Option("--type", metavar="TYPE", help="Such as html, pdf or text.")]
Languages = Annotated[list[str] | None, typer.Option("--language", metavar="CODE", help="Such as nl or en.")]
Year = Annotated[str | None, typer.Option("--year", metavar="YEAR", help="Short for --from YEAR --to YEAR.")]
Archived = Annotated[
    bool | None,
    typer.Option("--archived/--unarchived", help="Only archived pages, or only those never archived."),
]
Limit = Annotated[int, typer.Option(min=0, metavar="N", help="Hits to show. Files get all hits.")]
Offset = Annotated[int, typer.Option(min=0, metavar="N", help="Hits to skip.")]
Trend = Annotated[Unit | None, typer.Option(help="Show the share of pages that match, over time.")]
Csv = Annotated[Path | None, typer.Option(metavar="FILE", help="Write all hits, or the trend, as CSV.")]
Seeds = Annotated[Path | None, typer.Option(metavar="FILE", help="Write all hits as a seed list.")]
Wacz = Annotated[Path | None, typer.Option(metavar="FILE", help="Write the captures that match as a WACZ.")]
Replay = Annotated[
    str | None,
    typer.Option(metavar="URL", help="The Wayback that hits lead to. The default is `archiver replay`."),
]


def search(
    path: CollectionPath,
    words: Words,
    sites: Sites = None,
    year: Year = None,
    since: From = None,
    until: To = None,
    crawls: Crawls = None,
    types: Types = None,
    languages: Languages = None,
    archived: Archived = None,
    limit: Limit = 10,
    offset: Offset = 0,
    trend: Trend = None,
    plot: PlotFile = None,
    csv: Csv = None,
    seeds: Seeds = None,
    wacz: Wacz = None,
    replay_url: Replay = None,
    as_json: AsJson = False,
) -> None:
    """Find pages by their words, and by those of the links to them. Indexes new WARCs first."""
    from archiver.analysis.captures.period import Period
    from archiver.analysis.plotting import check_plot
    from archiver.analysis.search import counts, hits, output
    from archiver.analysis.search.building.update import update_index
    from archiver.analysis.search.matching import Matches
    from archiver.analysis.search.query import split_sites
    from archiver.analysis.search.view import Filters, View
    from archiver.collection.access import Access
    from archiver.collection.layout import Collection
    from archiver.curation.replay.endpoint import HOST
    from archiver.curation.replay.server import route_name

    if year and (since or until):
        raise ArchiverError("give either --year, or --from and --to")
    if plot and not trend:
        raise ArchiverError("--plot draws a trend: add --trend month or --trend year")
    if plot:
        check_plot(plot)
    if wacz and wacz.suffix.lower() != ".wacz":
        raise ArchiverError(f"--wacz {wacz}: the name must end in .wacz")
    check_outputs([path], plot, csv, seeds, wacz)
    collection, query = Collection.open(path), " ".join(word.strip() for word in words)
    period = Period.parse(year or since, year or until, crawls or ())
    period.warcs(collection)  # refuses an unknown harvest
    terms, named = split_sites(query)
    sites = [*(sites or ()), *named]
    filters = Filters(period, tuple(sites), tuple(types or ()), tuple(languages or ()), archived)
    replay = (replay_url or f"http://{HOST}:8080/{route_name(collection)}").rstrip("/") + "/"
    with spinner("Opening the index") as say:
        view = View(update_index(collection, say=say), Access.of(collection))
    for note in (notes := view.index.notes()):
        _note(note)

    matches = Matches(view, terms, filters)
    results = hits.results_of(matches, limit, offset)
    points = counts.trend_of(matches, trend.value) if trend else []
    if wacz:
        _write_wacz(wacz, matches, query)
    if seeds:
        output.write_seeds(seeds, hits.hits_of(matches))
    if plot:
        output.plot_trend(plot, query, points)
    if csv and trend:
        output.write_trend(csv, points)
    elif csv:
        output.write_hits(csv, hits.hits_of(matches), replay)
    if not as_json:
        print_lines(output.describe_trend(points) if trend else output.describe(results, offset, replay))
        return
    document = {"query": query, **asdict(results), "notes": notes}
    for hit in document["hits"]:
        hit["replay"] = hit["replay"] and replay + hit["replay"]
    print_json(document | {"trend": list(map(asdict, points))} if trend else document)


def _write_wacz(path: Path, matches: "Matches", query: str) -> None:
    from archiver.analysis.search.hits import places_of
    from archiver.curation.export.exporter import export

    if not (places := places_of(matches)):
        raise ArchiverError(f"no archived page matches, so {path} was not written")
    done = export(matches.view.index.collection, path, captures=places, title=f"Search: {printable(query)}")
    for note in (*done.notes, f"Wrote {counted(done.captures, 'capture')} to {path}."):
        _note(note)


def _note(line: str) -> None:
    print(printable(line), file=sys.stderr)
