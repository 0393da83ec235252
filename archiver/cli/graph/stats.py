"""`archiver graph stats`."""

from archiver.cli.destinations import check_outputs
from archiver.cli.graph.options import Level, Memory, Source, Uncrawled, load
from archiver.cli.output import AsJson, CsvFolder, HtmlFile, emit


def stats(
    source: Source,
    level: Level = "page",
    uncrawled: Uncrawled = True,
    memory: Memory = None,
    html: HtmlFile = None,
    csv: CsvFolder = None,
    as_json: AsJson = False,
) -> None:
    """Measure a graph: degrees, reciprocity, assortativity, PageRank and the bow-tie."""
    from archiver.analysis.graphs.stats import measure
    from archiver.analysis.graphs.stats_report import stats_report

    check_outputs([source], html, folder=csv)
    measures = measure(load(source, level, uncrawled, memory))
    subtitle = f"{source}, at {level} level" + ("" if uncrawled else ", without uncrawled targets")
    document = {"level": level, "uncrawled": uncrawled, **measures}
    emit(document, stats_report(measures, subtitle), as_json, html, csv, inputs=[source])
