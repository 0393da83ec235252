"""A worker's renders: takes them from its frontier, runs their rounds, and hands back what they found."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any, Protocol

from archiver.collection.renderings.held import Held
from archiver.collection.writing.writer import ArchiveWriter
from archiver.crawls.seeding import send_messages
from archiver.frontier import keys, reasons
from archiver.frontier.entry import Entry
from archiver.frontier.frontier import Frontier
from archiver.frontier.messages import Ended, Message, Relay, Wake
from archiver.frontier.renders import page_of
from archiver.frontier.rules import Rules
from archiver.runtime.rendering.answers import Sources
from archiver.runtime.rendering.browsers import Browsers
from archiver.runtime.rendering.captures import Captures, head_of
from archiver.runtime.rendering.needless import is_needless
from archiver.runtime.rendering.relay import Relays
from archiver.runtime.rendering.results import Result, Results
from archiver.runtime.rendering.rounds import Round
from archiver.runtime.setup.crawl_setup import CrawlSetup
from archiver.web.extract import extract_links
from archiver.web.link import EMBEDS, Link

TAKEN_AT_ONCE = 200  # that are only held, which must not stall the loop
LIVELY_FOR = 5.0


class Files(Protocol):
    archive: ArchiveWriter
    held: Held
    writing: asyncio.Lock


class Renderer:
    def __init__(
        self,
        setup: CrawlSetup,
        frontier: Frontier,
        rules: Rules,
        files: Files,
        say: Callable[[str], None],
        notify: Callable[[], None],
        on_end: Callable[[asyncio.Task[None]], None],
    ) -> None:
        options = self._options = setup.options
        self._frontier, self._files, self._notify, self._on_end = frontier, files, notify, on_end
        self._browsers, self._sessions = Browsers(options, say), setup.sessions
        self._results = Results(frontier, rules, files.archive, setup.spider_middlewares)
        captures = Captures(files.held, setup.crawl.name, setup.mode.serves, options.render_limits.body)
        self._sources = Sources(captures, Relays(captures, self._send), self._send, frontier.router.serves)
        self._running: dict[str, tuple[Round, asyncio.Task[None]]] = {}
        self._ended: list[Result] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self._last_heard = 0.0

    @property
    def is_idle(self) -> bool:
        return not (self._tasks or self._ended)

    def is_lively(self, now: float) -> bool:
        """Whether a page in some worker's browser may be waiting for this one's next commit."""
        return (
            bool(self._running) or now < max(self._last_heard, self._frontier.waiting.last_asked) + LIVELY_FOR
        )

    async def wake_held(self) -> None:
        """Renders that lacked a browser get their turn once there is one, and failed ones on request."""
        store = self._frontier.store
        totals = (await store.tallies([""])).get("", {})
        wanted = [reasons.NO_BROWSER] if totals.get("render/no-browser") and self._browsers.path else []
        wanted += (
            [reasons.RENDER_FAILED] if totals.get("render/failed") and self._options.retries_failed else []
        )
        if wanted:
            async for rows in store.held([reasons.UNRENDERED]):
                renders = (
                    render for render in map(Entry.decode, rows) if render.reason.startswith(tuple(wanted))
                )
                await send_messages(store, (Wake(render.host, render.url) for render in renders))

    async def advance(self, may_render: bool) -> None:
        """For the task that settles the frontier, since it reads from the store."""
        frontier, now = self._frontier, time.time()
        while frontier.waiting.news:
            self._hear(frontier.waiting.news.pop(0), now)
        for round_, task in self._running.values():
            is_leaving = not frontier.router.serves(round_.page.host)
            if (is_leaving or not may_render) and not task.cancelling():
                task.cancel()
        if self._ended:
            await frontier.load_hosts({result.round.page.host for result in self._ended}, now)
            for result in [each for each in self._ended if each.round.page.host in frontier.cache.hosts]:
                if not self._files.writing.locked():  # records and reports must keep one order
                    self._ended.remove(result)
                    self._results.take_in(result, now)
                    self._notify()
        for _ in range(TAKEN_AT_ONCE if may_render else 0):
            if len(self._running) + len(self._ended) >= self._options.browsers:
                break
            if not (render := frontier.dispatch.take_render(now)):
                break
            await self._begin(render, now)
            self._notify()
        if frontier.dispatch.unread:
            self._notify()

    async def close(self) -> None:
        """The renders under way stay pending."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._browsers.close()

    def _hear(self, news: Message, now: float) -> None:
        if isinstance(news, Relay):
            self._last_heard = now
            self._start(self._sources.relays.receive(news.content))
        elif isinstance(news, Ended) and news.url in self._running:
            self._running[news.url][0].answers.ended(news)

    async def _begin(self, render: Entry, now: float) -> None:
        frontier = self._frontier
        await frontier.load_hosts([page_of(render).host], now)
        reason = "" if render.has(keys.PROGRESS) else self._results.refusal(render)
        if reason or not self._browsers.can_render(render.has(keys.SIGNATURE)):
            frontier.skip(render, reason or reasons.NO_BROWSER, now)
            return
        session, jar = self._sessions.of(page_of(render).url), frontier.host(render).domain.cookies
        round_ = Round(render, self._sources, jar + session.cookies_for_scripts if session else jar)
        task = self._start(self._run(round_))
        self._running[render.url] = round_, task
        task.add_done_callback(lambda task: self._free(round_, task))

    async def _run(self, round_: Round) -> None:
        if await is_needless(round_.render, self._sources.captures):
            self._ended.append(Result(round_, is_needless=True))
            return
        failure = await self._browsers.run(round_)
        has_rendering = round_.rendering and not failure
        self._ended.append(
            await asyncio.to_thread(self._prepare, round_) if has_rendering else Result(round_, failure)
        )

    def _prepare(self, round_: Round) -> Result:
        assert round_.rendering and round_.document
        found = extract_links(round_.page.url, head_of(round_.document), round_.document.body)
        plain = set(map(_link_key, found.links))
        new_links = [link for link in round_.rendering.links if _link_key(link) not in plain]
        records = self._files.held.prepare(round_.rendering, round_.asked) if round_.is_final else None
        return Result(round_, "", new_links, records)

    def _free(self, round_: Round, task: asyncio.Task[None]) -> None:
        del self._running[round_.render.url]
        if task.cancelled():
            self._ended.append(Result(round_, is_broken_off=True))
        self._notify()

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.ensure_future(work))
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(self._on_end)
        return task

    def _send(self, message: Message) -> None:
        self._frontier.router.send(message)
        self._notify()


def _link_key(link: Link) -> tuple[str, bool]:
    return link.url, link.kind in EMBEDS
