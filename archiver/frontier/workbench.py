"""Which host goes next: the best of those that are due, at an address that is due (after BUbiNG).

A host with work stands in exactly one place: `_waiting` until its pause is over, then `_ready`, and
behind a Gate if its turn comes while its address, or its over-budget domain, is not due. An open
gate stands in `_ready` for the best host behind it. Heaps are never searched: placing something anew
gives it a new ticket, and items with an old ticket are dropped when they surface.
"""

import heapq
import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from archiver.frontier.host import Host
from archiver.frontier.queue import URGENT, priority_of
from archiver.frontier.rules import Order
from archiver.web.urls.domains import RENDER_MARK

Key = tuple[int, int]  # budget period, then rank

LAST_PERIOD = 2**31 - 1  # of queues of renders, which must not crowd the hosts that they need out of memory
DOMAIN_GATE_TIMEOUT = 5.0  # for when the host that passed is held up before its fetch


@dataclass(slots=True, eq=False)
class Gate:
    is_domain: bool
    due: float = 0.0
    booked: float = 0.0  # hosts sent to sleep have turns until then
    ticket: int = 0
    hosts: list[tuple[Key, int, Host]] = field(default_factory=list)


class Workbench:
    def __init__(self, order: Order) -> None:
        self.period = 0  # the crawl's budget period
        self._orders_hosts, self._first_period = order.orders_hosts, order.first_period
        self._waiting: list[tuple[float, int, Host | Gate]] = []
        self._ready: list[tuple[Key, int, Host | Gate]] = []
        self._renders: list[tuple[float, int, Host]] = []  # queues of renders, which take turns
        self._addresses: dict[str, Gate] = {}
        self._domains: dict[str, Gate] = {}
        self._tickets = itertools.count(1)

    def key(self, host: Host) -> Key:
        if host.name[0] == RENDER_MARK:
            return LAST_PERIOD, int(host.ended * 1e6)
        rank = URGENT if host.prerequisites else host.first_place()[0]
        exempt = host.paid or bool(host.prerequisites) or (rank <= URGENT and host.answered)
        period = self.period if exempt else max(self.period, self.period_of(host, rank))
        return period, rank if self._orders_hosts else int(host.ended * 1e6)

    def period_of(self, host: Host, rank: int) -> int:
        """The first budget period that has room for the host's URL of this rank."""
        return max(host.domain.period, self._first_period(priority_of(rank)))

    def place(self, host: Host, now: float) -> None:
        """Put a host where it belongs, after anything about it changed."""
        due = host.due if host.prerequisites else max(host.due, host.blocked_until)
        if host.busy or due == math.inf or not host.has_work:
            self.remove(host)
        elif host.name[0] == RENDER_MARK:
            if not host.place:
                host.place, host.ticket = self.key(host), next(self._tickets)
                heapq.heappush(self._renders, (host.ended, host.ticket, host))
        elif due > now:
            if host.place != (due,):
                host.place, host.ticket = (due,), next(self._tickets)
                heapq.heappush(self._waiting, (due, host.ticket, host))
        elif host.place != (key := self.key(host)):
            host.place, host.ticket = key, next(self._tickets)
            heapq.heappush(self._ready, (key, host.ticket, host))

    def remove(self, host: Host) -> None:
        host.place, host.ticket = (), 0

    def pop(self, now: float) -> Host | None:
        """Take out the best host that is due, and within budget if there is one."""
        waiting, ready = self._waiting, self._ready
        while waiting and waiting[0][0] <= now:
            _, ticket, item = heapq.heappop(waiting)
            if item.ticket == ticket:
                self._announce(item, now) if isinstance(item, Gate) else self.place(item, now)
        while ready:
            key, ticket, item = heapq.heappop(ready)
            if item.ticket != ticket:
                continue
            if isinstance(item, Gate):
                host = self._let_through(item, now)
                if host and (item.is_domain or not self._defer(host, now)):
                    return host
            elif not self._defer(item, now):
                if key == self.key(item):
                    self.remove(item)
                    return item
                self.place(item, now)
        return None

    def pop_renders(self) -> Host | None:
        while self._renders:
            _, ticket, queue = heapq.heappop(self._renders)
            if queue.ticket == ticket:
                self.remove(queue)
                return queue
        return None

    def ready_hosts(self) -> Iterator[Host]:
        """Those that wait for nothing but their turn."""
        return (item for _, ticket, item in self._ready if isinstance(item, Host) and item.ticket == ticket)

    def next_due(self) -> float:
        waiting = self._waiting
        while waiting and waiting[0][1] != waiting[0][2].ticket:
            heapq.heappop(waiting)
        return waiting[0][0] if waiting else math.inf

    # Addresses

    def claim_address(self, host: Host, now: float) -> bool:
        """Shut the host's address until `open_address`, or else queue the host for it."""
        gate = self._addresses.get(host.addresses[0])
        if gate is None:
            gate = self._addresses[host.addresses[0]] = Gate(is_domain=False)
        if gate.due > now:
            self._park(host, gate, now)
            return False
        gate.due = math.inf
        return True

    def open_address(self, address: str, due: float, now: float) -> None:
        if gate := self._addresses.get(address):
            gate.due = due
            self._announce(gate, now)

    def crowds(self, room: int) -> Iterator[tuple[Gate, list[Host]]]:
        """For each address with more than `room` hosts waiting, those at the back."""
        for gate in self._addresses.values():
            if len(gate.hosts) > room:
                yield gate, [host for _, ticket, host in sorted(gate.hosts) if host.ticket == ticket][room:]

    # Domains over budget: they may use spare capacity, but only at the pace of a single host.

    def shut_domain(self, host: Host, now: float) -> None:
        if host.domain.period > self.period:
            self._set_domain(host, now + DOMAIN_GATE_TIMEOUT, now)

    def open_domain(self, host: Host, now: float) -> None:
        if host.domain.name in self._domains:
            self._set_domain(host, min(host.due, now + DOMAIN_GATE_TIMEOUT), now)

    def _set_domain(self, host: Host, due: float, now: float) -> None:
        gate = self._domain_gate(host)
        gate.due = due
        self._announce(gate, now)

    def _domain_gate(self, host: Host) -> Gate:
        return self._domains.get(host.domain.name) or self._domains.setdefault(host.domain.name, Gate(True))

    def _defer(self, host: Host, now: float) -> bool:
        if host.domain.period <= self.period or self.key(host)[0] == self.period:
            return False
        self._park(host, self._domain_gate(host), now)
        return True

    # Gates

    def _park(self, host: Host, gate: Gate, now: float) -> None:
        key = self.key(host)
        host.place, host.ticket = key, next(self._tickets)
        heapq.heappush(gate.hosts, ((0, key[1]) if gate.is_domain else key, host.ticket, host))
        if gate.hosts[0][2] is host:
            self._announce(gate, now)

    def _first(self, gate: Gate) -> Host | None:
        hosts = gate.hosts
        while hosts and hosts[0][1] != hosts[0][2].ticket:
            heapq.heappop(hosts)
        return hosts[0][2] if hosts else None

    def _announce(self, gate: Gate, now: float) -> None:
        gate.ticket = next(self._tickets)
        if gate.due == math.inf or not (first := self._first(gate)):
            return
        if gate.due > now:
            heapq.heappush(self._waiting, (gate.due, gate.ticket, gate))
        else:
            heapq.heappush(self._ready, (self.key(first), gate.ticket, gate))

    def _let_through(self, gate: Gate, now: float) -> Host | None:
        host = self._first(gate) if gate.due <= now else None
        if host:
            self.remove(host)
        self._announce(gate, now)
        return host

    def tidy(self, now: float) -> None:
        """Drop outdated items, which would keep evicted hosts in memory, and gates that no longer matter."""
        self._waiting, self._ready = _valid(self._waiting), _valid(self._ready)
        self._renders = _valid(self._renders)
        for gates in (self._addresses, self._domains):
            for name, gate in list(gates.items()):
                gate.hosts = _valid(gate.hosts) if gate.hosts else gate.hosts
                if not gate.hosts and max(gate.due, gate.booked) <= now:
                    del gates[name]


_Item = TypeVar("_Item", bound=tuple[object, int, Host | Gate])


def _valid(heap: Iterable[_Item]) -> list[_Item]:
    items = [item for item in heap if item[1] == item[2].ticket]
    heapq.heapify(items)
    return items
