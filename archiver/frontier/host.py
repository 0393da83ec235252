"""What the frontier remembers of a pay-level domain, a host and an origin."""

from dataclasses import dataclass, field
from typing import Any

import orjson

from archiver.frontier.entry import Entry
from archiver.frontier.queue import END, HostQueue, Place
from archiver.frontier.refusals import Refusals
from archiver.frontier.store import shard_of

_PLAIN_FIELDS = 10  # of a stored host, from `addresses` to `patterns`
_FIELDS_WITHOUT_VOTES = 5  # of a domain that was stored in format 3 or earlier


@dataclass(slots=True, eq=False)
class Domain:
    name: str
    counts: dict[str, int] = field(default_factory=dict)  # named as in the counters
    backers: int = 0  # distinct domains that link here
    period: int = 0  # the budget period that its next page is charged to
    spent: int = 0  # pages charged to that period
    cookies: list[Any] = field(default_factory=list)
    votes: int = 0  # of backers, which its budget follows
    voted: list[str] = field(default_factory=list)  # the domains that it has given its own to
    # Not stored
    shard: int = field(init=False)
    known_backers: set[str] = field(init=False, default_factory=set)

    def __post_init__(self) -> None:
        self.shard = shard_of(self.name)

    def encode(self) -> str:
        fields = self.counts, self.backers, self.period, self.spent, self.cookies, self.votes, self.voted
        return orjson.dumps(fields).decode()

    @classmethod
    def decode(cls, name: str, data: str) -> "Domain":
        fields = orjson.loads(data)
        if len(fields) == _FIELDS_WITHOUT_VOTES:  # every backer counted then
            fields.append(fields[1])
        return cls(name, *fields)


@dataclass(slots=True)
class Robots:
    """The robots.txt of one origin: its rules, or how far the asking has come."""

    rules: str | None = None
    delay: float = 0.0
    error: str = ""  # why it could not be had
    expires: float = 0.0  # until then `rules`, or `error` if there is one, is the answer
    asking: bool = False
    failures: int = 0
    retry_at: float = 0.0


@dataclass(slots=True, eq=False)
class Host:
    name: str
    domain: Domain
    queue: HostQueue = field(default_factory=HostQueue)
    prerequisites: list[Entry] = field(default_factory=list)  # robots.txt fetches, which go before the queue
    robots: dict[str, Robots] = field(default_factory=dict)  # by origin
    addresses: list[str] = field(default_factory=list)
    resolved_until: float = 0.0  # until then `addresses`, or `dns_error` if there is one, is the answer
    dns_error: str = ""
    dns_failures: int = 0
    ended: float = 0.0  # when the last fetch did
    due: float = 0.0
    strikes: int = 0  # fetches in a row that failed or were told to slow down
    answered: bool = False
    asleep: bool = False  # not looked for in the store until a Wake arrives
    patterns: dict[str, Any] = field(default_factory=dict)  # what trap detection has learned here
    refusals: Refusals = field(default_factory=Refusals)
    # Not stored
    taken: Entry | None = None
    busy: bool = False  # fetching, resolving or being read from the store
    blocked_until: float = 0.0  # the queue waits for a robots.txt; prerequisites do not
    paid: bool = False  # its next page has been charged to the domain's budget
    used: float = 0.0
    ticket: int = 0  # names its one valid place on the workbench
    place: tuple[float, ...] = ()
    rendering: tuple[Entry, ...] = ()  # a queue of renders has several taken at once, without being busy

    @property
    def has_work(self) -> bool:
        return bool(self.prerequisites) or self.queue.best() != END

    def forget_failures(self) -> None:
        if self.refusals.is_hopeless:
            self.refusals.in_a_row = 0
        if self.dns_error:
            self.resolved_until = 0.0
        for robots in self.robots.values():
            if robots.error:
                robots.expires = 0.0

    def first_place(self) -> Place:
        """Where its queue starts in the store, which still counts a taken entry as queued."""
        best, taken = self.queue.best(), self.taken
        if self.rendering:
            return min(best, *((render.rank, render.serial) for render in self.rendering))
        return min(best, (taken.rank, taken.serial)) if taken and taken not in self.prerequisites else best

    def encode(self) -> str:
        first = self.first_place()
        fields = (
            None if first == END else first,
            [prerequisite.encode() for prerequisite in self.prerequisites],
            self.robots,
            *(self.addresses, self.resolved_until, self.dns_error, self.dns_failures),
            *(self.ended, self.due, self.strikes, self.answered, self.asleep, self.patterns),
            *([self.refusals] if self.refusals.is_worth_storing else []),
        )
        return orjson.dumps(fields).decode()

    @classmethod
    def decode(cls, name: str, domain: Domain, data: str) -> "Host":
        first, prerequisites, robots, *rest = orjson.loads(data)
        if len(rest) > _PLAIN_FIELDS:
            rest[_PLAIN_FIELDS] = Refusals(**rest[_PLAIN_FIELDS])
        return cls(
            name,
            domain,
            HostQueue(tuple(first) if first else END),
            [Entry.decode(prerequisite) for prerequisite in prerequisites],
            {origin: Robots(**fields) for origin, fields in robots.items()},
            *rest,
        )
