"""Fetches a topic's examples through the frontier, and waits for them."""

import asyncio
import time

from archiver.errors import RecoverableError
from archiver.frontier import keys
from archiver.frontier.entry import Entry
from archiver.frontier.frontier import Frontier
from archiver.frontier.renders import queue_of
from archiver.frontier.states import HELD
from archiver.frontier.store import fingerprint, shard_of
from archiver.modes.focused.examples import ExamplePages
from archiver.modes.focused.order import EXAMPLE, example_lead
from archiver.modes.focused.start import POLL_INTERVAL, SharedStart, exchange_messages
from archiver.runtime.setup.mode import WorkerView
from archiver.web.urls import host_of
from archiver.web.urls.domains import domain_of


async def gather(examples: ExamplePages, shared: SharedStart, worker: WorkerView, patience: float) -> None:
    """Stops waiting when none has arrived for `patience` seconds, if the crawl can do without the rest."""
    frontier, last_news = None, 0.0
    while True:
        if frontier is not worker.frontier():  # a lost lease costs what was not committed
            frontier = worker.frontier()
            await shared.read_notes()
            queued = {url for url in examples.missing() if await _is_asked_for(url, frontier)}
            await shared.read_notes()  # of those that another worker has fetched meanwhile
            await _ask_for([url for url in examples.missing() if url not in queued], worker)
            last_news = time.monotonic()
        if await _remove_finished(examples, shared, worker):
            last_news = time.monotonic()
        if not examples.awaited or (time.monotonic() - last_news > patience and not examples.lack()):
            break
        await asyncio.sleep(POLL_INTERVAL)
    if lack := examples.lack():
        raise RecoverableError(lack)


async def _is_asked_for(url: str, frontier: Frontier) -> bool:
    """By an earlier run. A second lead might arrive after the fetch, and cause another."""
    entry = await _look_up(url, host_of(url), frontier)
    return bool(entry and entry.is_pending and entry.get(keys.FIRST) == EXAMPLE)


async def _ask_for(urls: list[str], worker: WorkerView) -> None:
    """Returns when their hosts' workers have queued them, so that no earlier fetch passes for this one."""
    frontier = worker.frontier()
    frontier.router.send_all(map(example_lead, urls))
    await worker.settled().wait()
    if elsewhere := {shard_of(domain_of(host_of(url))) for url in urls} - frontier.router.shards:
        await exchange_messages(worker)
        while await frontier.store.messages(elsewhere, time.time(), 1):
            await asyncio.sleep(POLL_INTERVAL)


async def _remove_finished(examples: ExamplePages, shared: SharedStart, worker: WorkerView) -> bool:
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
        await shared.read_note(url)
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
