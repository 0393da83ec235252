"""What the frontier asks of a crawl's policies."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from archiver.frontier.entry import Entry
from archiver.frontier.host import Domain, Host


class Doubt(NamedTuple):
    """A URL waits until its host has nothing of a lower `tier`, and is then held if there is a `reason`."""

    tier: int = 0
    reason: str = ""


NO_DOUBT = Doubt()


class Order(Protocol):
    """Implemented, and documented, by archiver.policies.Policy."""

    orders_hosts: bool
    weighs_links: bool
    defers_evidence: bool

    def priority(self, entry: Entry) -> float: ...

    def first_period(self, priority: float) -> int: ...

    def admit(self, entry: Entry) -> None: ...

    def credit(self, entry: Entry, lead: Entry) -> None: ...

    def retire(self, entry: Entry) -> None: ...

    def settle(self) -> None: ...


class Rules(Protocol):
    def judge(self, entry: Entry, host: Host) -> str:
        """The reason not to fetch this URL, or "". Asked when it is found, and again at its turn."""

    def doubt(self, entry: Entry, host: Host) -> Doubt:
        """Asked each time that this URL's turn comes."""

    def may_overrun(self, entry: Entry, host: Host, fetching: Collection[Host]) -> bool:
        """Whether fetches under way may use up the quota that this URL needs."""

    def obeys_robots(self, entry: Entry) -> bool: ...

    def keeps_links(self, entry: Entry) -> bool:
        """Whether a shorter path to this page, found after its fetch, must reach the pages behind it."""

    def has_account(self, seed: str) -> bool:
        """Whether this seed has counters of its own."""

    def unqueued_seed(self, url: str) -> Entry | None:
        """The seed with this URL, if the rules know one that may still wait in a pack."""


class Budgets(Protocol):
    def pages(self, domain: Domain) -> int:
        """How many pages the domain may have in one period."""

    def vote(self, domain: Domain, leads: Sequence[Entry]) -> list[str]:
        """Spend the domain's votes on a page's leads. Gives a host of each domain that gets one."""

    def back(self, domain: Domain) -> None:
        """Count one more vote for this domain."""
