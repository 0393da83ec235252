"""The order of a focused crawl, and the notes on an entry that it rests on."""

import math
from collections.abc import Callable

from archiver.focus.page import Trail
from archiver.frontier import reasons
from archiver.frontier.entry import PAGE, Entry
from archiver.policies.policy import Policy
from archiver.web.urls import host_of

# Notes
TRAIL = "focus"
LINKED_AS = "linked_as"  # where its redirects began
FIRST = "first"  # a priority above every score, which no review changes
UNFOLLOWED = "unfollowed"  # the reason, which also holds when held URLs get a new look
REVISIT = "revisit"
ANSWERED = "answered"  # it was judged, or redirects: the scorer need not forget it

# Priorities. They are finite, since entries are stored as JSON.
EXAMPLE, SEED, ADVISED = 3e300, 2e300, 1e300
HIGHEST_SCORE = 1e299
UNSCORED = -1e300

NOT_FOLLOWED = f"{reasons.SCOPE}:not-followed"


class BestFirst(Policy):
    def __init__(self, revises: Callable[[], bool], forget: Callable[[str], None]) -> None:
        self.admitted = 0
        self._revises, self._forget = revises, forget

    def priority(self, entry: Entry) -> float:
        first: float = entry.get(FIRST, entry.score)
        return max(first, SEED) if entry.is_seed else first

    def admit(self, entry: Entry) -> None:
        self.admitted += 1

    def credit(self, entry: Entry, lead: Entry) -> None:
        if lead.get(UNFOLLOWED):
            return
        if entry.extra and entry.extra.pop(UNFOLLOWED, None):
            entry.score = lead.score
        if first := lead.get(FIRST):
            entry.note(FIRST, max(first, entry.get(FIRST, 0)))
        if trail := lead.get(TRAIL):
            if known := entry.get(TRAIL):
                trail = list(Trail(*known).merged(Trail(*trail)))
            entry.note(TRAIL, trail)
            if lead.score > UNSCORED and self._revises():
                entry.score = lead.score
        if (source := lead.get(LINKED_AS)) and source != linked_as(entry):
            self._forget(source)  # its redirects end at a URL that is queued in its own right

    def retire(self, entry: Entry) -> None:
        if entry.role == PAGE and not entry.get(ANSWERED):
            self._forget(linked_as(entry))


def linked_as(entry: Entry) -> str:
    return str(entry.get(LINKED_AS, entry.url))


def trail_of(entry: Entry) -> Trail:
    return Trail(*entry.get(TRAIL, ()))


def bounded(score: float) -> float:
    return -HIGHEST_SCORE if math.isnan(score) else max(-HIGHEST_SCORE, min(float(score), HIGHEST_SCORE))


def follow(lead: Entry, score: float, trail: Trail) -> Entry:
    lead.score = score
    lead.note(TRAIL, [bounded(trail.inherited), bounded(trail.distance)])
    return lead


def hold(lead: Entry, reason: str) -> None:
    lead.reason = reason
    lead.note(UNFOLLOWED, reason)


def example_lead(url: str) -> Entry:
    """A prerequisite of the crawl. It is fetched again if a crash has cost what was read of it."""
    return Entry(url, host_of(url), path="P", extra={FIRST: EXAMPLE, "again": True})


def advised_lead(url: str, is_revisit: bool = False) -> Entry:
    extra = {FIRST: ADVISED, "again": True, REVISIT: True} if is_revisit else {FIRST: ADVISED}
    return Entry(url, host_of(url), path="L", depth=1, score=UNSCORED, extra=extra)
