"""Which known page is next: of those that may be fetched, the one that has been due longest."""

import heapq
import math
from collections.abc import MutableMapping
from typing import NamedTuple

from archiver.refresh.history import DAY, History, KnownPage
from archiver.refresh.plan import plan
from archiver.refresh.rates import estimate_rates

LEAST_INTERVAL = 1.0  # seconds, since captures are committed no more often
# The part of its interval after which a page may go. A batch must not miss a page by a minute, and a steady
# crawl needs something to fetch at every turn.
EARLIEST_IN_BATCH, EARLIEST_IN_STEADY = 0.9, 0.5


class RefreshTerms(NamedTuple):
    """What the operator asks for. Intervals are in seconds."""

    budget: float  # fetches a day
    policy: str
    is_steady: bool
    least_interval: float = LEAST_INTERVAL
    greatest_interval: float = math.inf


class _Turn(NamedTuple):
    time: float  # when it may go, or once it may, when it is due
    last: float
    interval: float
    wait: float
    page: KnownPage


class Agenda:
    def __init__(self, history: History, terms: RefreshTerms, asked: MutableMapping[str, float]) -> None:
        """`asked` says when pages were last handed out, which the history learns only later."""
        self._asked, self._repeats = asked, terms.is_steady
        self._ready: list[_Turn] = []
        self._waiting: list[_Turn] = []
        even = DAY * max(len(history.pages), 1) / terms.budget
        self.plan = plan(
            estimate_rates(history.observations) if history.pages else [],
            terms.budget,
            terms.policy,
            least_interval=terms.least_interval / DAY,
            greatest_interval=max(terms.greatest_interval, even) / DAY,  # the collection may outgrow it
        )
        earliest = EARLIEST_IN_STEADY if terms.is_steady else EARLIEST_IN_BATCH
        for page, frequency in zip(history.pages, self.plan.frequencies.tolist(), strict=True):
            if frequency:
                self._add(page, DAY / frequency, max(earliest * DAY / frequency, terms.least_interval))
        for page in history.retired:
            # Whatever it answered, it may be back. The waits double.
            if page.trouble_since:
                wait = max(page.last_tried - page.trouble_since, even, terms.least_interval)
                self._add(page, wait, wait)
        heapq.heapify(self._waiting)

    @property
    def next_turn(self) -> float:
        """When a page may be taken."""
        return 0.0 if self._ready else self._waiting[0].time if self._waiting else math.inf

    def count_due(self, now: float) -> int:
        while self._waiting and self._waiting[0].time <= now:
            turn = heapq.heappop(self._waiting)
            if (asked := self._asked.get(turn.page.url, 0)) > turn.last:
                self._repeat(turn, asked)
            else:
                heapq.heappush(self._ready, turn._replace(time=turn.last + turn.interval))
        return len(self._ready)

    def take(self, now: float) -> KnownPage | None:
        if not self.count_due(now):
            return None
        turn = heapq.heappop(self._ready)
        self._asked[turn.page.url] = now
        self._repeat(turn, now)
        return turn.page

    def _add(self, page: KnownPage, interval: float, wait: float) -> None:
        self._waiting.append(_Turn(page.last_tried + wait, page.last_tried, interval, wait, page))

    def _repeat(self, turn: _Turn, last: float) -> None:
        if self._repeats:
            heapq.heappush(self._waiting, turn._replace(time=last + turn.wait, last=last))
