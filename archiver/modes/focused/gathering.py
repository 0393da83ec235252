"""Fetches a topic's examples through the frontier, and waits for them."""

import asyncio
import time

from archiver.errors import RecoverableError
from archiver.frontier import keys
from archiver.frontier.entry import Entry
from archiver.frontier.frontier import Frontier
from archiver.frontier.renders import queue_of
from archiver.frontier.states import HELD
from archiver.frontier.store import fingerprint
from archiver.modes.focused.examples import ExamplePages
from archiver.modes.focused.order import example_lead
from archiver.runtime.setup.mode import WorkerView
from archiver.web.urls import host_of

POLL_INTERVAL = 0.05


async def gather(examples: ExamplePages, worker: WorkerView, patience: float) -> None:
    """Stops waiting when none has arrived for `patience` seconds, if the crawl can do without the rest."""
    worker.frontier().router.send_all(map(example_lead, examples.missing()))
    await worker.settled().wait()
    last_news = time.monotonic()
    while examples.awaited:
        await asyncio.sleep(POLL_INTERVAL)
        if await _remove_finished(examples, worker):
            last_news = time.monotonic()
        elif time.monotonic() - last_news > patience and not examples.lack():
            break
    if lack := examples.lack():
        raise RecoverableError(lack)


async def _remove_finished(examples: ExamplePages, worker: WorkerView) -> bool:
    """Await no longer what has left the queue. True if anything has."""
    has_news, frontier = False, worker.frontier()
    entries = {url: await _look_up(url, host_of(url), frontier) for url in list(examples.awaited)}
    ended = {url: entry for url, entry in entries.items() if entry and not entry.is_pending}
    if ended:
        await worker.settled().wait()  # their renders are queued
    for url, entry in ended.items():
        if (render := await _look_up(f"{url}#", queue_of(entry.host), frontier)) and render.is_pending:
            continue
        has_news = True
        if entry.get(keys.REPLACED) and entry.get(keys.BARE):
            examples.move(url, "http" + url.removeprefix("https"))
        elif entry.state == HELD:
            examples.problems[url] = entry.reason
        examples.awaited.discard(url)
    return has_news


async def _look_up(url: str, name: str, frontier: Frontier) -> Entry | None:
    if (host := frontier.cache.hosts.get(name)) and (entry := host.queue.entries.get(url)):
        return entry
    (stored,) = await frontier.store.urls([(name, fingerprint(url))])
    return Entry.decode(stored, url, name) if stored else None
