"""`archiver report`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from archiver.cli.destinations import check_outputs
from archiver.cli.output import AsJson, CollectionPath, CsvFolder
from archiver.errors import ArchiverError
from archiver.terminal import print_json, printable


def report(
    path: CollectionPath,
    crawl: Annotated[str | None, typer.Option(metavar="NAME", help="Default: the running or latest.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the page here instead.")] = None,
    csv: CsvFolder = None,
    as_json: AsJson = False,
) -> None:
    """Write a crawl's report: one page for a browser, with what needs attention first."""
    from archiver.collection.layout import Collection
    from archiver.crawls.folder import is_imported_crawl, is_running, pick_crawl
    from archiver.crawls.report import NAME, CrawlReport
    from archiver.curation.overview.document import overview_of
    from archiver.curation.overview.view import overview_report
    from archiver.report.csv_files import write_csv
    from archiver.report.html import write_html

    folder = pick_crawl(collection := Collection.open(path), crawl)
    page = out / NAME if out and out.is_dir() else out or folder / NAME
    if page.exists() and page.suffix.lower() not in (".html", ".htm"):
        raise ArchiverError(f"{page} will not be overwritten: give --out a name that ends in .html")
    is_usual = page.resolve() == (folder / NAME).resolve()
    check_outputs([path], None if is_usual else page, folder=csv)
    if is_imported_crawl(folder):
        content = overview_report(document := overview_of(collection, folder))
    else:
        with closing(CrawlReport(folder, is_running(folder))) as made:
            content, document = made.report(), made.document() if as_json else {}
            if not out:
                try:
                    made.write_heritrix()
                except ArchiverError as error:
                    raise ArchiverError(f"{error}. Write the report elsewhere with --out FILE") from error
    write_html(content, page)
    if csv:
        write_csv(content, csv)
    if as_json:
        print_json({"report": str(page), **document})
    else:
        print(printable(f"Report: {page}"))
