"""Budgets by a domain's rank among those that other domains link to (STAR; Lee et al., 2008).

IRLbot gave its 10,000 best domains budgets that fall linearly from 10,000 pages to 10, and all others 10.
Here both figures are 4·√N for N known domains, and reach IRLbot's at about six million: the best domains
then get the same share of a period in a crawl of any size. The frontier defers what is over budget (BEAST).

With a zone file for seeds, a farm's domains can all link to one another. So a domain has only a few votes,
and a vote adds at most one page: whatever its links, a farm's budgets are at most 1.5 times plain sites'.
"""

import math
from collections.abc import Sequence

from archiver.frontier.counters import Counters
from archiver.frontier.entry import PAGE, Entry
from archiver.frontier.host import Domain
from archiver.web.urls.domains import domain_of

LEAST = 10
MOST = 10_000
VOTES = 5  # for the first other domains that a domain links to
EXACT_UP_TO = 32  # votes; above that, domains are ranked in classes 9% wide
USES_PER_RANKING = 100

_PREFIX = "backers/"


class Star:
    def __init__(self, counters: Counters) -> None:
        self._counters = counters
        self._budgets: dict[int, int] = {}
        self._uses = 0

    def vote(self, domain: Domain, leads: Sequence[Entry]) -> list[str]:
        voted, chosen = domain.voted, []
        if len(voted) < VOTES:
            for host in {
                lead.host: 0 for lead in leads if lead.backlinks and lead.role == PAGE and not lead.reason
            }:
                if len(voted) < VOTES and (name := domain_of(host)) != domain.name and name not in voted:
                    voted.append(name)
                    chosen.append(host)
        return chosen

    def back(self, domain: Domain) -> None:
        if domain.votes:
            self._counters.add(f"{_PREFIX}{_class_of(domain.votes)}", -1)
        domain.votes += 1
        self._counters.add(f"{_PREFIX}{_class_of(domain.votes)}")

    def pages(self, domain: Domain) -> int:
        if domain.votes <= 1:
            return LEAST
        self._uses += 1
        if self._uses >= USES_PER_RANKING or _class_of(domain.votes) not in self._budgets:
            self._rank()
        return min(self._budgets.get(_class_of(domain.votes), LEAST), LEAST + domain.votes)

    def _rank(self) -> None:
        """Domains that tie all get the last of their places."""
        totals = self._counters.totals()
        sizes = {int(name.removeprefix(_PREFIX)): n for name, n in totals.items() if name.startswith(_PREFIX)}
        top = min(MOST, max(LEAST, 4 * math.sqrt(totals.get("domains", 0))))
        self._budgets, self._uses, rank = {}, 0, 0.0
        for votes in sorted(sizes, reverse=True):
            rank += sizes[votes]
            self._budgets[votes] = round(LEAST + (top - LEAST) * max(0, min(1, (top - rank) / (top - 1))))


def _class_of(votes: int) -> int:
    return votes if votes <= EXACT_UP_TO else int(2 ** (int(8 * math.log2(votes)) / 8))
