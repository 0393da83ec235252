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
    defers_evidence = True  # its cash has no total to keep

    def priority(self, entry: Entry) -> float:
        return entry.cash if entry.path else math.inf

    def appraise(self, page: Entry, leads: Sequence[Entry]) -> None:
        cash = _share(page, leads)
        for lead in leads:
            lead.cash = cash


class BudgetedOnePass(OnePass):
    """Every page creates cash and every domain has a budget, so a farm of cheap domains could take a crawl.

    What it cannot make is a link from a seed's domain. So a page's `score` is 1 / (1 + the fewest steps
    between domains that lead to it), and from the second step on, each makes its budget begin later.
    """

    def priority(self, entry: Entry) -> float:
        if not entry.path:
            return math.inf
        return entry.cash - _STEP * (round(1 / entry.score) - 2) if 0 < entry.score < 0.5 else entry.cash

    def first_period(self, priority: float) -> int:
        return HEAD_START * round(-priority / _STEP) if -math.inf < priority < 0 else 0

    def appraise(self, page: Entry, leads: Sequence[Entry]) -> None:
        cash, steps, host, domain = _share(page, leads), _steps(page), page.host, domain_of(page.host)
        inside, outside = 1 / (1 + steps), 1 / (2 + steps)
        for lead in leads:
            lead.cash = cash
            lead.score = inside if lead.host == host or domain_of(lead.host) == domain else outside


def _share(page: Entry, leads: Sequence[Entry]) -> float:
    return DAMPING * (1 - DAMPING + page.cash) / (len(leads) or 1)


def _steps(entry: Entry) -> int:
    """A sitemap or a frame has no score. Its hops stand in, or either would bring a far domain near."""
    if entry.is_seed:
        return 0
    if entry.score:
        return round(1 / entry.score) - 1
    return max(1, entry.path.count("L") + ("E" in entry.path))
