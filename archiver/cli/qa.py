"""`archiver qa`."""

import sqlite3
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from archiver.analysis.arguments import number_or_nan
from archiver.cli.imported import show_imported
from archiver.cli.output import AsJson, CollectionPath, CsvFolder, HtmlFile, emit
from archiver.errors import ArchiverError, message_of
from archiver.terminal import printable

STATUS = {"pass": 0, "fail": 1, "unknown": 2}

HarvestName = Annotated[
    str | None, typer.Option("--crawl", metavar="NAME", help="The harvest. The default is the latest.")
]


def _percentage(text: str) -> float:
    if not 0 <= (number := number_or_nan(str(text).removesuffix("%"))) <= 100:
        raise typer.BadParameter(f"{text!r} is not a percentage from 0 to 100")
    return number


def _share(meaning: str) -> Any:
    return typer.Option(parser=_percentage, metavar="PERCENT", help=meaning)


def _say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def qa(
    path: CollectionPath,
    crawl: HarvestName = None,
    previous: Annotated[
        str | None, typer.Option(metavar="NAME", help="Compare with this, not each seed's last harvest.")
    ] = None,
    max_missing_pages: Annotated[float, _share("Of a seed's pages.")] = 0,
    max_missing_embeds: Annotated[float, _share("Of a seed's embeds.")] = 0,
    max_url_drop: Annotated[float, _share("Since the previous harvest.")] = 20,
    max_byte_drop: Annotated[float, _share("Since the previous harvest.")] = 50,
    max_error_rise: Annotated[float, _share("In points of the share of errors.")] = 10,
    min_change: Annotated[int, typer.Option(metavar="N", min=1, help="A change of fewer URLs passes.")] = 5,
    strict: Annotated[bool, typer.Option("--strict", help="Also fail on what a rule kept out.")] = False,
    accept: Annotated[
        list[str] | None, typer.Option(metavar="OUTCOME", help="Let this outcome pass, such as quota.")
    ] = None,
    replay: Annotated[
        bool, typer.Option("--replay", help="Also open rendered pages in replay, and compare them.")
    ] = False,
    sample: Annotated[int, typer.Option(metavar="N", min=1, help="With --replay: pages of each seed.")] = 5,
    chromium: Annotated[str, typer.Option(metavar="PATH", help="With --replay: Chromium's program.")] = "",
    wayback: Annotated[
        Path | None, typer.Option(metavar="PATH", help="With --replay: pywb's program.")
    ] = None,
    baseline: Annotated[
        list[Path] | None,
        typer.Option(metavar="COLLECTION", help="With --replay: the baseline of the harvest's revisits."),
    ] = None,
    as_json: AsJson = False,
    csv: CsvFolder = None,
    html: HtmlFile = None,
) -> None:
    """Check that a harvest is complete. Exits with 0 if so, 1 if not, and 2 if it cannot tell."""
    from archiver.collection.layout import Collection
    from archiver.crawls.outcomes.verdict import OUTCOMES
    from archiver.crawls.recorded import RecordedCrawl
    from archiver.crawls.report.replay_results import ReplayResults
    from archiver.curation.qa.check import LISTED, Thresholds, check
    from archiver.curation.qa.view import qa_report

    accepted = tuple(word.strip() for words in accept or () for word in words.split(","))
    for word in set(accepted) - OUTCOMES.keys():
        raise typer.BadParameter(f"{word!r} is none of {', '.join(OUTCOMES)}", param_hint="--accept")
    shares = (max_missing_pages, max_missing_embeds, max_url_drop, max_byte_drop, max_error_rise)
    thresholds = Thresholds(*shares, min_change, strict, accepted)
    try:
        if show_imported(path, crawl, as_json, html, csv):
            raise typer.Exit(STATUS["unknown"])
        harvest = RecordedCrawl.pick(Collection.open(path), crawl)
        if replay and not any(map(harvest.unsettled, harvest.crawls)):
            from archiver.curation.replay_check.run import ReplayOptions, check_replay

            baselines = [Collection.open(each) for each in baseline or ()]
            check_replay(harvest, ReplayOptions(sample, chromium, wayback, baselines), _say)
        most_seeds = None if as_json or csv else LISTED
        document = check(harvest, thresholds, previous, replay, most_seeds=most_seeds, most_untouched=LISTED)
        emit(document, qa_report(document, path, ReplayResults.of(harvest.folder)), as_json, html, csv)
    except (
        ArchiverError,
        OSError,
        sqlite3.OperationalError,
    ) as error:  # elsewhere these exit with 1, which here is a verdict
        _say(f"archiver: {message_of(error)}")
        raise typer.Exit(STATUS["unknown"]) from None
    raise typer.Exit(STATUS[document["verdict"]])
