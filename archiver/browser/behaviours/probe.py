"""Finds the pages that only a click handler leads to. It comes last, as it may change the page."""

from collections import Counter

from archiver.browser.behaviours.page import Page
from archiver.browser.behaviours.scripts import call
from archiver.browser.behaviours.visit import RESERVE
from archiver.web.rendering import TIME_LIMIT

MOST_MISSES = 3  # in a row, among elements that look alike
MOST_MISSES_IN_ALL = 12  # in a row


async def probe(page: Page, most_presses: int) -> list[str]:
    """Returns notes for the log."""
    misses: Counter[str] = Counter()
    hits, in_vain, limit = 0, 0, ""
    for frame in (await page.frames())[:1]:
        for name in await call(page, frame, "startProbing") or ():
            group = name.partition("\n")[0]
            if misses[group] >= MOST_MISSES or (in_vain >= MOST_MISSES_IN_ALL and group not in misses):
                continue
            if hits >= most_presses or page.seconds_left() < RESERVE:
                limit = "press-limit" if hits >= most_presses else TIME_LIMIT
                break
            is_hit = await _leads_on(page, frame, name)
            hits += is_hit
            misses[group], in_vain = (0, 0) if is_hit else (misses[group] + 1, in_vain + 1)
        if page.seconds_left() > RESERVE:
            await _arrive_by_router(page, frame)
    return list(filter(None, [f"pressed-link:{hits}", limit])) if hits else []


async def _arrive_by_router(page: Page, frame: str) -> None:
    """A page that the server filled asks for its data only when a reader comes from another page."""
    page.begin_probe(reads_on=True)
    if await call(page, frame, "leave"):
        await page.wait(0)
        if page.has_moved():
            await call(page, frame, "comeBack", True)
            await page.wait(0)


async def _leads_on(page: Page, frame: str, name: str) -> bool:
    page.begin_probe()
    if not await call(page, frame, "probe", name):
        return False
    if not page.has_moved():
        await page.wait(0)  # a router may first load the other page's code and data
    is_hit = page.has_moved()
    if is_hit:
        await page.wait(0)
    if await call(page, frame, "comeBack"):
        await page.settle()
    return is_hit
