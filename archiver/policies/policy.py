"""The order of a crawl. A live crawl and the simulator drive the same objects in the same way."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from archiver.frontier.counters import Counters
from archiver.frontier.entry import Entry


class Policy:
    """Subclass this and override `priority`; the rest is optional.

    The frontier gathers evidence on every queued URL: `depth` is the least of the links to it, `score`
    the greatest, and `cash` and `backlinks` their sums. It is stored, so an order survives a resume.
    """

    orders_hosts = True  # if False, hosts that are due take turns
    weighs_links = True  # if False, a further link to a queued URL changes nothing but its depth
    defers_evidence = False  # if True, a crash may lose what the last seconds' links added to queued URLs
    needs_graph = False  # if True, `recall` and `review` are called, and one process must see every page
    counters: Counters

    def bind(self, counters: Counters) -> None:
        """Called once, first, with the crawl's counters: the place for state that must last."""
        self.counters = counters

    def priority(self, entry: Entry) -> float:
        """Higher goes first; equals go in order of discovery. Asked again when the evidence changes."""
        raise NotImplementedError

    def first_period(self, priority: float) -> int:
        """With budgets: until this period, a URL of this priority only gets spare capacity."""
        return 0

    def appraise(self, page: Entry, leads: Sequence[Entry]) -> None:
        """Set `score` or `cash` on the distinct pages that a fetched page links to."""

    def admit(self, entry: Entry) -> None:
        """A URL joins the queue."""

    def credit(self, entry: Entry, lead: Entry) -> None:
        """A further link to a queued URL has been added to its evidence."""

    def retire(self, entry: Entry) -> None:
        """A URL leaves the queue for good."""

    def settle(self) -> None:
        """The links of one or more pages have been taken in."""

    def recall(self, page: str, targets: Iterable[str]) -> None:
        """On a resume: a page of an earlier run, and the pages that it links to."""

    def review(self) -> Callable[[], Mapping[str, float]] | None:
        """When it is time to: a function that gives queued URLs a new `score`. It runs in a thread."""
        return None
