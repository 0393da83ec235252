"""What in a request may be a password or key of ours, and the request without it."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

WITHHELD = "withheld"  # in place of a secret

# A key can have any name, so these are the fields that are known to hold none.
_PUBLIC = re.compile(
    "host|user-agent|from|referer|origin|range|connection|cache-control|pragma|priority|te|dnt"
    "|accept(-(charset|encoding|language))?|content-(encoding|language|length|type)"
    "|if-(match|modified-since|none-match|range|unmodified-since)"
    "|upgrade-insecure-requests|x-requested-with|sec-(ch-.*|fetch-.*|gpc)",
    re.IGNORECASE,
)
_WORDS = rb"pass(?:w|phrase|(?![a-z]))|pwd|wachtwoord|secret|token|api[_-]?key"
_NAME = rb"([\w.%\[\]-]{0,40}?(?:" + _WORDS + rb")[\w.%\[\]-]{0,40})"
_IN_BODY = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rb"(?:^|&)" + _NAME + rb"=([^&]+)",
        rb'"' + _NAME + rb'"\s{0,9}:\s{0,9}"((?:[^"\\]|\\.)+)',
        rb'name="' + _NAME + rb'"\r\n\r\n([^\r]+)',
    )
]


@lru_cache(1000)
def is_secret(field: str) -> bool:
    return not _PUBLIC.fullmatch(field)


def without_secrets(headers: Mapping[str, str]) -> dict[str, str]:
    return {name: WITHHELD if is_secret(name) else value for name, value in headers.items()}


def cookie_names(header: str) -> set[str]:
    return {pair.partition("=")[0].strip() for pair in header.split(";")} - {""}


def cookies_in(request: bytes) -> list[tuple[str, str]]:
    found = re.search(rb"\r\ncookie: ([^\r]*)", request.partition(b"\r\n\r\n")[0], re.IGNORECASE)
    pairs = (pair.strip().partition("=") for pair in found[1].decode("latin-1").split(";")) if found else ()
    return [(name, value) for name, _, value in pairs]


def blank_request(
    request: bytes, own_cookies: Collection[str], sites_fields: Collection[str] = ()
) -> tuple[bytes, list[str]]:
    """Also returns the names of what was blanked. The site's cookies and fields stay."""
    head, _, body = request.partition(b"\r\n\r\n")
    lines, blanked = head.decode("latin-1").split("\r\n"), []
    for number, line in enumerate(lines[1:], 1):
        name, _, value = line.partition(": ")
        if is_secret(name) and name.lower() not in sites_fields:
            kept = _blank_cookies(value, own_cookies) if name.lower() == "cookie" else WITHHELD
            if kept != value:
                lines[number] = f"{name}: {kept}"
                blanked.append(name)

    def blank_field(match: re.Match[bytes]) -> bytes:
        blanked.append(match[1].decode())
        return match[0].removesuffix(match[2]) + b"*" * len(match[2])  # Content-Length stays true

    for pattern in _IN_BODY if body else ():
        body = pattern.sub(blank_field, body)
    if not blanked:
        return request, []
    return "\r\n".join([*lines, "", ""]).encode("latin-1") + body, list(dict.fromkeys(blanked))


def _blank_cookies(header: str, names: Collection[str]) -> str:
    def blank(pair: str) -> str:
        name, equals, _ = pair.partition("=")
        if name.strip() not in names:
            return pair
        return f"{name}={WITHHELD}" if equals else name.replace(name.strip(), WITHHELD)

    return ";".join(map(blank, header.split(";")))
