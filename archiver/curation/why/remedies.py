"""The commands that an answer suggests."""

import shlex

from archiver.collection.layout import Collection
from archiver.crawls.folder import is_running, summary_of
from archiver.curation.why.crawl import CrawlFiles


def command(collection: Collection, crawl: str | None, name: str, *words: str) -> str:
    """It names the crawl, as the collection's latest may have other terms."""
    chosen = ("--crawl", crawl) if crawl else ()
    return f"`{shlex.join(['archiver', name, str(collection.root), *words, *chosen])}`"


def again(crawl: CrawlFiles, *words: str) -> str:
    return f"run the crawl's command again with `{shlex.join(['-a', f'crawl={crawl.name}', *words])}`"


def control(collection: Collection, crawl: CrawlFiles, *words: str) -> str:
    then = "" if is_running(crawl.folder) else f" and then {again(crawl)}"
    return f"run {command(collection, crawl.name, 'control', *words)}{then}"


def for_pending(collection: Collection, crawl: CrawlFiles) -> str:
    if crawl.steering().pause:
        return f"The crawl is paused: {control(collection, crawl, 'resume')}."
    if is_running(crawl.folder):
        return f"The crawl is running; {command(collection, crawl.name, 'status')} shows what it waits for."
    if summary_of(crawl.folder).get("stop_reason") == "time":
        return f"The crawl's time ran out: run {command(collection, crawl.harvest.name, 'patch')}."
    if crawl.harvest is not crawl:
        return "The patch is not running: the command that started it continues it."
    return f"The crawl is not running: {again(crawl)}."
