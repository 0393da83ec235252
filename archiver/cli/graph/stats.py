"""`archiver graph stats`."""

from archiver.cli.destinations import check_outputs
from archiver.cli.graph.options import Level, Memory, Source, Uncrawled, about, load, with_period
from archiver.cli.output import AsJson, CsvFolder, HtmlFile, emit
from archiver.cli.period import Crawls, From, To


def stats(
    source: Source,
    level: Level = "page",
    uncrawled: Uncrawled = True,
    since: From = None,
    until: To = None,
    crawls: Crawls = None,
    memory: Memory = None,
    html: HtmlFile = None,
    csv: CsvFolder = None,
    as_json: AsJson = False,
) -> None:
    """Measure a graph: degrees, reciprocity, assortativity, PageRank and the bow-tie."""
    from archiver.analysis.graphs.stats import measure
    from archiver.analysis.graphs.stats_report import stats_report

    check_outputs([source], html, folder=csv)
    loaded = load(source, level, uncrawled, memory, (since, until, crawls))
    measures = measure(loaded.graph)
    subtitle = f"{source}, at {level} level" + ("" if uncrawled else ", without uncrawled targets")
    document = {"level": level, "uncrawled": uncrawled, **about(loaded), **measures}
    emit(document, with_period(stats_report(measures, subtitle), loaded), as_json, html, csv, inputs=[source])
