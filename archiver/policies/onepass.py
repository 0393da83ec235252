"""A damped form of OPIC for a crawl that fetches each page once. It needs no graph and no virtual page."""

import math
from collections.abc import Sequence

from archiver.frontier.entry import Entry
from archiver.policies.policy import Policy
from archiver.policies.popularity import DAMPING
from archiver.web.urls.domains import domain_of

HEAD_START = 100  # budget periods, over the pages that are one domain further from the seeds
_STEP = 1e6  # of priority, for one domain further: more than any page's cash


class OnePass(Policy):
    def priority(self, entry: Entry) -> float:
        return entry.cash if entry.path else math.inf

    def appraise(self, page: Entry, leads: Sequence[Entry]) -> None:
        for lead in leads:
            lead.cash = DAMPING * (1 - DAMPING + page.cash) / len(leads)


class BudgetedOnePass(OnePass):
    """Every page creates cash and every domain has a budget, so a farm of cheap domains could take a crawl.

    What it cannot make is a link from a seed's domain. So a page's `score` is 1 / (1 + the fewest steps
    between domains that lead to it), and from the second step on, each makes its budget begin later.
    """

    def priority(self, entry: Entry) -> float:
        return entry.cash - _STEP * max(0, _steps(entry) - 1) if entry.path else math.inf

    def first_period(self, priority: float) -> int:
        return HEAD_START * round(-priority / _STEP) if -math.inf < priority < 0 else 0

    def appraise(self, page: Entry, leads: Sequence[Entry]) -> None:
        super().appraise(page, leads)
        steps, domain = _steps(page), domain_of(page.host)
        for lead in leads:
            is_inside = lead.host == page.host or domain_of(lead.host) == domain
            lead.score = 1 / (1 + steps + (not is_inside))


def _steps(entry: Entry) -> int:
    """A page that no link has reached, as from a sitemap, neither waits nor counts as a seed's."""
    if entry.is_seed:
        return 0
    return round(1 / entry.score) - 1 if entry.score else 1
