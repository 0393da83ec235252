"""Links in the header fields of a response: Location, Refresh and Link. Also X-Robots-Tag."""

import re

from archiver.web.extract.collector import LinkSource
from archiver.web.extract.elements import kind_of_relation, refresh_url
from archiver.web.http.head import Head
from archiver.web.link import REDIRECT, REFRESH
from archiver.web.robots import ROBOTS_TOKEN, forbids_following

BAD_REDIRECT = "bad-location"

_NOT_MODIFIED = 304
_NON_ASCII = re.compile("[\x80-\xff]")
_QUOTED = r'"(?:[^"\\]++|\\.)*+"?'
_LINK = re.compile(rf'<([^<>]*+)>((?:[^",]++|{_QUOTED})*+)')
_PARAMETER = re.compile(rf";\s*+([\w*-]++)\s*+=\s*+({_QUOTED}|[^;]*+)")
_DIRECTIVES_WITH_VALUE = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_AGENT = re.compile(r"\s*+([\w.-]++)\s*+:(.*)")


def find_links(head: Head, source: LinkSource) -> None:
    if 300 <= head.status < 400 and head.status != _NOT_MODIFIED and (location := head.get("location")):
        if url := source.target(_escape(location)):
            source.add(url, REDIRECT)
        else:
            source.found.note(BAD_REDIRECT)
    if refresh := head.get("refresh"):
        source.add(refresh_url(_escape(refresh)), REFRESH)
    for field in head.get_all("link"):
        for reference, rest in _LINK.findall(field):
            parameters = {
                name: value.strip('" \t') for name, value in reversed(_PARAMETER.findall(rest.lower()))
            }
            relations = parameters.get("rel", "").split()
            if kind := kind_of_relation(relations, parameters.get("type", ""), parameters.get("as", "")):
                source.add(_escape(reference), kind, nofollow="nofollow" in relations)
    if any(map(_forbids_us, head.get_all("x-robots-tag"))):
        source.found.nofollow = True


def _escape(value: str) -> str:
    """Browsers percent-encode the raw bytes of a header, whatever encoding they were meant in."""
    return _NON_ASCII.sub(lambda byte: f"%{ord(byte[0]):02X}", value)


def _forbids_us(field: str) -> bool:
    """An "agent:" limits the directives after it to that agent."""
    agent = ROBOTS_TOKEN
    for directive in field.lower().split(","):
        named = _AGENT.match(directive)
        if named and named[1] not in _DIRECTIVES_WITH_VALUE:
            agent, directive = named.groups()
        if agent == ROBOTS_TOKEN and forbids_following(directive):
            return True
    return False
