"""An open page: waiting until it is done, and reading what it shows."""

import asyncio
import time
from base64 import b64decode
from typing import Any

from archiver.browser.findings import Findings
from archiver.browser.protocol import Connection, Json
from archiver.browser.tab import ISOLATED, Realm, Tab
from archiver.browser.traffic import Traffic

MAX_TEXT_CHARS = 1_000_000
PATIENCE = 1.0  # seconds for the timers that an action sets
WORKER_SECONDS = 2.0  # a worker may compute or block for good, and the page be none the worse
PAUSE = 0.02


class Page:
    def __init__(
        self, connection: Connection, tab: Tab, traffic: Traffic, findings: Findings, seconds: float
    ) -> None:
        self._connection, self._tab, self._traffic, self._findings = connection, tab, traffic, findings
        self._deadline = traffic.clock() + seconds
        self._latest_deadline = self._deadline + seconds
        self._settled_at, self._links = traffic.clock(), 0
        self._is_restless = False  # it changes all the time, so that a change says nothing

    def seconds_left(self) -> float:
        return self._deadline - self._traffic.clock()

    async def frames(self) -> list[str]:
        return list(self._tab.frames(ISOLATED))

    async def evaluate(self, frame: str, script: str) -> Any:
        realm = self._tab.frames(ISOLATED).get(frame)
        return await self._tab.evaluate(realm, script, is_gesture=True) if realm else None

    async def settle(self) -> None:
        """Wait for what the visitor's last action set off. One that brings new links gets its time back."""
        self._traffic.polling.visitor_acted()
        await self.wait(PATIENCE)
        now, links = self._traffic.clock(), self._findings.link_count
        if links > self._links > 0:
            self._deadline = min(self._deadline + now - self._settled_at, self._latest_deadline)
        self._settled_at, self._links = now, links

    def begin_probe(self, reads_on: bool = False) -> None:
        self._traffic.reads_on = reads_on
        self._traffic.polling.visitor_acted()
        self._traffic.polling.forget_repeats()
        self._traffic.is_probing, self._findings.has_moved = True, False

    def has_moved(self) -> bool:
        return self._findings.has_moved

    async def wait(self, patience: float) -> None:
        """Until no request is open and nothing changes. Timers and changes get `patience` seconds more."""
        tab, traffic, start = self._tab, self._traffic, time.monotonic()
        until, latest = traffic.clock() + patience, traffic.clock() + 2 * patience
        parts = traffic.polling.parts
        while True:
            await traffic.answered()
            if traffic.polling.parts > parts:  # a script may pause between the parts that it loads
                parts = traffic.polling.parts
                until, latest = traffic.clock() + patience, traffic.clock() + 2 * patience
            was_quiet, count, changes = traffic.is_quiet(start), traffic.count, tab.changes
            states = await self._ask_frames("__archiverState()")
            timer = await self._next_timer()
            is_busy = any(state.get("isBusy") for state in states)
            is_loading = not (was_quiet and traffic.is_quiet(start)) or traffic.count != count
            if is_loading:
                until = min(traffic.clock() + patience, latest)
            left = until - traffic.clock()
            is_changing = tab.changes != changes or (is_busy and not self._is_restless)
            self._is_restless |= is_busy and left <= 0 and not is_loading
            if is_loading or (left > 0 and is_changing):
                await asyncio.sleep(PAUSE)
            elif timer < left:
                await asyncio.sleep(timer + PAUSE)
            else:
                return

    async def read(self, retake: bool = False) -> bool:
        """Take the text and the links of all frames, and the picture. False if the page gave none."""
        frames = await self._ask_frames("__archiverContents()")
        for frame in filter(None, frames):
            # What it embedded before its address changed was relative to the earlier one.
            self._findings.add_markup(frame["base"], frame["whole"], with_embeds=not frame["hasMoved"])
            await asyncio.sleep(0)
        if frames and frames[0]:
            text = "\n".join(filter(None, (frame.get("text") for frame in frames)))
            self._findings.show(frames[0]["title"], text[:MAX_TEXT_CHARS])
        if retake or not self._findings.rendering.screenshot:
            picture = await self._connection.call("Page.captureScreenshot", self._tab.session)
            self._findings.rendering.screenshot = b64decode(picture.get("data", ""))
        return bool(frames and frames[0] and self._findings.rendering.screenshot)

    async def keep_view(self) -> None:
        await self.read(retake=True)
        self._findings.keep_text()

    async def _ask_frames(self, script: str) -> list[Json]:
        return await asyncio.gather(
            *(self._ask(frame, script) for frame in self._tab.frames(ISOLATED).values())
        )

    async def _ask(self, frame: Realm, script: str) -> Json:
        found: Json = await self._tab.evaluate(frame, script) or {}
        for base, markup in found.get("noted", ()):
            self._findings.add_markup(base, markup)
        for route in found.get("routes", ()):
            self._findings.add_route(route)
        return found

    async def _next_timer(self) -> float:
        """In seconds from now, over all frames and workers."""
        realms = [*self._tab.frames().values(), *self._tab.workers.values()]
        times = await asyncio.gather(*map(self._timer_of, realms))
        return min((max(0, ms) / 1000 for ms in times if isinstance(ms, int | float)), default=float("inf"))

    async def _timer_of(self, realm: Realm) -> object:
        try:
            async with asyncio.timeout(WORKER_SECONDS):
                return await self._tab.evaluate(realm, "__archiverTimer()")
        except TimeoutError:
            self._tab.workers.pop(realm.session, None)
            return None
