"""The budget as a clock: each fetch moves it on, and it may not pass the present.

It is kept in the collection, so that no restart and no new crawl starts with a full purse.
"""

import math
from collections.abc import Sequence

from archiver.refresh.history import DAY
from archiver.refresh.state import RefreshState

SLACK = 1.0  # seconds of a steady budget that may be saved up, to make good a late turn
_SPENT_UNTIL = "budget/spent-until"
_LAST_RUN = "budget/last-run"
_GAP = "budget/gap"
_CLOCK = (_LAST_RUN, _SPENT_UNTIL, _GAP)


def clock_of(refresh_state: RefreshState) -> list[float]:
    with refresh_state.transaction():
        return _read_clock(refresh_state)


def adopt_clock(refresh_state: RefreshState, clock: Sequence[float]) -> None:
    """Take over another machine's clock, if it has spent later than this one."""
    with refresh_state.transaction():
        if list(clock) > _read_clock(refresh_state):
            for name, value in zip(_CLOCK, clock, strict=True):
                refresh_state.set(name, value)


def _read_clock(refresh_state: RefreshState) -> list[float]:
    return [float(refresh_state.get(name) or 0) for name in _CLOCK]


class Allowance:
    def __init__(self, refresh_state: RefreshState, budget: float, is_steady: bool, now: float) -> None:
        """A batch has a day's budget, or that of all the days since the last refresh."""
        self._refresh_state, self._gap, self._is_steady = refresh_state, DAY / budget, is_steady
        last_run = float(refresh_state.get(_LAST_RUN) or now)
        earliest = now - self._gap if is_steady else min(now - max(DAY, self._gap), last_run)
        spent = max(float(refresh_state.get(_SPENT_UNTIL) or 0) - earliest, 0)
        # Under a raised budget the same fetches take less time to pay off.
        self._spent_until = earliest + spent * min(self._gap / float(refresh_state.get(_GAP) or self._gap), 1)

    @property
    def next_fetch(self) -> float:
        return self._spent_until + self._gap

    def available(self, now: float) -> int:
        if self._is_steady:
            self._spent_until = max(self._spent_until, now - self._gap - SLACK)
        return max(0, math.floor((now - self._spent_until) / self._gap))

    def spend(self, fetches: int, now: float) -> None:
        if fetches:
            self._spent_until += fetches * self._gap
            facts = {_SPENT_UNTIL: self._spent_until, _LAST_RUN: now, _GAP: self._gap}
            self._refresh_state.set_all((name, repr(value)) for name, value in facts.items())
