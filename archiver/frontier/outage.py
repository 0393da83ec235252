"""Telling our own network's failure from that of the hosts.

When several domains that answered before fail in a row, the network is suspected. Until any host answers,
the frontier then fetches only probes, the robots.txt of the first and the latest domains that answered,
and now and then lets one other host go on as a scout.
"""

import itertools

from archiver.frontier import reasons
from archiver.frontier.host import Host

SUSPECTS = 3
FIRST_WITNESSES = 3  # at the end of a crawl, the latest may all be at one hosting company
WITNESSES = 8
CERTAINLY_OFFLINE = 200


class Outage:
    def __init__(self, enabled: bool = True) -> None:
        self.since: float | None = None
        self.errors: dict[str, str] = {}  # the latest message for each cause, latest last
        self.witnesses: dict[str, tuple[str, str]] = {}  # by domain: a host and its origin
        self._enabled = enabled
        self._suspects: set[str] = set()
        self._scouts: dict[str, float] = {}  # by host: until when
        self._next_scout = 0.0
        self._has_answer = False
        self._never_reached: set[str] = set()
        self._only_local = self._only_ours = True

    def answered(self, host: Host, origin: str) -> None:
        self.since, self._has_answer, host.answered = None, True, True
        self._suspects.clear()
        self._scouts.clear()
        self._witness(host, origin)

    def failed(self, host: Host, origin: str, cause: str, error: str, local: bool, now: float) -> bool:
        """Count a failure; True if it starts an outage."""
        self.errors.pop(cause, None)
        self.errors[cause] = error
        if not self._has_answer and len(self._never_reached) < CERTAINLY_OFFLINE:
            self._never_reached.add(host.name)
            self._only_local &= local
            self._only_ours &= local or cause == reasons.DNS
        if self.since is not None or not self._enabled:
            return False
        if host.answered and (cause in reasons.NETWORK or cause == reasons.NO_SUCH_HOST):
            self._suspects.add(host.domain.name)
            if not self._has_answer:
                self._witness(host, origin)
        all_fail = self._has_answer and len(self._suspects) > 1 and self._suspects >= self.witnesses.keys()
        if self.witnesses and (local or all_fail or len(self._suspects) >= SUSPECTS):
            self.since = now
        return self.since is not None

    def holds_back(self, host: Host, interval: float, now: float) -> bool:
        """Whether the host's own work must wait for the network."""
        if self.since is None:
            return False
        is_fresh = host.name not in self._scouts and host.domain.name not in self.witnesses
        if is_fresh and now >= max(self._next_scout, self.since + interval):
            self._scouts[host.name] = self._next_scout = now + interval
        return self._scouts.get(host.name, 0) <= now

    def is_offline(self, all_tried: bool, is_new_crawl: bool) -> bool:
        """Whether this run has had no network from its start. A crawl's tail may be all broken DNS."""
        count = len(self._never_reached)
        if self._has_answer or not count or not (all_tried or count >= CERTAINLY_OFFLINE):
            return False
        return self._only_local or (is_new_crawl and self._only_ours and count >= SUSPECTS)

    def _witness(self, host: Host, origin: str) -> None:
        self.witnesses[host.domain.name] = host.name, origin
        if len(self.witnesses) > WITNESSES:
            del self.witnesses[next(itertools.islice(self.witnesses, FIRST_WITNESSES, None))]
