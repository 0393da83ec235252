"""robots.txt before pages.

Asking for an origin's robots.txt is a prerequisite: an entry that goes before its host's queue and is not
remembered as a URL. It lists the origins that wait for it. A redirect passes it on, to another host
and worker if need be, and its end sends each waiting origin a RobotsAnswer.
"""

import math
from collections.abc import Callable

from archiver.frontier import keys, reasons
from archiver.frontier.entry import ROBOTS, Entry
from archiver.frontier.host import Host, Robots
from archiver.frontier.messages import Message, RobotsAnswer
from archiver.frontier.pauses import RETRIES, Pauses
from archiver.web.urls import host_of, origin_of

ROBOTS_LIFETIME = 24 * 3600.0
FAILURE_LIFETIME = 3600.0
MAX_REDIRECTS = 5
ROBOTS_PATH = "/robots.txt"


def probe(host: str, origin: str) -> Entry:
    """A prerequisite that no origin waits for, and that only shows whether the network works."""
    return Entry(origin + ROBOTS_PATH, host, ROBOTS, "P", extra={keys.ORIGINS: [], keys.REDIRECTS: 0})


def is_probe(entry: Entry) -> bool:
    return entry.role == ROBOTS and not entry.get(keys.ORIGINS, [])


class Prerequisites:
    def __init__(self, pauses: Pauses, send: Callable[[Message], None]) -> None:
        self._pauses, self._send = pauses, send

    def ask(self, host: Host, origin: str, entry: Entry) -> None:
        """Start the prerequisite that `entry` needs."""
        robots = host.robots.setdefault(origin, Robots())
        robots.asking = True
        prerequisite = Entry(
            origin + ROBOTS_PATH, host.name, ROBOTS, entry.path_after("P"), entry.url, entry.seed
        )
        prerequisite.attempts, prerequisite.extra = (
            robots.failures,
            {keys.ORIGINS: [origin], keys.REDIRECTS: 0},
        )
        host.prerequisites.append(prerequisite)

    def receive(self, prerequisite: Entry, host: Host, now: float) -> None:
        """Take over a prerequisite, sparing the fetch where its answer is known or on its way."""
        origins = prerequisite.get(keys.ORIGINS, [])
        for other in host.prerequisites:
            if other.url == prerequisite.url and is_probe(other) == is_probe(prerequisite):
                other.get(keys.ORIGINS, []).extend(
                    origin for origin in origins if origin not in other.get(keys.ORIGINS, [])
                )
                return
        origin = origin_of(prerequisite.url)
        if origins and prerequisite.url == origin + ROBOTS_PATH:
            robots = host.robots.setdefault(origin, Robots())
            if robots.expires > now:
                self.answer(prerequisite, robots.rules or "", robots.delay, robots.error)
                return
            if not robots.asking:
                robots.asking = True
                origins.append(origin)
        host.prerequisites.append(prerequisite)

    def redirect(self, prerequisite: Entry, url: str) -> None:
        """Pass the prerequisite on. Past the limit there are no rules, as RFC 9309 allows."""
        redirects = prerequisite.get(keys.REDIRECTS, 0) + 1
        if redirects > MAX_REDIRECTS:
            self.answer(prerequisite)
            return
        onward = Entry(
            url, host_of(url), ROBOTS, prerequisite.path_after("R"), prerequisite.url, prerequisite.seed
        )
        onward.attempts = prerequisite.attempts
        onward.extra = {keys.ORIGINS: prerequisite.get(keys.ORIGINS, []), keys.REDIRECTS: redirects}
        self._send(onward)

    def answer(self, prerequisite: Entry, rules: str = "", delay: float = 0.0, error: str = "") -> None:
        for origin in prerequisite.get(keys.ORIGINS, []):
            # What stopped a redirected prerequisite says nothing about the origin's own connection.
            is_own = prerequisite.url == origin + ROBOTS_PATH
            reason = (
                error if is_own or not error else f"{reasons.ROBOTS_UNREACHABLE}:{reasons.cause_of(error)}"
            )
            self._send(RobotsAnswer(host_of(origin + "/"), origin, rules, delay, reason))

    def learn(self, answer: RobotsAnswer, host: Host, now: float) -> None:
        robots = host.robots.setdefault(answer.origin, Robots())
        robots.asking, robots.error, host.blocked_until = False, answer.error, 0.0
        if not answer.error:
            robots.rules, robots.delay, robots.failures = answer.rules, answer.delay, 0
            robots.expires = now + ROBOTS_LIFETIME
            host.due = max(host.due, host.ended + robots.delay)
        elif robots.failures < RETRIES and is_retried(answer.error):
            robots.failures += 1
            robots.retry_at = now + self._pauses.before_retry(robots.failures)
        else:
            robots.failures, robots.expires = 0, now + FAILURE_LIFETIME

    def block(self, host: Host, robots: Robots) -> None:
        host.blocked_until = math.inf if robots.asking else robots.retry_at


def is_retried(reason: str) -> bool:
    """Names are retried by the look-up itself, and the other causes will not change."""
    return reasons.cause_of(reason) in reasons.UNREACHED
