"""A takedown list, as SURT keys.

An entry's key is the start of the SURT keys that it covers, or a whole one followed by ###.
"""

import re
from pathlib import Path

from archiver.errors import ArchiverError
from archiver.web.seeds import read_exclusions
from archiver.web.seeds.address import parse_address, unquoted
from archiver.web.seeds.patterns import parse_pattern
from archiver.web.surt import surt

EXACT = "###"

_ANY_SCHEME = re.compile(r"^(?:\*:)?//")
_SUBDOMAINS = re.compile(r"^(?:https?://)?\*?\.", re.IGNORECASE)
_FORMS = "write a page's URL, a folder (example.nl/news/), a start (example.nl/news*) or a domain"


def read_takedowns(path: Path) -> dict[str, list[str]]:
    """The keys of each entry. One that pywb cannot enforce is an error, or its pages would be shown."""
    takedowns = {}
    for entry in read_exclusions(path):
        try:
            takedowns[entry] = _keys(entry)
        except ValueError as error:
            raise ArchiverError(f"{path}: cannot take down '{entry[:200]}': {error}; {_FORMS}") from None
    return takedowns


def _keys(entry: str) -> list[str]:
    kind = parse_pattern(entry).kind
    if kind == "regex":
        raise ValueError("pywb has no regular expressions")
    text = _ANY_SCHEME.sub("https://", unquoted(entry))
    if kind == "host":
        return _site_keys(_SUBDOMAINS.sub("", text).rstrip("/*"), subdomains=True)
    address = text.removesuffix("$").rstrip("*")
    if "*" in address:
        raise ValueError("pywb takes a * only at the end; write one that is part of the URL as %2A")
    url = parse_address(address)[0]
    key = surt(url)
    if text.endswith("$") and not text.endswith("*$"):
        return [key + EXACT]
    is_start = address != text
    if is_start and address.endswith("?"):
        return [key + "?"]
    if "?" in key:
        if is_start:
            raise ValueError("pywb reorders a query, so a * can only stand for all of it")
        return [key + EXACT]
    if "?" in url or "#" in address:  # one page, whose key has lost a session id or a fragment
        return [key + EXACT]
    if key.endswith(")/"):
        return _site_keys(url, subdomains=False)
    if url.endswith("/"):  # which a key drops
        return [key + EXACT, key + "?", key + "/"]
    return [key if is_start else key + EXACT]


def _site_keys(address: str, *, subdomains: bool) -> list[str]:
    """In a key, a host is followed by ")", by ":" and its port, or by "," and a subdomain."""
    site = surt(parse_address(address)[0]).partition(")")[0]
    return [site + end for end in ("):," if subdomains else "):")]
