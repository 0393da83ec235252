"""The line of an archived robots.txt that forbids a URL."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archiver.collection.indexes.cdxj import REVISIT
from archiver.collection.indexes.search import Indexed, indexed, original_of, read_response
from archiver.collection.layout import Collection
from archiver.web.robots import MAX_ROBOTS_BYTES, is_allowed, parse_robots
from archiver.web.urls import origin_of

MAX_ROBOTS_REDIRECTS = 5

_AGENT = re.compile(rb"\s*user[- ]?agent(?:\s*:|\s)\s*(\*(?!\S)|[\w.-]*)", re.IGNORECASE)
_RULE = re.compile(rb"\s*(?:allow|diss?all?[oa]w)[\s:]", re.IGNORECASE)


class RobotsLine(NamedTuple):
    url: str
    time: float
    number: int
    text: str
    group: str


def forbidding_line(collection: Collection, url: str, time: float) -> RobotsLine | None:
    """The deciding Disallow line of the robots.txt that was in force at `time`, if it is archived."""
    if not (capture := _robots_file(collection, url, time)):
        return None
    original = original_of(collection, capture) if capture.mime == REVISIT else capture
    body = read_response(collection, original, with_body=True).body if original else b""
    rules = parse_robots(body, capture.url).rules
    if is_allowed(rules, url):
        return None
    in_force, matches = set(rules.split("\n")), []
    for number, line, agents in _rule_lines(body[:MAX_ROBOTS_BYTES]):
        rule = parse_robots(b"user-agent:*\n" + line, capture.url).rules
        if agents & {b"archiver", b"*"} and rule in in_force and not is_allowed(rule, url):
            matches.append((b"archiver" in agents, len(rule), -number, line))
    if not matches:
        return None
    is_ours, _, number, line = max(matches)
    text = line.decode(errors="replace").strip()
    return RobotsLine(capture.url, capture.time, -number, text, "archiver" if is_ours else "*")


def _robots_file(collection: Collection, url: str, time: float) -> Indexed | None:
    url = origin_of(url) + "/robots.txt"
    for _ in range(MAX_ROBOTS_REDIRECTS + 1):
        earlier = [found for found in indexed(collection, url) if found.url == url and found.time <= time]
        if not earlier:
            break
        if earlier[-1].status < 300 or earlier[-1].status == 304:
            return earlier[-1]
        if not (location := read_response(collection, earlier[-1]).location):
            break
        url = location
    return None


def _rule_lines(body: bytes) -> Iterator[tuple[int, bytes, set[bytes]]]:
    """Each rule, with its line number and the agents of its group."""
    agents: set[bytes] = set()
    after_rule = False
    for number, line in enumerate(body.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if agent := _AGENT.match(line.partition(b"#")[0]):
            agents, after_rule = {agent[1].lower(), *(() if after_rule else agents)}, False
        elif _RULE.match(line):
            after_rule = True
            yield number, line, agents
