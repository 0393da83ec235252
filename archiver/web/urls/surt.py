"""SURT keys, the form of a URL by which pywb and the Wayback Machine look it up.

The key is lossy on purpose: scheme, `www.`, case, escaping, a trailing slash, the order of query
arguments and some session ids all drop out. It must equal pywb's, oddities included.
"""

import re
import socket
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote_from_bytes, unquote_to_bytes

_DEFAULT_PORTS = {"http": "80", "https": "443"}
_URL = re.compile(r"(?:https?://(?=https?://))*([a-zA-Z][a-zA-Z0-9+.-]*)://([^/?#]*)([^?#]*)(?:\?([^#]*))?")
_HOST_AND_PORT = re.compile(r"(?:\[(.*)\]|([^:]*)):?(.*)", re.DOTALL)
_NEEDS_ESCAPING = re.compile(r"[^!\"$&-~]")
_UNESCAPED = bytes(byte for byte in range(0x21, 0x7F) if byte not in b"#%")
_WWW = re.compile(r"^www[0-9]*\.")
_DOTTED_NUMBERS = re.compile(r"[1-9][0-9]*(\.[0-9]+){0,3}|0[0-7]*(\.[0-7]+){0,3}")

# The greedy start makes each pattern take the last session id.
_PATH_SESSIONS = [
    re.compile(rf"(.*/)\({token}\)/(?=[^?]+\.aspx)")
    for token in (r"(?:[a-z]\([0-9a-z]{24}\))+", "[0-9a-z]{24}")
]
_QUERY_SESSIONS = [
    re.compile(rf"(.*){argument}(?:&|$)")
    for argument in (
        "jsessionid=[0-9a-z]{32}",
        "phpsessid=[0-9a-z]{32}",
        "sid=[0-9a-z]{32}",
        "aspsessionid[a-z]{8}=[a-z]{24}",
        "cfid=[^&]++&cftoken=[^&]++",
    )
]


def surt(url: str) -> str:
    """`https://www.Example.nl/A/?b=1&a=2` gives `nl,example)/a?a=2&b=1`."""
    if not url.isprintable():
        url = re.sub(r"[\t\r\n]", "", url)
    match = _URL.match(url.strip(" "))
    if not match:
        return url  # such as dns:example.nl
    scheme, authority, path, query = match.groups()
    key = _authority_key(scheme, authority) + _path_key(path)
    query = query and _query_key(query)
    return f"{key}?{query}" if query else key


@lru_cache(maxsize=4096)
def _authority_key(scheme: str, authority: str) -> str:
    match = _HOST_AND_PORT.match(authority.rpartition("@")[2])
    assert match
    name = _unescape(match[1] or match[2] or "")
    if not name.isascii():
        with suppress(UnicodeError):
            name = name.decode(errors="ignore").encode("idna")
    host = quote_from_bytes(name.replace(b"..", b".").strip(b"."), _UNESCAPED).lower()
    labels = _WWW.sub("", _as_ipv4(host)).split(".")
    port = match[3].strip(":").lstrip("0")
    suffix = "" if port in ("", _DEFAULT_PORTS.get(scheme.lower())) else f":{port}"
    return f"{','.join(reversed(labels))}{suffix})"


def _as_ipv4(host: str) -> str:
    with suppress(OSError, ValueError):
        if host.isdigit():
            return socket.inet_ntoa((int(host) % 2**32).to_bytes(4))
        if _DOTTED_NUMBERS.fullmatch(host):
            return socket.inet_ntoa(socket.inet_aton(host))
    return host


def _path_key(path: str) -> str:
    path = _escape_once(path)
    if "/." in path or "//" in path:
        path = _resolve_segments(path)
    if ".aspx" in path:
        path = _without_sessions(path, _PATH_SESSIONS)
    return path.removesuffix("/") or "/"


def _resolve_segments(path: str) -> str:
    """Unlike in a browser, a `..` with nothing before it stays, and empty segments go."""
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        if segment == ".." and kept:
            kept.pop()
        elif segment != ".":
            kept.append(segment)
    return "/" + "/".join([*filter(None, kept[:-1]), *kept[-1:]])


def _query_key(query: str) -> str:
    query = _escape_once(query)
    if "id" in query:
        query = _without_sessions(query, _QUERY_SESSIONS)
    return "&".join(sorted(query.split("&"), key=lambda argument: argument.split("=", 1)))


def _without_sessions(text: str, patterns: list[re.Pattern[str]]) -> str:
    for pattern in patterns:
        if match := pattern.match(text):
            text = match[1] + text[match.end() :]
    return text


def _escape_once(text: str) -> str:
    if _NEEDS_ESCAPING.search(text):
        text = quote_from_bytes(_unescape(text), _UNESCAPED)
    return text.lower()


def _unescape(text: str) -> bytes:
    data = text.encode(errors="surrogatepass")
    while (plainer := unquote_to_bytes(data)) != data:
        data = plainer
    return data
