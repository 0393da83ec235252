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
WORKER_SECONDS = 1.0  # a worker may compute or block for good, and the page be none the worse
PAUSE = 0.02


class Page:
    def __init__(
        self, connection: Connection, tab: Tab, traffic: Traffic, findings: Findings, seconds: float
    ) -> None:
        self._connection, self._tab, self._traffic, self._findings = connection, tab, traffic, findings
        self._deadline = traffic.clock() + seconds

    def seconds_left(self) -> float:
        return self._deadline - self._traffic.clock()

    async def frames(self) -> list[str]:
        return list(self._tab.frames(ISOLATED))

    async def evaluate(self, frame: str, script: str) -> Any:
        realm = self._tab.frames(ISOLATED).get(frame)
        return await self._tab.evaluate(realm, script, is_gesture=True) if realm else None

    async def keep_links(self) -> None:
        """Nothing is left to do: a frame notes each link when it appears, and hands it over in `wait`."""

    async def settle(self, patience: float = 1.0) -> None:
        """Wait for what the visitor's last action set off."""
        self._traffic.polling.visitor_acted()
        await self.wait(patience)

    async def wait(self, patience: float) -> None:
        """Until no request is open and nothing changes. Timers and animations get `patience` seconds."""
        traffic, start = self._traffic, time.monotonic()
        until = traffic.clock() + patience
        while True:
            await traffic.answered()
            count, frames = traffic.count, self._frames()
            was_quiet = traffic.is_quiet(start)
            states = await asyncio.gather(
                *map(self._state, frames), *map(self._worker_state, self._tab.workers.values())
            )
            left = until - traffic.clock()
            timers = [state["timer"] / 1000 for state in states if state.get("timer") is not None]
            if not (was_quiet and traffic.is_quiet(start)) or count != traffic.count:
                continue
            if left > 0 and (frames != self._frames() or any(state.get("isBusy") for state in states)):
                await asyncio.sleep(PAUSE)
            elif timers and min(timers) < left:
                await asyncio.sleep(min(timers) + PAUSE)
            else:
                return

    async def read(self) -> None:
        """Take the text and the links of all frames."""
        shown = await asyncio.gather(*(self._ask(frame, "contents") for frame in self._frames()))
        if shown and shown[0]:
            text = "\n".join(filter(None, (contents.get("text") for contents in shown)))
            self._findings.show(shown[0]["title"], text[:MAX_TEXT_CHARS])

    async def photograph(self) -> None:
        picture = await self._connection.call(
            "Page.captureScreenshot", self._tab.session, optimizeForSpeed=True
        )
        self._findings.rendering.screenshot = b64decode(picture.get("data", ""))

    def _frames(self) -> list[Realm]:
        return list(self._tab.frames().values())

    async def _state(self, frame: Realm) -> Json:
        return await self._ask(frame, "state")

    async def _worker_state(self, worker: Realm) -> Json:
        try:
            return await asyncio.wait_for(self._state(worker), WORKER_SECONDS)
        except TimeoutError:
            self._tab.workers.pop(worker.session, None)
            return {}

    async def _ask(self, frame: Realm, name: str) -> Json:
        found: Json = await self._tab.evaluate(frame, f"__archiver.{name}()") or {}
        for base, markup in found.get("markup", ()):
            self._findings.add_markup(base, markup)
        for route in found.get("routes", ()):
            self._findings.add_route(route)
        return found
