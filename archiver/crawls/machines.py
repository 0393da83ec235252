"""Whether a collection has all of a crawl on Redis, or only one machine's part."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from archiver.crawls.folder import is_on_redis, own_totals, state_of, summary_of
from archiver.crawls.losses import accepted_losses, describe_missing_part, unlogged, urls_elsewhere
from archiver.crawls.outcomes.counts import counts_of
from archiver.crawls.store import OpenCrawl, open_store
from archiver.errors import ArchiverError

MERGE = "join the machines' collections with `archiver merge`"


def why_partial(folder: Path) -> str:
    """Why the folder may lack what other machines did, and what to do. Empty if it lacks nothing."""
    if not is_on_redis(folder):
        return describe_missing_part(folder) if urls_elsewhere(folder) > accepted_losses(folder) else ""
    crawl, doubt = f"the crawl {folder.name}", ""
    try:
        with ThreadPoolExecutor(1) as thread:  # a spider asks from within Scrapy's event loop
            workers, totals = thread.submit(asyncio.run, _ask(folder)).result()
    except ArchiverError as error:
        workers, totals = [], dict(own_totals(summary_of(folder)))
        if not state_of(folder)["finished"]:
            doubt = f"{crawl} may have gone on elsewhere ({error}): let Redis tell, or {MERGE} first"
    if workers:
        return f"{crawl} is still running on another machine: wait until it has ended, and {MERGE}"
    if unlogged(totals, folder):
        return f"this collection has only one machine's part of {crawl}: {MERGE} first"
    return doubt


async def _ask(folder: Path) -> tuple[list[str], dict[str, Any]]:
    async with open_store(folder) as store:
        workers = await OpenCrawl(folder.name, folder, state_of(folder), store).workers()
        return workers, counts_of((await store.tallies([""])).get("", {}))
