"""robots.txt (RFC 9309), and the directives of a robots <meta> or an X-Robots-Tag header.

We pick the groups that apply to us, and protego matches their rules. Left to itself, protego takes group
"arch" for "archiver", and its work grows with agents times rules.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from protego import Protego

from archiver.web.urls import resolve

ROBOTS_TOKEN = "archiver"
MAX_ROBOTS_BYTES = 500 * 1024
MAX_CRAWL_DELAY = 300.0
# Parsed rules take some twenty times the size of their text, so few long ones are kept.
LONG_RULES = 4096
CACHED_SHORT_RULES = 1024
CACHED_LONG_RULES = 32

_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")  # the first's mark starts with the third's
# UTF-8's mark: whole or cut, repeated, or encoded twice
_BOM = re.compile(rb"\A(?:\xef(?:\xbb\xbf?)?|\xc3\xaf\xc2\xbb\xc2\xbf){1,4}")
_RECORD = re.compile(
    rb"\s*+(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<disallow>diss?all?[oa]w)"
    rb"|(?P<delay>crawl[- ]?delay)|(?P<sitemap>site-?maps?))(?:\s*+:|\s)",
    re.IGNORECASE,
)
_PRODUCT_TOKEN = re.compile(rb"\*(?!\S)|[\w.-]*")
_SECONDS = re.compile(rb"\d+\.?\d*|\.\d+")
_UNPRINTABLE = re.compile(rb"[^!-~]")
_NON_ASCII_ESCAPE = re.compile("%([89A-Fa-f][0-9A-Fa-f])")
_NOFOLLOW = re.compile(r"(?:^|[\s,;])(?:nofollow|none)(?![^\s,;])")
_NOINDEX = re.compile(r"(?:^|,)\s*(?:noindex|none)\b", re.IGNORECASE)
_ALLOWED_INDEX = re.compile(r"^allow:.*/index\.html$", re.MULTILINE)


class RobotsFile(NamedTuple):
    rules: str  # the Allow and Disallow lines that apply to us, in ASCII; "" allows everything
    delay: float | None
    sitemaps: list[str]


@dataclass
class _Group:
    """Everything that the file says to one agent."""

    rules: list[str] = field(default_factory=list)
    delays: list[float] = field(default_factory=list)


def parse_robots(body: bytes, url: str, token: str = ROBOTS_TOKEN) -> RobotsFile:
    """What the robots.txt that was found at `url` asks of the crawler named `token`."""
    us = token.lower().encode()
    groups: dict[bytes, _Group] = {}
    sitemaps: list[str | None] = []
    # Only a rule ends a group's list of agents, but a Crawl-delay is meant for those right above it.
    ruled: set[bytes] = set()
    delayed: set[bytes] = set()
    after_rule = after_delay = False
    for key, value in _records(body):
        if key == "agent":
            if after_rule:
                ruled.clear()
            if after_rule or after_delay:
                delayed.clear()
            after_rule = after_delay = False
            if (name := _PRODUCT_TOKEN.match(value.lower())) and name[0] in (us, b"*"):
                groups.setdefault(name[0], _Group())
                ruled.add(name[0])
                delayed.add(name[0])
        elif key == "delay":
            after_delay = True
            if seconds := _SECONDS.match(value):
                for agent in delayed:
                    groups[agent].delays.append(min(float(seconds[0]), MAX_CRAWL_DELAY))
        elif key == "sitemap":
            sitemaps.append(resolve(_escape(value), url) if value else None)
        else:
            after_rule = True
            for agent in ruled if value else ():
                groups[agent].rules.append(f"{key}:{_escape(value)}")
    group = groups.get(us) or groups.get(b"*") or _Group()
    restricts = any(rule.startswith("disallow") for rule in group.rules)
    return RobotsFile(
        rules="\n".join(dict.fromkeys(group.rules)) if restricts else "",
        delay=max(group.delays, default=None),
        sitemaps=list(dict.fromkeys(filter(None, sitemaps))),
    )


def is_allowed(rules: str, url: str) -> bool:
    """Whether `rules`, from a RobotsFile, let us fetch `url`."""
    if not rules:
        return True
    matcher = _long_matcher(rules) if len(rules) > LONG_RULES else _short_matcher(rules)
    return matcher.can_fetch(_keep_octets(url), "*")


def forbids_following(directives: str) -> bool:
    """For the directives of a robots <meta> or an X-Robots-Tag."""
    return any(_NOFOLLOW.search(part) for part in directives.lower().split(",") if ":" not in part)


def forbids_indexing(directives: str) -> bool:
    """Of a robots <meta> or an X-Robots-Tag header."""
    return bool(_NOINDEX.search(directives))


def _records(body: bytes) -> Iterator[tuple[str | None, bytes]]:
    if encoding := next((name for name in _WIDE if body.startswith("\ufeff".encode(name))), None):
        body = body[: 4 * (MAX_ROBOTS_BYTES + 1)].decode(encoding, "replace").encode()
    lines = _BOM.sub(b"", body[: MAX_ROBOTS_BYTES + 1]).splitlines(keepends=True)
    if len(body) > MAX_ROBOTS_BYTES and not lines[-1].endswith((b"\n", b"\r")):
        lines.pop()  # half a rule would match more than was meant
    for line in lines:
        line = line.partition(b"#")[0]
        if record := _RECORD.match(line):
            yield record.lastgroup, line[record.end() :].strip()


def _escape(value: bytes) -> str:
    return _UNPRINTABLE.sub(lambda byte: b"%%%02X" % ord(byte[0]), value).decode()


def _keep_octets(text: str) -> str:
    """Hide escapes of non-ASCII bytes from protego, to which all that are not UTF-8 look alike."""
    return _NON_ASCII_ESCAPE.sub(lambda escape: "%25" + escape[1].upper(), text) if "%" in text else text


def _matcher(rules: str) -> Protego:
    # protego reads "Allow: /a/index.html" as allowing "/a/" too, which the RFC does not.
    rules = _ALLOWED_INDEX.sub(r"\g<0>*", rules)
    return Protego.parse("user-agent:*\n" + _keep_octets(rules))


_short_matcher = lru_cache(CACHED_SHORT_RULES)(_matcher)
_long_matcher = lru_cache(CACHED_LONG_RULES)(_matcher)
