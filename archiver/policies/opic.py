"""On-line Page Importance Computation (Abiteboul et al., 2003).

Every seed brings one unit of cash. A fetched page splits its cash over its links and a virtual page,
which also gets the shares of links that are finished or left out, and hands it all on to the queued pages.

The virtual page is one counter. Since it pays every queued page alike, an entry's `cash` is kept less
the `dividend`, what the virtual page has paid to each so far: paying changes no entry, and no order.
The counter is all cash that is not written on an entry, so the dividend is the counter over the number
of queued pages, and the total is constant by construction.
"""

from collections.abc import Sequence

from archiver.frontier.counters import Counters
from archiver.frontier.entry import Entry
from archiver.policies.policy import Policy

VIRTUAL = "opic/virtual"
HOLDERS = "opic/holders"


class Opic(Policy):
    def bind(self, counters: Counters) -> None:
        super().bind(counters)
        self._dividend = 0.0

    def cash_of(self, entry: Entry) -> float:
        """What a queued page holds. Cash from other workers arrives late, so this could dip below 0."""
        return max(0.0, entry.cash + self._dividend)

    def priority(self, entry: Entry) -> float:
        return entry.cash

    def appraise(self, page: Entry, leads: Sequence[Entry]) -> None:
        share = self.cash_of(page) / (len(leads) + 1)
        for lead in leads:
            lead.cash = share

    def admit(self, entry: Entry) -> None:
        self.counters.add(VIRTUAL, self._dividend - entry.cash)
        self.counters.add(HOLDERS)
        entry.cash += (not entry.path) - self._dividend

    def credit(self, entry: Entry, lead: Entry) -> None:
        self.counters.add(VIRTUAL, -lead.cash)

    def retire(self, entry: Entry) -> None:
        self.counters.add(VIRTUAL, entry.cash)
        self.counters.add(HOLDERS, -1)

    def settle(self) -> None:
        if holders := self.counters.get(HOLDERS):
            self._dividend = self.counters.get(VIRTUAL) / holders
