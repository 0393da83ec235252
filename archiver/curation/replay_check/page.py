"""Opens one page in replay, and holds what it shows against its rendering in the harvest."""

import asyncio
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
WATCH_SECONDS = 20  # for a carousel to come round to the slide that the harvest saw
LOOK_EVERY = 0.5
MAX_FAILED = 20  # that are listed


class PageCheck:
    def __init__(self, harvested: StoredRendering, pywb: Pywb, most_bytes: int) -> None:
        self._info, self._screenshot = harvested.info, harvested.screenshot()
        self._picture, self._text = PictureLikeness(self._screenshot), TextLikeness(harvested.text())
        self._pywb, self._relay = pywb, Relay(pywb, most_bytes)
        self._is_forward = False
        self._until = 0.0

    async def run(self, browser: Browser) -> PageResult:
        info, relay = self._info, self._relay
        address = f"{self._pywb.address}{timestamp(info.captured)}mp_/{info.url}"
        seed = info.captured // 1_000_000
        replayed = await browser.render(address, relay.answer, seed=seed, replay=self._look_again)
        if not relay.has_started.is_set():
            raise ArchiverError("the replay did not start in Chromium. It needs pywb 2.9 or later")
        self._look(replayed)
        parts = sorted(relay.served | {asked.url for asked in info.asked if asked.status})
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
        self._until = self._until or time.monotonic() + WATCH_SECONDS
        if self._lost() or self._escaped() or not any(self._faults()) or time.monotonic() > self._until:
            return False
        await asyncio.sleep(LOOK_EVERY)
        return True

    def _lost(self) -> list[str]:
        """What the harvest never asked for has a time or a chance in it, and is judged by what it shows."""
        answered = {asked.url for asked in self._info.asked if 0 < asked.status < 400}
        return sorted({url for name, url in self._relay.unserved.items() if name in answered})

    def _escaped(self) -> list[str]:
        return sorted(set(self._relay.escaped.values()) - {*self._info.failed})

    def _faults(self) -> Iterator[str]:
        if lost := self._lost():
            yield f"Replay cannot give {counted(len(lost), 'file')} that the page got in the harvest."
        if escaped := self._escaped():
            yield f"The page asks the live web for {counted(len(escaped), 'file')}."
        if self._picture.is_blank and self._text.is_blank and not self._is_forward:
            yield "The page is empty."
            return
        if self._text.share < LEAST_TEXT and (self._text.lost > FEW_WORDS or not self._text.share):
            yield f"{1 - self._text.share:.0%} of the text is gone."
        if self._picture.share < LEAST_PICTURE:
            yield "The page looks different."
