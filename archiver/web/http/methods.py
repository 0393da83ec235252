"""How a request that is not a GET is told from others for the same URL: by us, pywb and ReplayWeb.page."""

import json
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple, Self
from urllib.parse import unquote, unquote_plus, urlencode

from archiver.web.http.digests import digest_of

MAX_KEY_QUERY = 4096  # where pywb cuts it
MAX_REQUEST_BODY = 32_768

_FORM = "application/x-www-form-urlencoded"
_BOUNDARY = re.compile(r'boundary="?([^";]+)', re.IGNORECASE)
_RESERVED = re.compile("%(?=2[3-6bcf]|3[abdf]|40)", re.IGNORECASE)  # the escapes of #$%&+,/:;=?@
_PART_NAME = re.compile(rb'[; ]name="([^"]*)"')
_CONTENT_TYPE = re.compile(rb"\r\ncontent-type:[ \t]*([^\r]*)", re.IGNORECASE)


class Call(NamedTuple):
    """A request that is not a GET. The two readers make a query of its body, each in its own way."""

    method: str
    digest: str  # of the body
    key_query: str  # pywb's, which is part of the index key
    request_body: str  # ReplayWeb.page's, which is a field of the index line

    @classmethod
    def of(cls, method: str, content_type: str, body: bytes) -> Self:
        digest = _body_digest(content_type, body)
        key_query, request_body = _queries(content_type, body) if body else ("", "")
        return cls(method, digest, key_query[:MAX_KEY_QUERY], _decode_uri(request_body)[:MAX_REQUEST_BODY])

    @classmethod
    def sent(cls, request: bytes) -> Self | None:
        """From a request as on the wire. None for a GET."""
        if request.startswith(b"GET "):
            return None
        head, _, body = request.partition(b"\r\n\r\n")
        content_type = found[1].decode("latin-1") if (found := _CONTENT_TYPE.search(head)) else ""
        return cls.of(head.partition(b" ")[0].decode("latin-1"), content_type, body)

    def id(self, url: str) -> str:
        return f"{url}#{self.method}-{self.digest}"


def request_id(url: str, method: str = "GET", content_type: str = "", body: bytes = b"") -> str:
    """The URL itself for a GET. That of any other request has a fragment, so it is never a page's URL."""
    return url if method == "GET" else Call(method, _body_digest(content_type, body), "", "").id(url)


def lookup_url(url: str, method: str, query: str) -> str:
    """The URL under which a reader looks for such a request."""
    return f"{url}{'&' if '?' in url else '?'}__wb_method={method}{'&' if query else ''}{query}"


def _body_digest(content_type: str, body: bytes) -> str:
    boundary = _boundary(content_type)  # which a browser draws anew each time
    return digest_of(body.split(boundary) if boundary else [body]).removeprefix("sha1:")


def _boundary(content_type: str) -> bytes:
    found = content_type.startswith("multipart/") and _BOUNDARY.search(content_type)
    return found[1].encode(errors="replace") if found else b""


def _queries(content_type: str, body: bytes) -> tuple[str, str]:
    if content_type.startswith(_FORM):
        with suppress(UnicodeError):
            return unquote_plus(body.decode()), body.decode()
    elif boundary := _boundary(content_type):
        parts = list(_parts(body, boundary))
        return urlencode(parts), urlencode({name: value.partition(b"\r\n")[0] for name, value in parts})
    elif content_type.startswith(("application/json", "text/plain")):
        with suppress(ValueError, RecursionError):
            leaves = list(_leaves(json.loads(body)))
            return (
                _numbered([(name, value) for name, value in leaves if name]),
                _numbered([(name, value) for name, value in leaves if value]),
            )
        if content_type.startswith("application/json"):
            return "", ""
    query = "__wb_post_data=" + b64encode(body[:MAX_REQUEST_BODY]).decode()
    return query, query


def _decode_uri(query: str) -> str:
    """As JavaScript's decodeURI, which ReplayWeb.page applies to a request before it looks that up.

    Only % stays escaped as well, since it cannot load a record whose index line has a bare one.
    """
    return unquote(_RESERVED.sub("%25", query))


def _parts(body: bytes, boundary: bytes) -> Iterator[tuple[bytes, bytes]]:
    for part in body.split(b"--" + boundary):
        head, _, value = part.partition(b"\r\n\r\n")
        if name := _PART_NAME.search(head):
            yield name[1], value.removesuffix(b"\r\n")[:MAX_REQUEST_BODY]


def _leaves(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    """Each under its nearest key, and written as JavaScript would."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _leaves(member, key)
    elif isinstance(value, list):
        for member in value:
            yield from _leaves(member, name)
    elif isinstance(value, float) and value.is_integer():
        yield name, str(int(value))
    else:
        yield name, value if isinstance(value, str) else json.dumps(value)


def _numbered(leaves: list[tuple[str, str]]) -> str:
    """The second `id` becomes `id.2_`."""
    seen: Counter[str] = Counter()
    arguments = {}
    for name, value in leaves:
        seen[name] += 1
        arguments[name if seen[name] == 1 else f"{name}.{seen[name]}_"] = value
    return urlencode(arguments, errors="replace")
