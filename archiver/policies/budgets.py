"""Budgets by a domain's rank among those that other domains link to (STAR; Lee et al., 2008).

IRLbot gave its 10,000 best domains budgets that fall linearly from 10,000 pages to 10, and all others 10.
Here both figures are 4·√N for N known domains, and reach IRLbot's at about six million: the best domains
then get the same share of a period in a crawl of any size. The frontier defers what is over budget (BEAST).
"""

import math

from archiver.frontier.counters import Counters
from archiver.frontier.host import Domain

LEAST = 10
MOST = 10_000
EXACT_UP_TO = 32  # backers; above that, domains are ranked in classes 9% wide
USES_PER_RANKING = 100

_PREFIX = "backers/"


class Star:
    def __init__(self, counters: Counters) -> None:
        self._counters = counters
        self._budgets: dict[int, int] = {}
        self._uses = 0

    def back(self, domain: Domain) -> None:
        if domain.backers:
            self._counters.add(f"{_PREFIX}{_class_of(domain.backers)}", -1)
        domain.backers += 1
        self._counters.add(f"{_PREFIX}{_class_of(domain.backers)}")

    def pages(self, domain: Domain) -> int:
        if domain.backers <= 1:
            return LEAST
        self._uses += 1
        if self._uses >= USES_PER_RANKING or _class_of(domain.backers) not in self._budgets:
            self._rank()
        # Early in a crawl, a few links would be enough for a high rank.
        return min(self._budgets.get(_class_of(domain.backers), LEAST), LEAST * domain.backers)

    def _rank(self) -> None:
        """Domains that tie all get the last of their places."""
        totals = self._counters.totals()
        sizes = {int(name.removeprefix(_PREFIX)): n for name, n in totals.items() if name.startswith(_PREFIX)}
        top = min(MOST, max(LEAST, 4 * math.sqrt(totals.get("domains", 0))))
        self._budgets, self._uses, rank = {}, 0, 0.0
        for backers in sorted(sizes, reverse=True):
            rank += sizes[backers]
            self._budgets[backers] = round(LEAST + (top - LEAST) * max(0, min(1, (top - rank) / (top - 1))))


def _class_of(backers: int) -> int:
    return backers if backers <= EXACT_UP_TO else int(2 ** (int(8 * math.log2(backers)) / 8))
