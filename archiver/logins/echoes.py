"""Blanks the secrets that a site sends back: its session cookies, and a password that it repeats."""

import html
import json
import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from html.entities import codepoint2name
from io import BytesIO
from typing import IO
from urllib.parse import quote

from archiver.logins.login import Login
from archiver.web.http.codings import CUT
from archiver.web.http.content import Body, read_body
from archiver.web.http.digests import digest_of
from archiver.web.http.exchange import Exchange
from archiver.web.http.head import Head

_SECRET_FIELD = re.compile(
    rb"^(set-cookie:[ \t]*([^=;\r\n]*)=)([^;\r\n]*)|^(authentication-info:)(.*?)(?=\r?$)", re.I | re.M
)
_FRAMING = ("content-length", "content-encoding", "transfer-encoding")
_FRAMING_LINE = re.compile(rb"^(?:%s):.*\n" % "|".join(_FRAMING).encode(), re.I | re.M)
_SESSION = re.compile("sess|sid(?![a-z])|auth|token|logged|login|remember|pass|pw", re.I)
_FOR_SCRIPTS = re.compile("[cx]srf", re.I)  # a page's scripts must read it, and it lets nobody in
_READABLE = re.compile(  # an address, a path, a name or a date, which a page may show as well
    r"@|%40|://|%2F%2F|^(?:/|%2F)[\w.-]{0,12}(?:/|%2F)|^\d{4}-\d\d-\d\d[T +%]"
    r"|^(?:[A-Z]?[a-z]{2,19}+(?![a-z])|[_+ .-]|%20)*+$"
)
_TEXT = re.compile("^text/|json|xml|script")
SHORTEST_SESSION = 16
SHORTEST_PASSWORD = 8


def may_let_in(name: str, value: str) -> bool:
    """Any cookie may, but for a CSRF token and a short setting such as lang=nl."""
    return not _FOR_SCRIPTS.search(name) and (len(value) >= SHORTEST_PASSWORD or bool(_SESSION.search(name)))


def without_echoes(
    exchange: Exchange, body: Body, cookies: Iterable[tuple[str, str]], login: Login | None = None
) -> tuple[Exchange, bytes]:
    """`body` is the decoded payload, if it has been read. With a secret, it replaces the payload as sent."""
    patterns = [_password_pattern(login.username, login.password)] if login and login.password else []
    patterns += [_pattern_of(value) for name, value in cookies if _is_session(name, value)]

    def blank(data: bytes) -> bytes:
        for pattern in patterns:
            data = pattern.sub(lambda found: b"*" * len(found[0]), data)
        return data

    file, head, read = exchange.response, exchange.head, body
    if not body.data and _TEXT.search(head.mime):
        read = read_body(head, file, always=True)
    file.seek(0)
    sent = file.read(head.size)
    file.seek(0)
    kept, kept_body = _SECRET_FIELD.sub(_blank_field, blank(sent)), blank(read.data)
    if (kept, kept_body) == (sent, read.data):
        return exchange, body.data
    fields = {
        name: [blank(value.encode("latin-1")).decode("latin-1") for value in values]
        for name, values in head.fields.items()
    }
    withheld = ("head",) * (kept != sent) + ("body",) * (kept_body != read.data)
    exchange = replace(exchange, head=replace(head, fields=fields), withheld=withheld)
    if kept_body != read.data:
        file.close()
        exchange.truncated = exchange.truncated or ("length" if CUT in read.notes else None)
        return _with_body(exchange, kept, kept_body), kept_body
    file.write(kept)
    return replace(exchange, block_digest=_digest(file)), body.data


def _with_body(exchange: Exchange, head: bytes, body: bytes) -> Exchange:
    head = _FRAMING_LINE.sub(b"", head).rstrip(b"\r\n") + b"\r\nContent-Length: %d\r\n\r\n" % len(body)
    fields = {name: values for name, values in exchange.head.fields.items() if name not in _FRAMING}
    return replace(
        exchange,
        head=Head(
            exchange.head.status,
            fields | {"content-length": [str(len(body))]},
            len(head),
            exchange.head.version,
        ),
        response=BytesIO(head + body),
        size=len(head) + len(body),
        block_digest=digest_of([head, body]),
        payload_digest=digest_of([body]),
    )


def _blank_field(found: re.Match[bytes]) -> bytes:
    if found[4]:
        return found[4] + b"*" * len(found[5])
    name, value = found[2].decode("latin-1"), found[3].decode("latin-1")
    return found[1] + b"*" * len(value) if may_let_in(name, value) else found[0]


def _digest(file: IO[bytes]) -> str:
    file.seek(0)
    digest = digest_of(iter(lambda: file.read(1 << 20), b""))
    file.seek(0)
    return digest


def _is_session(name: str, value: str) -> bool:
    is_key = len(value) >= SHORTEST_SESSION and not _READABLE.search(value)
    return is_key and bool(_SESSION.search(name)) and not _FOR_SCRIPTS.search(name)


@lru_cache(100)
def _pattern_of(value: str) -> re.Pattern[bytes]:
    return re.compile(re.escape(value.encode("latin-1")))


@lru_cache(100)
def _password_pattern(username: str, password: str) -> re.Pattern[bytes]:
    """Blanking a plain word wherever it stands would spoil pages, and give it away."""
    spelled = b"".join(map(_spellings, password))
    if len(password) < SHORTEST_PASSWORD or re.fullmatch("[A-Za-z][a-z]*|[0-9]*", password):
        spelled = rb"""(?:(?<=value=["'])|(?<=password=)|(?<=password":")|(?<=pwd=))%s(?![\w-])""" % spelled
    encoded = [b64encode(f"{username}:{password}".encode())]
    encoded += [b64encode(password.encode())] * (len(password) >= SHORTEST_PASSWORD)
    return re.compile(b"|".join([spelled, *(re.escape(each.rstrip(b"=")) for each in encoded)]))


def _spellings(character: str) -> bytes:
    """As it may stand in HTML, a URL or JSON."""
    if character.isascii() and character.isalnum():
        return character.encode()
    code = ord(character)
    plain = {character.encode(encoding, "ignore") for encoding in ("utf-8", "cp1252")} - {b""}
    escaped = {quote(each, safe="") for each in plain} | {html.escape(character), json.dumps(character)[1:-1]}
    escaped |= {f"\\u{code:04x}", f"\\{character}", f"%{code:02x}", "+" if character == " " else character}
    escaped |= {f"&{name};" for name in [codepoint2name.get(code)] if name}
    known = sorted(plain | {each.encode() for each in escaped}, key=len, reverse=True)
    return b"(?i:&#0*%d;|&#x0*%x;|%s)" % (code, code, b"|".join(map(re.escape, known)))
