"""Keeps a refresh's plan in step with what all machines have fetched. It studies in a thread."""

import asyncio
import math
import time
from contextlib import closing
from functools import partial

from archiver.collection.layout import Collection
from archiver.errors import ArchiverError
from archiver.frontier import keys
from archiver.frontier.entry import Entry
from archiver.modes.refresh.rules import Sizes, is_wanted, lead_for
from archiver.policies.limits import Limits
from archiver.policies.scope import Scope
from archiver.refresh.agenda import Agenda, RefreshTerms
from archiver.refresh.finds import Finds
from archiver.refresh.history import DAY, History, load_history
from archiver.refresh.state import RefreshState
from archiver.terminal import counted

LONGEST_UNSEEN = 3600.0  # how long a new page counts against its quota before the history shows it


class Learner:
    history: History
    agenda: Agenda

    def __init__(self, collection: Collection, terms: RefreshTerms, scope: Scope, limits: Limits) -> None:
        self._collection, self._terms, self._scope, self._limits = collection, terms, scope, limits
        self._asked: dict[str, float] = {}
        self._admitted: list[tuple[float, Entry]] = []

    async def replan(self) -> None:
        self.history, self.agenda, self._sizes, live = await asyncio.to_thread(self._study)
        recent = time.time() - LONGEST_UNSEEN
        self._admitted = [(at, lead) for at, lead in self._admitted if at > recent and lead.url not in live]
        for _, lead in self._admitted:
            self._sizes.admit(lead)

    def check_budget(self) -> None:
        pages, terms = len(self.history.pages), self._terms
        if (needed := pages * DAY / terms.greatest_interval) > terms.budget * (1 + 1e-9):
            raise ArchiverError(
                f"to visit {counted(pages, 'URL')} within max_interval takes "
                f"{math.ceil(needed):,} fetches a day: raise the budget, or max_interval"
            )

    def judge_find(self, lead: Entry, now: float) -> None:
        """One with a reason costs nothing: the frontier only logs it."""
        is_in, rule = self._scope.decide(lead)
        lead.reason = self._sizes.admit(lead) if is_in else rule
        lead.extra = {**(lead.extra or {}), keys.AGAIN: True, keys.PAID: True}
        if not lead.reason:
            self._admitted.append((now, lead))

    def _study(self) -> tuple[History, Agenda, Sizes, set[str]]:
        history = load_history(self._collection, partial(is_wanted, self._scope))
        live = set(history.urls)
        with closing(RefreshState(self._collection)) as refresh_state:
            Finds(refresh_state).forget(live)
        sizes = Sizes(self._scope, self._limits, map(lead_for, history.pages))
        return history, Agenda(history, self._terms, self._asked), sizes, live
