"""Whether a collection has all of a crawl on Redis, or only one machine's part."""

import asyncio
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from archiver.crawls.folder import own_totals, state_of, summary_of
from archiver.crawls.losses import accepted_losses, unlogged, urls_elsewhere, why_part
from archiver.crawls.outcomes.counts import counts_of
from archiver.crawls.store import OpenCrawl, open_store
from archiver.errors import ArchiverError

MERGE = "join the machines' collections with `archiver merge`"


def is_shared(folder: Path) -> bool:
    return bool(state_of(folder).get("job", {}).get("store") == "redis")


def why_partial(folder: Path) -> str:
    """Why the folder may lack what other machines did, and what to do. Empty if it lacks nothing."""
    if not is_shared(folder):
        return why_part(folder) if urls_elsewhere(folder) > accepted_losses(folder) else ""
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
    if exceed_log(totals, folder):
        return f"this collection has only one machine's part of {crawl}: {MERGE} first"
    return doubt


def exceed_log(totals: Mapping[str, Any], folder: Path) -> bool:
    """Whether the whole crawl's totals count URLs that this machine has not logged."""
    return bool(unlogged(totals, folder))


async def _ask(folder: Path) -> tuple[list[str], dict[str, Any]]:
    async with open_store(folder) as store:
        workers = await OpenCrawl(folder.name, folder, state_of(folder), store).workers()
        return workers, counts_of((await store.tallies([""])).get("", {}))
