"""A worker's browsers. Nothing is imported or started before the first render."""

import asyncio
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from archiver.errors import RecoverableError
from archiver.runtime.rendering.rounds import Round
from archiver.runtime.setup.chromium import INSTALL, chromium_of
from archiver.runtime.setup.options import Options

if TYPE_CHECKING:
    from archiver.browser import Browser

FAILED_STARTS = 3  # in a row; then Chromium counts as missing
TIME_TO_START_AND_END = 60.0


class Browsers:
    def __init__(self, options: Options, say: Callable[[str], None]) -> None:
        self._options, self._say = options, say
        self._idle: list[Browser] = []
        self._failed_starts = 0
        self._said: set[str] = set()

    @cached_property
    def path(self) -> Path | None:
        return chromium_of(self._options)

    def can_render(self, is_missed: bool) -> bool:
        """`is_missed`: the page has scripts, and would lack more than its screenshot."""
        if is_missed and not self.path:
            self._say_once(f"Some pages have scripts, and Chromium was not found. {INSTALL}.")
        return bool(self.path) and self._failed_starts < FAILED_STARTS

    async def run(self, round_: Round) -> str:
        """What went wrong with the browser, if anything."""
        from archiver.browser import Browser, BrowserError, BrowserLostError

        options, limits = self._options, self._options.render_limits
        assert self.path
        browser = (
            self._idle.pop()
            if self._idle
            else Browser(
                self.path, limits, options.headers["User-Agent"], options.headers.get("Accept-Language", "")
            )
        )
        try:
            async with asyncio.timeout(2 * (limits.seconds + round_.patience) + TIME_TO_START_AND_END):
                await round_.run(browser, limits.requests)
        except (BrowserLostError, TimeoutError) as error:
            await browser.close()
            return "hung" if isinstance(error, TimeoutError) else "crashed"
        except BrowserError as error:
            self._cannot_start(error)
            return "no-start"
        except asyncio.CancelledError:
            self._idle.append(browser)
            raise
        self._idle.append(browser)
        self._failed_starts = 0
        self._say_once(browser.confinement)
        return ""

    async def close(self) -> None:
        idle, self._idle = self._idle, []
        await asyncio.gather(*(browser.close() for browser in idle))

    def _cannot_start(self, error: Exception) -> None:
        self._failed_starts += 1
        if self._failed_starts >= FAILED_STARTS:
            if self._options.render == "always":
                raise RecoverableError(str(error)) from error
            self._say_once(f"No page is rendered. {error}")

    def _say_once(self, text: str) -> None:
        if text and text not in self._said:
            self._said.add(text)
            self._say(text)
