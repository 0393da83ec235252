"""`archiver status`"""

import json
import shlex
import sys
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from archiver.cli.imported import show_imported
from archiver.cli.output import AsJson
from archiver.terminal import print_json, with_provenance

WATCH_INTERVAL = 2.0
CLEAR_SCREEN = "\x1b[H\x1b[2J"

Place = Annotated[
    Path,
    typer.Argument(metavar="COLLECTION", help="Or the spider's name, for a crawl on Redis, with --crawl."),
]
CrawlName = Annotated[
    str | None, typer.Option("--crawl", metavar="NAME", help="By default the running or latest crawl.")
]
RedisUrl = Annotated[str | None, typer.Option("--redis", metavar="URL", help="By default REDIS_URL.")]


def status(
    collection: Place,
    crawl: CrawlName = None,
    redis: RedisUrl = None,
    watch: Annotated[bool, typer.Option("--watch", help="Show it again until the crawl ends.")] = False,
    as_json: AsJson = False,
) -> None:
    """Show how a crawl is doing, and what its slowest hosts are waiting for."""
    import asyncio

    from archiver.curation.status.document import status_of

    if collection.exists() and show_imported(collection, crawl, as_json, with_gaps=False):
        return
    while True:
        document = asyncio.run(status_of(collection, crawl, redis))
        crawl = document["crawl"]
        if not as_json:
            _show(document, collection, clears=watch and sys.stdout.isatty())
        elif watch:
            print(json.dumps(with_provenance(document)), flush=True)
        else:
            print_json(document)
        if not (watch and document["workers"]):
            return
        time.sleep(WATCH_INTERVAL)


def _show(document: dict[str, Any], collection: Path, clears: bool) -> None:
    from archiver.curation.status.view import report_of
    from archiver.report.console import show

    resume = shlex.join(["archiver", "control", str(collection), "resume", "--crawl", document["crawl"]])
    if clears:
        print(CLEAR_SCREEN, end="", flush=True)
    show(report_of(document, resume))
