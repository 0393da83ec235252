"""A report holds pictures of pages, so it has to follow the takedown list."""

from archiver.collection.access import Access
from archiver.collection.layout import Collection
from archiver.crawls.folder import crawls_of
from archiver.crawls.report import write_report
from archiver.crawls.report.replay_results import NAME, ReplayResults


def renew_reports(collection: Collection) -> None:
    """Where the list hides something that the stored results still have."""
    for crawl in crawls_of(collection, having=NAME) if Access.of(collection) else ():
        shown, stored = ReplayResults.of(crawl), ReplayResults.of(crawl, Access())
        if shown and stored and shown.pages != stored.pages:
            write_report(crawl)
            shown.save(crawl)
