"""A weighted sum of orders."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from archiver.frontier.counters import Counters
from archiver.frontier.entry import Entry
from archiver.policies.policy import Policy


class Weighted(Policy):
    def __init__(self, terms: Sequence[tuple[float, Policy]]) -> None:
        self._terms, self._parts = terms, [policy for _, policy in terms]
        self.weighs_links = any(policy.weighs_links for policy in self._parts)
        self.needs_graph = any(policy.needs_graph for policy in self._parts)

    def priority(self, entry: Entry) -> float:
        return sum(weight * policy.priority(entry) for weight, policy in self._terms if weight)

    def first_period(self, priority: float) -> int:
        periods = (policy.first_period(priority / weight) for weight, policy in self._terms if weight > 0)
        return max(periods, default=0)

    def bind(self, counters: Counters) -> None:
        for policy in self._parts:
            policy.bind(counters)

    def appraise(self, page: Entry, leads: Sequence[Entry]) -> None:
        for policy in self._parts:
            policy.appraise(page, leads)

    def admit(self, entry: Entry) -> None:
        for policy in self._parts:
            policy.admit(entry)

    def credit(self, entry: Entry, lead: Entry) -> None:
        for policy in self._parts:
            policy.credit(entry, lead)

    def retire(self, entry: Entry) -> None:
        for policy in self._parts:
            policy.retire(entry)

    def settle(self) -> None:
        for policy in self._parts:
            policy.settle()

    def recall(self, page: str, targets: Iterable[str]) -> None:
        targets = list(targets)
        for policy in self._parts:
            policy.recall(page, targets)

    def review(self) -> Callable[[], Mapping[str, float]] | None:
        return next(filter(None, (policy.review() for policy in self._parts)), None)
