"""The order of a visitor's actions, and their bounds."""

from importlib.resources import files

from archiver.browser.behaviours.page import Page

STEP = files(__package__).joinpath("scroll.js").read_text("utf-8")


async def act(page: Page) -> list[str]:
    """Returns notes for the log."""
    while page.seconds_left() > 3:
        if not any([await page.evaluate(frame, STEP) for frame in await page.frames()]):
            return []
        await page.settle()
    return ["the page had more to show when the time was up"]
