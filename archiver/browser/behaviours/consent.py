"""Gets past a consent banner with the least consent that it offers."""

import asyncio
from typing import NamedTuple

from archiver.browser.behaviours.page import Page
from archiver.browser.behaviours.scripts import call

# The least consent first. consent.js offers "accept" only where the banner keeps a visitor out.
CHOICES = ("refuse", "save", "settings", "details", "close", "accept")
OPENERS = ("settings", "details")
NOTES = {"refuse": "refused", "save": "necessary", "close": "closed", "accept": "accepted"}
MOST_PRESSES = 8
LOOKS, LOOK_INTERVAL = (
    10,
    0.15,
)  # a banner gets this long to react, before a choice with more consent is tried


class Offer(NamedTuple):
    frame: str
    choice: str
    label: str


async def pass_banner(page: Page, reserve: float) -> list[str]:
    """Returns a note for each kind of answer. Stops when only `reserve` seconds are left."""
    tried: list[Offer] = []  # kept here, since a banner may reload its page
    offers = await _offers(page, tried)
    while len(tried) < MOST_PRESSES and page.seconds_left() > reserve:
        if not (untried := [offer for offer in offers if offer not in tried]):
            break
        best = min(untried, key=lambda offer: CHOICES.index(offer.choice))
        await call(page, best.frame, "chooseConsent", best.choice, best.label, _is_in_settings(tried))
        tried.append(best)
        offers = await _offers_after(page, tried)
    notes = [NOTES[offer.choice] for offer in tried if offer.choice in NOTES]
    if any(offer.choice == "accept" for offer in offers):
        notes.append("still-asked")
    return [f"consent:{note}" for note in dict.fromkeys(notes)]


def _is_in_settings(tried: list[Offer]) -> bool:
    return any(offer.choice in OPENERS for offer in tried)


async def _offers(page: Page, tried: list[Offer]) -> list[Offer]:
    return [
        Offer(frame, choice, label)
        for frame in await page.frames()
        for choice, label in await call(page, frame, "consentChoices", _is_in_settings(tried)) or ()
    ]


async def _offers_after(page: Page, tried: list[Offer]) -> list[Offer]:
    """Once the banner has gone, or its settings have appeared."""
    await page.settle()
    for _ in range(LOOKS):
        offers = await _offers(page, tried)
        has_settings = any(offer not in tried and offer.choice in ("refuse", "save") for offer in offers)
        if has_settings if tried[-1].choice in OPENERS else not offers:
            break
        await asyncio.sleep(LOOK_INTERVAL)
    await page.settle()
    return offers
