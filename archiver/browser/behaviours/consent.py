"""Gets past a consent banner with the least consent that it offers."""

import asyncio
from collections import Counter

from archiver.browser.behaviours.page import Page
from archiver.browser.behaviours.scripts import call

# The least consent first. consent.js offers "accept" only where the banner keeps a visitor out.
CHOICES = ("refuse", "save", "settings", "details", "close", "accept")
OPENERS = ("settings", "details")
NOTES = {"refuse": "refused", "save": "necessary", "close": "closed", "accept": "accepted"}
MOST_PRESSES = 8
LOOKS, LOOK_INTERVAL = 10, 0.15  # a banner gets this long to react, before a choice with more consent is tried

Offers = dict[tuple[str, str], bool]  # by choice and frame: whether it has yet to be tried


async def pass_banner(page: Page, reserve: float) -> list[str]:
    """Returns a note for each answer. Stops when only `reserve` seconds are left."""
    notes: list[str] = []
    in_settings = False
    made: Counter[str] = Counter()  # a page that reloads forgets what was tried
    offers = await _offers(page, in_settings)
    for _ in range(MOST_PRESSES):
        untried = (offer for offer, is_untried in offers.items() if is_untried and made[offer[0]] < 2)
        best = min(untried, key=lambda offer: CHOICES.index(offer[0]), default=None)
        if best is None or page.seconds_left() < reserve:
            break
        choice, frame = best
        await call(page, frame, "chooseConsent", choice, in_settings)
        if choice in NOTES:
            notes.append(f"consent:{NOTES[choice]}")
        made[choice] += 1
        in_settings |= choice in OPENERS
        offers = await _offers_after(page, choice, in_settings)
    if any(choice == "accept" for choice, _ in offers):
        notes.append("consent:still-asked")
    return list(dict.fromkeys(notes))


async def _offers(page: Page, in_settings: bool) -> Offers:
    return {
        (choice, frame): is_untried
        for frame in await page.frames()
        for choice, is_untried in (await call(page, frame, "consentChoices", in_settings) or {}).items()
    }


async def _offers_after(page: Page, made: str, in_settings: bool) -> Offers:
    """Once the banner has gone, or its settings have appeared."""
    for _ in range(LOOKS):
        await page.settle()
        offers = await _offers(page, in_settings)
        if made in OPENERS:
            if any(is_untried and choice in ("refuse", "save") for (choice, _), is_untried in offers.items()):
                break
        elif not offers:
            break
        await asyncio.sleep(LOOK_INTERVAL)
    return offers
