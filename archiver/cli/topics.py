"""`archiver topics`."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from archiver.cli.destinations import check_outputs
from archiver.cli.output import AsJson, CsvFolder, DatabaseMemory, HtmlFile, Spill, database_bytes, emit
from archiver.cli.period import Crawls, From, To
from archiver.terminal import printable


class ManyValues(TyperCommand):
    """Reads `--links a b` as `--links a --links b`, for each option that can be repeated."""

    def parse_args(self, ctx: typer.Context, args: list[str]) -> list[str]:  # type: ignore[override]
        repeatable = {name for option in self.params if option.multiple for name in option.opts}
        spelt: list[str] = []
        option = ""
        for argument in args:
            if argument.startswith("-"):
                option = argument.partition("=")[0]
            elif option in repeatable and spelt[-1] != option:
                spelt.append(option)
            spelt.append(argument)
        return super().parse_args(ctx, spelt)


def _option(metavar: str, help: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, **limits)


Texts = list[str] | None
Links = Annotated[Texts, _option("NAME=DIR...", "Collections, outputs of `archiver links` or Parquet files.")]
Topics = Annotated[Texts, _option("NAME=FILE...", "Lists, Trends exports, page view dumps or query logs.")]
Subsets = Annotated[
    Texts, _option("NAME=DATASET,FILTER...", "Part of a dataset, by tld:nl, seeds:FILE and minus:DATASET.")
]
Reference = Annotated[str | None, _option("NAME", "The dataset to compare with. The default is the first.")]
Year = Annotated[int | None, _option("YYYY", "Keep the links crawled in this year.", min=1000, max=9998)]
External = Annotated[Literal["host", "domain"], typer.Option(help="What a link must leave to be external.")]
KeepWww = Annotated[bool, typer.Option("--keep-www", help="Take www.kb.nl and kb.nl for two hosts.")]
Languages = Annotated[Texts, _option("CODE...", "The languages of the stop words. The default is en,nl.")]
Wiki = Annotated[str | None, _option("CODE", "Of page views, keep those in this language.")]
MinViews = Annotated[int, _option("N", "Of page views, keep the pages with at least this many.", min=0)]
Location = Annotated[str | None, _option("NAME", "Of topics with a location, keep these.")]
TopicYear = Annotated[int | None, _option("YYYY", "Of topics with a year, keep these.")]
TopicColumn = Annotated[str | None, _option("NAME", "The column with the topics, by name or number.")]
Top = Annotated[
    int, _option("N", "The length of the lists of TLDs, anchors and hosts.", min=1, max=1_000_000)
]
SeedsOut = Annotated[Path | None, _option("FILE", "Write the hosts that were never crawled as a seed list.")]
Rank = Annotated[Literal["domains", "topics"], typer.Option(help="What orders that seed list.")]
MaxSeeds = Annotated[int | None, _option("N", "Cut that seed list short.", min=1, max=10**12)]


def topics(
    links: Links = None,
    topics: Topics = None,
    subset: Subsets = None,
    reference: Reference = None,
    year: Year = None,
    since: From = None,
    until: To = None,
    crawls: Crawls = None,
    external: External = "host",
    keep_www: KeepWww = False,
    languages: Languages = None,
    wiki: Wiki = None,
    min_views: MinViews = 0,
    location: Location = None,
    topic_year: TopicYear = None,
    column: TopicColumn = None,
    top: Top = 10,
    seeds_out: SeedsOut = None,
    rank: Rank = "domains",
    max_seeds: MaxSeeds = None,
    csv: CsvFolder = None,
    html: HtmlFile = None,
    memory: DatabaseMemory = None,
    spill: Spill = None,
    as_json: AsJson = False,
) -> None:
    """Compare archives by their anchor text: which topics they cover, and which hosts they miss."""
    from archiver.analysis.captures.period import Period
    from archiver.analysis.topics.gaps import SeedOutput
    from archiver.analysis.topics.plan import Plan, parse_dataset, parse_named, parse_subset
    from archiver.analysis.topics.report import build_report
    from archiver.analysis.topics.sources import SourceOptions
    from archiver.analysis.topics.study import run_study
    from archiver.text.languages import DEFAULT_LANGUAGES

    datasets = {name: parse_dataset(at) for name, at in parse_named("--links", links or ()).items()}
    plan = Plan(
        links={name: path for name, (path, _) in datasets.items()},
        period=Period.parse(since, until, crawls or ()),
        periods={name: period for name, (_, period) in datasets.items()},
        topics=parse_named("--topics", topics or ()),
        subsets={name: parse_subset(text) for name, text in parse_named("--subset", subset or ()).items()},
        reference=reference,
        year=year,
        external=external,
        keep_www=keep_www,
        languages=",".join(languages or DEFAULT_LANGUAGES).replace(",", " ").split(),
        sources=SourceOptions(wiki, min_views=min_views, year=topic_year, location=location, column=column),
        listed=top,
        memory=database_bytes(memory),
        spill=spill,
    )
    check_outputs(plan.inputs(), seeds_out, html, folder=csv)
    study = run_study(plan, SeedOutput(seeds_out, rank, max_seeds) if seeds_out else None, _progress)
    # --top bounds the lists, and a cut would hide whole datasets
    emit(study, build_report(study), as_json, html, csv, whole=True, inputs=plan.inputs())


def _progress(step: str) -> None:
    if sys.stderr.isatty():
        print(f"{printable(step)}…", file=sys.stderr)
