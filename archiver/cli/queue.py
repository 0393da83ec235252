"""`archiver queue`"""

from typing import Annotated

import typer

from archiver.cli.output import AsJson
from archiver.cli.status import CrawlName, Place, RedisUrl
from archiver.terminal import print_json


def queue(
    collection: Place,
    match: Annotated[
        str | None, typer.Option(metavar="PATTERN", help="Show what this exclusion would match.")
    ] = None,
    crawl: CrawlName = None,
    redis: RedisUrl = None,
    as_json: AsJson = False,
) -> None:
    """Show what a crawl has queued, by URL pattern."""
    import asyncio

    from archiver.curation.status.patterns import preview_exclusion, queue_of
    from archiver.curation.status.view import preview_report, queue_report
    from archiver.report.console import show

    if match is None:
        document = asyncio.run(queue_of(collection, crawl, redis))
    else:
        document = asyncio.run(preview_exclusion(collection, crawl, match, redis))
    if as_json:
        print_json(document)
    else:
        show(queue_report(document) if match is None else preview_report(document))
