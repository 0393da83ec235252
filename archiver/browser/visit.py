"""One render from start to end, in a browser context of its own and within its limits."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from itertools import chain, starmap
from typing import Any

from archiver.browser.behaviours import act, probe
from archiver.browser.cookies import for_browser, set_by_scripts
from archiver.browser.findings import Findings
from archiver.browser.page import Page
from archiver.browser.process import Process
from archiver.browser.protocol import BrowserLostError, Json
from archiver.browser.tab import Tab
from archiver.browser.traffic import Traffic
from archiver.web.rendering import (
    CRASHED,
    MEMORY_LIMIT,
    NOT_LOADED,
    TIME_LIMIT,
    Answer,
    Rendering,
    RenderLimits,
)

PATIENCE = 3.0  # seconds for the timers of a page that has just loaded
REQUESTS_PER_STEP = 4  # so that a higher limit on requests also allows more presses and scrolls
CHECK_SECONDS = 0.25
HUNG_SECONDS = 20
LAST_SECONDS = 5  # to read a page that was stopped, and again to close it

LookAgain = Callable[[Rendering], Awaitable[bool]]


class Visit:
    def __init__(
        self,
        process: Process,
        url: str,
        answer: Answer,
        limits: RenderLimits,
        seed: int,
        replay: LookAgain | None,
    ) -> None:
        self.has_left_nothing = False  # so that the process is fit for another page
        self._process, self._connection, self._url, self._limits = process, process.connection, url, limits
        self._findings = Findings(url)
        self._tab, self._look_again = Tab(self._connection, seed, bool(replay)), replay
        self._traffic = Traffic(self._connection, answer, limits, self._findings, self._end)
        self._kept_cookies: list[Json] | None = None
        self._ending: asyncio.Future[str | BaseException] = asyncio.Future()

    async def run(self, cookies: Sequence[tuple[str, str]], behave: bool) -> Rendering:
        self._connection.listener = self._on_event
        ending = ""
        try:
            before = await _in_time(self._open(cookies))
            page = Page(self._connection, self._tab, self._traffic, self._findings, self._limits.seconds)
            ending = await self._supervise(page, behave)
            self._findings.note(*filter(None, [ending]))
            if ending == TIME_LIMIT and not self._traffic.is_probing:
                await self._salvage(page)
            if ending != MEMORY_LIMIT:
                kept = self._kept_cookies
                after = await _in_time(self._cookies()) if kept is None else kept
                self._findings.rendering.cookies = set_by_scripts(before, after, self._traffic.set_cookies)
            return self._findings.finish()
        finally:
            await self._traffic.close()
            self._connection.listener = None
            if self._tab.session and ending in ("", NOT_LOADED):
                await self._close()

    async def _open(self, cookies: Sequence[tuple[str, str]]) -> list[Json]:
        await self._tab.open()
        self._traffic.main_frame = self._tab.main_frame
        # One by one, since Chromium refuses them all for one that it dislikes.
        for cookie in chain.from_iterable(starmap(for_browser, cookies)):
            self._connection.send("Network.setCookie", self._tab.session, **cookie)
        return await self._cookies() if cookies else []

    async def _supervise(self, page: Page, behave: bool) -> str:
        """Browse until that is done or must end. Returns the note that says why it had to."""
        browsing = asyncio.create_task(self._browse(page, behave))
        either: list[asyncio.Future[Any]] = [browsing, self._ending]
        try:
            while True:
                await asyncio.wait(either, timeout=CHECK_SECONDS, return_when="FIRST_COMPLETED")
                if self._ending.done():
                    if isinstance(ending := self._ending.result(), BaseException):
                        raise ending
                    return ending
                if browsing.done():
                    return browsing.result()
                if self._connection.lost.is_set():
                    raise BrowserLostError("Chromium ended unexpectedly")
                if self._process.memory() > self._limits.memory:
                    return MEMORY_LIMIT
                if page.seconds_left() <= 0:
                    return TIME_LIMIT
        finally:
            browsing.cancel()
            await asyncio.gather(browsing, return_exceptions=True)

    async def _browse(self, page: Page, behave: bool) -> str:
        outcome = await self._connection.call("Page.navigate", self._tab.session, url=self._url)
        if not outcome or outcome.get("errorText") or outcome.get("isDownload"):
            return NOT_LOADED
        self._connection.send(
            "Page.resetNavigationHistory", self._tab.session
        )  # so that there is no way back
        await page.wait(PATIENCE)
        most_steps = self._limits.requests // REQUESTS_PER_STEP
        if behave:
            self._findings.has_acted = True
            self._findings.note(*await act(page, most_steps))
        is_read = await page.read()
        while is_read and self._look_again and await self._look_again(self._findings.finish()):
            is_read = await page.read(retake=True)
        await self._traffic.answered()
        if is_read and behave and not self._look_again:
            self._kept_cookies = await self._cookies()  # a probe may press a choice of language
            self._findings.note(*await probe(page, most_steps))
        return "" if is_read else CRASHED  # a dying process fails its commands before Chromium reports it

    async def _salvage(self, page: Page) -> None:
        await self._traffic.close()
        self._tab.stop_scripts()
        with suppress(TimeoutError):
            async with asyncio.timeout(LAST_SECONDS):
                await page.read()

    async def _close(self) -> None:
        with suppress(TimeoutError, BrowserLostError):
            async with asyncio.timeout(LAST_SECONDS):
                await self._connection.call(
                    "Target.disposeBrowserContext", browserContextId=self._tab.context
                )
                self.has_left_nothing = True

    async def _cookies(self) -> list[Json]:
        held = await self._connection.call("Storage.getCookies", browserContextId=self._tab.context)
        return list(held.get("cookies", ()))

    def _end(self, cause: str | BaseException) -> None:
        if not self._ending.done():
            self._ending.set_result(cause)

    def _on_event(self, method: str, event: Json, session: str) -> None:
        self._tab.on_event(method, event, session)
        self._traffic.on_event(method, event)
        match method:
            case "Inspector.targetCrashed" if session == self._tab.session:
                self._end(CRASHED)
            case "Page.windowOpen":
                self._findings.add_address(event["url"])
            case "Runtime.bindingCalled":
                kind, _, address = event["payload"].partition(" ")
                if kind == "leave":
                    self._findings.went_to(address)
                else:
                    self._findings.add_address(address)
                if kind == "address":
                    self._findings.address = address


async def _in_time(cookies: Awaitable[list[Json]]) -> list[Json]:
    """No page can hold up what Chromium itself answers."""
    try:
        async with asyncio.timeout(HUNG_SECONDS):
            return await cookies
    except TimeoutError:
        raise BrowserLostError("Chromium does not respond") from None
