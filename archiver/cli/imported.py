"""What `status` and `qa` show for an imported harvest."""

from pathlib import Path

from archiver.cli.output import emit


def show_imported(
    path: Path,
    crawl: str | None,
    as_json: bool,
    html: Path | None = None,
    csv: Path | None = None,
    *,
    with_gaps: bool = True,
) -> bool:
    """False, and nothing is shown, if the crawl is one of our own."""
    from archiver.collection.layout import Collection
    from archiver.crawls.folder import is_imported_crawl, pick_crawl
    from archiver.curation.overview.document import overview_of
    from archiver.curation.overview.view import overview_report

    collection = Collection.open(path)
    if not is_imported_crawl(folder := pick_crawl(collection, crawl)):
        return False
    overview = overview_of(collection, folder, with_gaps=with_gaps)
    emit(overview, overview_report(overview), as_json, html, csv)
    return True
