"""The order of a focused crawl, and what it keeps on an entry."""

import math
from collections.abc import Callable

from archiver.focus.page import Trail
from archiver.frontier import keys, reasons
from archiver.frontier.entry import PAGE, Entry
from archiver.policies.policy import Policy
from archiver.web.urls import host_of

# Priorities. They are finite, since entries are stored as JSON.
EXAMPLE, SEED, ADVISED = 3e300, 2e300, 1e300
HIGHEST_SCORE = 1e299
UNSCORED = -1e300

NOT_FOLLOWED = f"{reasons.SCOPE}:not-followed"
ADMITTED = "focus/admitted"  # a counter of all that was ever queued


class BestFirst(Policy):
    def __init__(self, revises: Callable[[], bool], forget: Callable[[str], None]) -> None:
        self._revises, self._forget = revises, forget

    def priority(self, entry: Entry) -> float:
        first: float = entry.get(keys.FIRST, entry.score)
        return max(first, SEED) if entry.is_seed else first

    def admit(self, entry: Entry) -> None:
        self.counters.add(ADMITTED)

    def credit(self, entry: Entry, lead: Entry) -> None:
        if lead.get(keys.UNFOLLOWED):
            return
        if entry.pop(keys.UNFOLLOWED):
            entry.score = lead.score
        if first := lead.get(keys.FIRST):
            entry.set(keys.FIRST, max(first, entry.get(keys.FIRST, 0)))
        if trail := lead.get(keys.TRAIL):
            if known := entry.get(keys.TRAIL):
                trail = list(Trail(*known).merged(Trail(*trail)))
            entry.set(keys.TRAIL, trail)
            if lead.score > UNSCORED and self._revises():
                entry.score = lead.score
        if (source := lead.get(keys.LINKED_AS)) and source != linked_as(entry):
            self._forget(source)  # its redirects end at a URL that is queued in its own right

    def retire(self, entry: Entry) -> None:
        if entry.role == PAGE and not entry.get(keys.ANSWERED):
            self._forget(linked_as(entry))


def linked_as(entry: Entry) -> str:
    return str(entry.get(keys.LINKED_AS, entry.url))


def trail_of(entry: Entry) -> Trail:
    return Trail(*entry.get(keys.TRAIL, ()))


def bounded(score: float) -> float:
    return -HIGHEST_SCORE if math.isnan(score) else max(-HIGHEST_SCORE, min(float(score), HIGHEST_SCORE))


def follow(lead: Entry, score: float, trail: Trail) -> Entry:
    lead.score = score
    lead.set(keys.TRAIL, [bounded(trail.inherited), bounded(trail.distance)])
    return lead


def hold(lead: Entry, reason: str) -> None:
    lead.reason = reason
    lead.set(keys.UNFOLLOWED, reason)


def example_lead(url: str) -> Entry:
    """A prerequisite of the crawl. It is fetched again if a crash has cost what was read of it."""
    return Entry(url, host_of(url), path="P", extra={keys.FIRST: EXAMPLE, keys.AGAIN: True})


def advised_lead(url: str, is_revisit: bool = False) -> Entry:
    lead = Entry(url, host_of(url), path="L", depth=1, score=UNSCORED, extra={keys.FIRST: ADVISED})
    if is_revisit:
        lead.set(keys.AGAIN, True)
        lead.set(keys.REVISIT, True)
    return lead
