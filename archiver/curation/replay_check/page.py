"""Opens one page in replay, and holds what it shows against its rendering in the harvest."""

import asyncio
import re
import time
from collections.abc import Iterator

from archiver.browser import Browser
from archiver.collection.renderings.stored import StoredRendering
from archiver.collection.times import timestamp
from archiver.crawls.report.replay_results import Evidence, PageResult
from archiver.curation.replay.server import Pywb
from archiver.curation.replay_check.likeness import PictureLikeness, TextLikeness, thumbnail
from archiver.curation.replay_check.relay import Relay
from archiver.errors import ArchiverError
from archiver.terminal import counted
from archiver.web.link import REFRESH
from archiver.web.rendering import Rendering

LEAST_PICTURE = 0.5
LEAST_TEXT = 0.9
FEW_WORDS = 3  # such as a weekday, or "2 minutes ago"
FEW_CELLS = 2  # such as a clock, on a page with little else
WATCH_SECONDS = 20  # for a carousel to come round to the slide that the harvest saw
LATE_SECONDS = 3  # for the last requests of a page that is slower in replay
LOOK_EVERY = 0.5
MAX_FAILED = 20  # that are listed

_CALL = re.compile(r"[?&]__wb_method=.*", re.DOTALL)  # what a POST has after its URL


class PageCheck:
    def __init__(self, harvested: StoredRendering, pywb: Pywb, most_bytes: int) -> None:
        self._info, self._screenshot = harvested.info, harvested.screenshot()
        self._picture, self._text = PictureLikeness(self._screenshot), TextLikeness(harvested.text())
        self._pywb, self._relay = pywb, Relay(self._info.url, pywb, most_bytes)
        self._answered = {asked.url for asked in self._info.asked if 0 < asked.status < 400}
        self._is_forward = False
        self._first_look = 0.0

    async def run(self, browser: Browser) -> PageResult:
        info, relay = self._info, self._relay
        address = f"{self._pywb.address}{timestamp(info.captured)}mp_/{info.url}"
        seed = info.captured // 1_000_000
        replayed = await browser.render(address, relay.answer, seed=seed, replay=self._look_again)
        if not relay.has_started.is_set():
            raise ArchiverError("the replay did not start in Chromium. It needs pywb 2.9 or later")
        self._look(replayed)
        parts = sorted({_CALL.sub("", name) for name in relay.asked | self._answered})
        pictures = thumbnail(self._screenshot), thumbnail(replayed.screenshot)
        return PageResult(
            info.url,
            info.seed,
            round(self._picture.share, 3),
            round(self._text.share, 3),
            [*self._lost(), *self._escaped()][:MAX_FAILED],
            list(self._faults()),
            Evidence(*pictures, self._text.lost_lines(), parts),
        )

    def _look(self, replayed: Rendering) -> None:
        self._picture.look(replayed.screenshot)
        self._text.look(replayed.text)
        # Each page also tries to go to pywb's frame, whose address has no "mp_".
        self._is_forward = any(link.kind == REFRESH and "mp_/" in link.url for link in replayed.links)

    async def _look_again(self, replayed: Rendering) -> bool:
        self._look(replayed)
        self._first_look = self._first_look or time.monotonic()
        if time.monotonic() >= self._first_look + self._seconds_to_watch():
            return False
        await asyncio.sleep(LOOK_EVERY)
        return True

    def _seconds_to_watch(self) -> float:
        if any(self._faults()):
            return 0 if self._lost() or self._escaped() else WATCH_SECONDS
        is_all_there = self._picture.share == self._text.share == 1 and self._answered <= self._relay.asked
        return 0 if is_all_there else LATE_SECONDS

    def _lost(self) -> list[str]:
        """What the harvest never asked for has a time or a chance in it, and is judged by what it shows."""
        return sorted({url for name, url in self._relay.unserved.items() if name in self._answered})

    def _escaped(self) -> list[str]:
        return sorted(self._relay.escaped - {*self._info.failed})

    def _faults(self) -> Iterator[str]:
        if lost := self._lost():
            yield f"Replay lacks {counted(len(lost), 'file')}."
        if escaped := self._escaped():
            yield f"The page asks for {counted(len(escaped), 'file')} outside the archive."
        if self._picture.is_blank and self._text.is_blank and not self._is_forward:
            yield "The page is empty."
            return
        if self._text.share < LEAST_TEXT and (self._text.lost > FEW_WORDS or not self._text.share):
            yield f"{1 - self._text.share:.0%} of the text is gone."
        if self._picture.share < LEAST_PICTURE and (
            self._picture.lost > FEW_CELLS or not self._picture.share
        ):
            yield "The page looks different."
