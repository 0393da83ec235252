"""A browser that renders one page at a time, and starts and ends Chromium as needed."""

import asyncio
import re
from collections.abc import Sequence
from pathlib import Path

from archiver.browser.confinement import CONFINEMENTS, Confinement
from archiver.browser.process import Process
from archiver.browser.protocol import BrowserError, BrowserLostError
from archiver.browser.visit import LookAgain, Visit
from archiver.web.rendering import Answer, Rendering, RenderLimits

RENDERS_PER_PROCESS = 100
IDLE_SECONDS = 30.0


class Browser:
    def __init__(
        self,
        path: Path,
        limits: RenderLimits,
        user_agent: str = "",
        languages: str = "",
        *,
        idle_seconds: float = IDLE_SECONDS,
        confinements: Sequence[Confinement] = CONFINEMENTS,
    ) -> None:
        """`languages` is the crawler's Accept-Language, by which scripts choose a language too."""
        self.confinement = ""  # a sentence for the log, if the system did not allow the usual one
        self._path, self._limits, self._confinements = path, limits, confinements
        named = {"user-agent": user_agent, "accept-lang": re.sub(r";[^,]*|\s", "", languages)}
        self._flags = [f"--{name}={value}" for name, value in named.items() if value]
        self._idle_seconds = idle_seconds
        self._process: Process | None = None
        self._renders = 0
        self._turn = asyncio.Lock()
        self._idle: asyncio.Task[None] | None = None

    async def render(
        self,
        url: str,
        answer: Answer,
        cookies: Sequence[tuple[str, str]] = (),
        *,
        seed: int = 0,
        behave: bool = True,
        replay: LookAgain | None = None,
    ) -> Rendering:
        """Open `url`, and with `behave` scroll and click as a visitor would.

        `cookies` are pairs of a URL and a Set-Cookie field.
        With `replay`, the page comes through a replay's service worker, and is read until that says no.
        `seed` starts Math.random. Replay uses the time of the page's capture, in Unix seconds.
        A page that passes a limit or crashes gives what was found until then, with a note.
        """
        async with self._turn:
            process = await self._running()
            visit = Visit(process, url, answer, self._limits, seed, replay)
            self._renders += 1
            try:
                return await visit.run(cookies, behave)
            finally:
                self._idle = asyncio.create_task(self._end_when_idle())
                if not visit.has_left_nothing or self._renders >= RENDERS_PER_PROCESS:
                    await self._end()

    async def start(self) -> None:
        """Only needed to learn early, by a BrowserError, that Chromium does not work."""
        async with self._turn:
            await self._running()
            self._idle = asyncio.create_task(self._end_when_idle())

    async def close(self) -> None:
        """A render that is under way ends with BrowserLostError."""
        await self._end()
        async with self._turn:
            if self._idle:
                self._idle.cancel()
            await self._end()

    @property
    def process_group(self) -> int | None:
        """Of Chromium's processes, while it runs."""
        return self._process.group if self._process else None

    async def _running(self) -> Process:
        if self._idle:
            self._idle.cancel()
        if self._process and self._process.connection.lost.is_set():
            await self._end()
        if not self._process:
            self._process, self._renders = await self._start(), 0
        return self._process

    async def _start(self) -> Process:
        for confinement in self._confinements:
            try:
                process = await Process.start(self._path, self._flags, confinement)
            except BrowserLostError:
                raise  # killed or slow, which is no reason to try with less protection
            except BrowserError as error:
                failure = error
            else:
                self.confinement, self._confinements = confinement.remark, [confinement]
                return process
        raise failure

    async def _end_when_idle(self) -> None:
        await asyncio.sleep(self._idle_seconds)
        async with self._turn:
            await self._end()

    async def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            await process.end()
